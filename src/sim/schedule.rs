//! Applies a frame's pose, detects teleports, and lists the frame's time steps.

use glam::{Affine3A, Quat};

use crate::model::state::{Clock, PartState, TeleportDetector, fit_similarity};
use crate::shaders::{StepData, TASK_RESET, TASK_SOLVE_REST_STATE};
use crate::{Instance, Pose, Solver};

/// Steps per second of an instance with at least one rod part.
const ROD_STEP_RATE: f64 = 120.0;
/// Steps per second of any other instance.
const VERLET_STEP_RATE: f64 = 60.0;
/// A longer frame is a hitch: it takes no steps and is treated as a teleport.
const MAX_FRAME_SECONDS: f64 = 0.2501;
/// A rotation of more than about one radian in one frame is a teleport above this speed, in rad/s.
const MAX_ANGULAR_SPEED: f32 = 40.0;
/// Relative change of scale above which the rest state is solved again. Ten times as much in one frame resets the hair.
const SCALE_TOLERANCE: f32 = 0.02;

/// Replaces `steps` with those of a frame of `seconds`. Returns whether the frame is a teleport, which moves the hair
/// to the new pose without inertia.
pub(super) fn schedule_steps(instance: &mut Instance, seconds: f32, steps: &mut Vec<StepData>) -> bool {
    let state = &mut instance.state;
    let is_first_frame = !state.has_started;
    let is_asleep = instance.pixels_per_metre <= 0.0;
    let origin = instance.transform.translation;
    let transform = Affine3A::from_mat3(instance.transform.matrix3.as_mat3());
    let uses_solver = |solver| instance.parts.iter().any(|part| part.physics.solver == solver);
    let has_rods = uses_solver(Solver::Rod);
    let is_dynamic = has_rods || uses_solver(Solver::Verlet);
    let step_seconds = 1.0 / if has_rods { ROD_STEP_RATE } else { VERLET_STEP_RATE };

    // `|` does not short-circuit, so every detector sees every frame.
    let mut is_teleport =
        std::mem::take(&mut state.is_teleport_requested) | is_first_frame | (step_seconds != state.clock.step_seconds);
    for part in &mut instance.parts {
        if let Some(part_state) = &mut part.state {
            is_teleport |= update_anchor(part_state, transform, &instance.pose, part.joint, seconds);
        }
    }
    if is_first_frame {
        state.origins = [origin; 2];
        state.clock = Clock::default();
        state.teleport_detector = TeleportDetector::default();
    }
    let seconds = f64::from(seconds);
    let is_hitch = seconds > MAX_FRAME_SECONDS;
    state.origins = [origin, state.origins[0]];
    is_teleport |= state.teleport_detector.detect_teleport(origin - state.origins[1], seconds) | is_hitch;
    is_teleport |= std::mem::replace(&mut state.was_asleep, is_asleep) | is_asleep;

    state.clock.step_seconds = step_seconds;
    state.clock.elapsed_seconds += seconds;
    if is_teleport {
        state.clock.reset_origin(origin);
    }
    steps.clear();
    if is_dynamic && is_first_frame {
        let pre_roll = instance.parts.iter().map(|part| part.physics.pre_roll).fold(0.0, f32::max);
        state.clock.add_pre_roll_steps(pre_roll.into(), steps);
    }
    if is_dynamic && !is_asleep && !is_hitch {
        state.clock.add_frame_steps(seconds, if is_teleport { [origin; 2] } else { state.origins }, steps);
    }
    is_teleport
}

/// Updates a part's rigid motion from this frame's pose. Returns whether its roots moved discontinuously.
fn update_anchor(state: &mut PartState, transform: Affine3A, pose: &Pose, joint: Option<usize>, seconds: f32) -> bool {
    let binding = &state.root_binding;
    state.rigid_motion = transform * pose.get_joint_transform(joint.or(binding.anchor_joint));
    let current = fit_similarity(state.rigid_motion, state.pivot());
    let previous = state.anchors[0];
    if (previous.scale / current.scale - 1.0).abs() > 10.0 * SCALE_TOLERANCE {
        state.tasks |= TASK_RESET;
    }
    let is_deformable = binding.is_deformable || binding.is_on_surface() && pose.vertices.is_some();
    let has_binding_changed = std::mem::replace(&mut state.is_deformable, is_deformable) != is_deformable;
    if has_binding_changed || (state.rest_state_scale / current.scale - 1.0).abs() > SCALE_TOLERANCE {
        state.tasks |= TASK_SOLVE_REST_STATE;
    }
    if state.has_task(TASK_RESET) {
        state.anchors = [current; 2];
        state.teleport_detector = TeleportDetector::default();
        return false;
    }
    state.anchors = [current, previous];
    let cos_half_angle = Quat::from_array(current.rotation).dot(Quat::from_array(previous.rotation)).abs();
    let is_rotation_discontinuous = match seconds {
        0.0 => current.rotation != previous.rotation,
        _ => cos_half_angle < 0.88 && 2.0 * cos_half_angle.acos() > MAX_ANGULAR_SPEED * seconds,
    };
    let displacement = (current.position - previous.position).as_dvec3();
    state.teleport_detector.detect_teleport(displacement, seconds.into())
        | is_rotation_discontinuous
        | has_binding_changed
}

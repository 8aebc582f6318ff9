//! Advances a part by one frame, and builds its row of the job tables.

use std::f32::consts::PI;

use glam::{UVec2, Vec2};

use crate::gpu::Address;
use crate::model::state::{PartState, SimulationId, similarity_to_affine};
use crate::shaders::{HISTORY_LENGTH, InstanceJob, Motion, PartJob, SOLVER_NONE, SOLVER_ROD, SOLVER_VERLET};
use crate::shaders::{TASK_ASSIGN_LOD_PARENTS, TASK_RESET, TASK_SOLVE_REST_STATE, TASK_TELEPORT, TASK_WAKE};
use crate::{Groom, Solver};

/// Maximum number of a part's guides that are splatted into the contact grid. So many give a smooth density.
const MAX_SPLATTED_GUIDES: u32 = 3500;
/// Limit of a part's hair volume, in grid cells, so that very wide strands do not overflow the grid's sums.
const MAX_HAIR_VOLUME_CELLS: f32 = 500.0;

/// The values of one frame that all parts of an instance share.
pub(super) struct InstanceFrame<'a> {
    pub job: &'a InstanceJob,
    pub instance_index: u32,
    pub simulation_id: SimulationId,
    pub buffer_generation: u64,
    pub seconds: f32,
    pub pixels_per_metre: f32,
    /// Whether any collider pins hair.
    pub has_pins: bool,
    /// Whether the hair moves to this pose without inertia.
    pub is_teleport: bool,
    /// Whether the instance's buffers lack data of the previous frame.
    pub is_first_frame: bool,
}

/// Advances `state` by one frame. Returns `None` for a rigid part, which needs no GPU work.
pub(super) fn advance_part(state: &mut PartState, groom: &Groom, frame: &InstanceFrame) -> Option<PartJob> {
    let has_history = !state.has_task(TASK_RESET) && !frame.is_first_frame;
    state.tasks |= frame.job.tasks & TASK_SOLVE_REST_STATE;
    let previous_lod_level = state.lod.level();
    update_lod(state, groom, frame);
    state.arrays.roots.swap(0, 1);
    state.arrays.motion.swap(0, 1);

    let is_rigid = state.physics.solver == Solver::None && !state.is_deformable;
    let hair_from_bind =
        if state.is_deformable { similarity_to_affine(state.anchors[0], state.pivot()) } else { state.rigid_motion };
    let motion = Motion {
        hair_from_bind: hair_from_bind.to_cols_array(),
        nodes: if is_rigid { Address::default() } else { state.arrays.motion[0] },
        skinned_vertices: if state.is_deformable { frame.job.vertices } else { Address::default() },
        shapes: frame.job.shapes_now,
        surface: frame.job.surface,
        scale: state.anchors[0].scale.abs(),
        padding: 0,
    };
    let is_previous_valid = has_history && state.buffer_generation == frame.buffer_generation;
    let previous_motion = state.motions.filter(|_| is_previous_valid).map_or(motion, |[previous, _]| previous);
    state.motions = Some([motion, previous_motion]);
    state.simulation_id = frame.simulation_id;
    state.buffer_generation = frame.buffer_generation;
    if state.has_task(TASK_SOLVE_REST_STATE) {
        state.rest_state_scale = state.anchors[0].scale;
    }
    let is_continuous = has_history && !frame.is_teleport;
    let job = (!is_rigid).then(|| build_part_job(state, groom, frame, is_continuous, previous_lod_level));
    state.newest_slot = (state.newest_slot + frame.job.step_count) % HISTORY_LENGTH;
    state.tasks = 0;
    job
}

/// Updates the LOD level, and requests the tasks that a change of level or a teleport needs.
fn update_lod(state: &mut PartState, groom: &Groom, frame: &InstanceFrame) {
    if state.physics.solver == Solver::None {
        state.tasks &= TASK_SOLVE_REST_STATE;
        return;
    }
    let previous_level = state.lod.level();
    let is_reset = state.has_task(TASK_RESET);
    let is_visible = frame.pixels_per_metre > 0.0;
    if is_visible || is_reset {
        let size =
            (2.0 * state.root_binding.rest_bounds.radius).max(groom.mean_length()) * state.anchors[0].scale.abs();
        state.lod.update(groom.guide_count(), size * frame.pixels_per_metre, (!is_reset).then_some(frame.seconds));
    }
    if !state.lod.is_full_detail() && !std::mem::replace(&mut state.has_lod_parents, true) {
        state.tasks |= TASK_ASSIGN_LOD_PARENTS;
    }
    if is_reset {
        return;
    }
    if frame.is_teleport && is_visible {
        state.tasks |= TASK_TELEPORT;
    }
    if state.lod.level() < previous_level {
        state.tasks |= TASK_WAKE | if state.has_lod_parents { 0 } else { TASK_ASSIGN_LOD_PARENTS };
    }
}

/// Unless `is_continuous`, the job uses this frame's pose for the previous frame too.
fn build_part_job(
    state: &PartState,
    groom: &Groom,
    frame: &InstanceFrame,
    is_continuous: bool,
    previous_lod_level: u32,
) -> PartJob {
    let PartState { physics, arrays, anchors, .. } = state;
    let data = groom.data();
    let previous_index = usize::from(is_continuous);
    let radius = physics.fibre_radius.unwrap_or(groom.mean_width() / 2.0);
    let splat_stride = data.guide_count.div_ceil(MAX_SPLATTED_GUIDES);
    let splatted_node_count = data.guide_count.div_ceil(splat_stride) * data.guide_segments;
    let hair_volume = data.strand_count as f32 * groom.mean_length() * PI * (groom.mean_width() / 2.0).powi(2);
    let hair_volume_cells = (hair_volume / frame.job.grid_cell_size.powi(3)).min(MAX_HAIR_VOLUME_CELLS);
    let roots = if state.is_deformable { arrays.roots } else { Default::default() };
    let (solver, stiffness_ramp) = match physics.solver {
        Solver::Rod => (SOLVER_ROD, Vec2::new(physics.root_stiffness, physics.tip_stiffness)),
        Solver::Verlet => (SOLVER_VERLET, Vec2::new(physics.root_pull, physics.tip_pull)),
        Solver::None => (SOLVER_NONE, Vec2::ZERO),
    };
    PartJob {
        anchor_before: anchors[previous_index],
        anchor_now: anchors[0],
        pivot: state.pivot(),
        instance_index: frame.instance_index,
        rest: arrays.rest,
        hinges: arrays.hinges,
        positions: arrays.positions,
        root_rotations: arrays.root_rotations,
        rotations: arrays.rotations,
        proximity: arrays.proximity,
        lod_parents: arrays.lod_parents,
        scratch: Address::default(),
        roots_before: roots[previous_index],
        roots_now: roots[0],
        motion: arrays.motion[0],
        padding: UVec2::ZERO,
        guide_count: data.guide_count,
        segment_count: data.guide_segments,
        solver,
        tasks: state.tasks,
        newest_slot: state.newest_slot,
        lod_level: state.lod.level(),
        previous_lod_level,
        lod_fade: state.lod.fade(),
        // A circular section has I = π r⁴ / 4 and J = 2 I.
        stiffness: physics.youngs_modulus / physics.density * (radius * anchors[0].scale).powi(2) / 4.0,
        twist_ratio: (2.0 * physics.shear_modulus / physics.youngs_modulus).clamp(0.02, 50.0),
        stiffness_ramp,
        drag: physics.drag,
        volume: if physics.solver == Solver::None { 0.0 } else { physics.volume },
        friction: physics.friction,
        inertia_scale: 1.0 - physics.inherit_motion,
        holds_style: physics.hold_style.into(),
        splat_stride,
        node_volume_fraction: hair_volume_cells / splatted_node_count as f32,
        has_pins: (frame.has_pins || data.guide_pins != Address::default()).into(),
    }
}

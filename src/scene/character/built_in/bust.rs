//! The bust's skeleton, materials and animations.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use super::assembly::{add_mirrored_attribute, assemble_character, bake_channel, bake_rotation};
use super::sdf::smoothstep;
use super::{bust_shape, mesher};
use crate::geometry::Skin;
use crate::scene::character::animation::Target;
use crate::scene::character::{Animation, Character, Part};

const JOINTS: [(&str, Option<usize>, Vec3); 3] = [
    ("chest", None, vec3(0.0, -330.0, -25.0)),
    ("neck", Some(0), vec3(0.0, -170.0, -32.0)),
    ("head", Some(1), vec3(0.0, -45.0, -12.0)),
];

pub fn build_character(is_man: bool) -> Character {
    let mut mesh = bust_shape::SURFACE.to_mesh();
    let clothing_triangle_count = mesher::split_at_zero_level(&mut mesh, bust_shape::sd_neckline);
    add_mirrored_attribute(&mut mesh, Character::VERTEX_COLOUR, |p| {
        bust_shape::compute_colour(p, if is_man { 0.0 } else { 1.0 })
    });
    add_mirrored_attribute(&mut mesh, "scalp", |p| Vec3::splat(bust_shape::scalp_mask(p)));
    add_mirrored_attribute(&mut mesh, "beard", |p| Vec3::splat(bust_shape::beard_mask(p)));
    add_mirrored_attribute(&mut mesh, "brows", |p| Vec3::splat(bust_shape::brow_mask(p)));
    add_mirrored_attribute(&mut mesh, "lashes", |p| Vec3::splat(bust_shape::lash_mask(p)));
    let compute_skin = |p: Vec3| {
        let [head, neck] = bust_shape::compute_skin_weights(p.with_x(p.x.abs()));
        Skin { joints: [2, 1, 0, 0], weights: [head, neck, (1.0 - head - neck).max(0.0), 0.0] }
    };
    mesh.skin = Some(mesh.positions.iter().copied().map(compute_skin).collect());
    if is_man {
        mesher::warp_mesh(&mut mesh, bust_shape::warp_to_man);
    }
    let clothing = Part {
        triangles: 0..clothing_triangle_count,
        colour: vec3(0.04, 0.07, 0.09),
        roughness: 0.9,
        ..Part::default()
    };
    let skin_part = Part {
        triangles: clothing_triangle_count..mesh.triangles.len() as u32,
        colour: Vec3::ONE,
        uses_vertex_colour: true,
        roughness: 0.56,
        ..Part::default()
    };
    assemble_character(mesh, &JOINTS, vec![clothing, skin_part], build_animations(&[(1, 0.4), (2, 0.6)], JOINTS[0].2))
}

/// Loops that start and end at rest. `joint_weights` distributes each rotation over joints, and `root_pivot` is the
/// first joint's pivot.
pub fn build_animations(joint_weights: &[(usize, f32)], root_pivot: Vec3) -> Vec<Animation> {
    let bake_gesture = |name: &str, seconds: f32, degrees: fn(f32) -> Vec3| {
        let channels =
            joint_weights.iter().map(|&(joint, weight)| bake_rotation(joint, seconds, |phase| degrees(phase) * weight));
        Animation::new(name.into(), channels.collect())
    };
    let jump = bake_channel(Target::Translation(0), 2.0, |phase| {
        (root_pivot + Vec3::Y * compute_jump_height(phase / TAU * 2.0)).extend(0.0)
    });
    vec![
        bake_gesture("turn", 6.0, |phase| {
            vec3(3.0 * evaluate_swing(phase).powi(2), 34.0 * evaluate_swing(phase), -4.0 * evaluate_swing(phase))
        }),
        bake_gesture("shake", 3.0, |phase| Vec3::Y * 35.0 * (5.0 * phase).sin() * evaluate_envelope(phase)),
        bake_gesture("nod", 3.0, |phase| Vec3::X * 20.0 * (3.0 * phase).sin() * evaluate_envelope(phase)),
        bake_gesture("tilt", 5.0, |phase| Vec3::Z * 26.0 * evaluate_swing(phase)),
        Animation::new("jump".into(), vec![jump]),
    ]
}

/// One period of a sine, eased so that its velocity is zero at the ends of the loop.
pub fn evaluate_swing(phase: f32) -> f32 {
    phase.sin() * smoothstep(0.0, 1.2, phase.min(TAU - phase))
}

/// An amplitude envelope that fades in, then fades out and is zero for the last fifth of the loop.
pub fn evaluate_envelope(phase: f32) -> f32 {
    smoothstep(0.0, 0.1 * TAU, phase) * smoothstep(0.8 * TAU, 0.6 * TAU, phase)
}

/// The height in millimetres through the phases of a jump: crouch, push-off, ballistic flight, landing and recovery.
fn compute_jump_height(seconds: f32) -> f32 {
    const GRAVITY: f32 = 9810.0;
    const FLIGHT_SECONDS: f32 = 0.35;
    const CROUCH_DEPTH: f32 = 100.0;
    let takeoff_speed = 0.5 * GRAVITY * FLIGHT_SECONDS;
    let push_seconds = 2.0 * CROUCH_DEPTH / takeoff_speed;
    let seconds_from_apex = (seconds - 0.8).abs();
    match seconds_from_apex - 0.5 * FLIGHT_SECONDS {
        ..0.0 => 0.5 * GRAVITY * (0.25 * FLIGHT_SECONDS * FLIGHT_SECONDS - seconds_from_apex * seconds_from_apex),
        ground_seconds if ground_seconds < push_seconds => {
            CROUCH_DEPTH * ((1.0 - ground_seconds / push_seconds).powi(2) - 1.0)
        }
        ground_seconds => -CROUCH_DEPTH * smoothstep(push_seconds + 0.45, push_seconds, ground_seconds),
    }
}

//! Builds a character from a generated mesh: vertex attributes, skeleton and baked animation channels.

use std::f32::consts::TAU;

use glam::{Affine3A, EulerRot, Quat, Vec3, Vec4};

use crate::geometry::Mesh;
use crate::scene::character::animation::{Channel, Interpolation, Target};
use crate::scene::character::rig::Rig;
use crate::scene::character::{Animation, Character, Part};

const METRES_PER_MILLIMETRE: f32 = 0.001;
const KEYFRAMES_PER_SECOND: f32 = 120.0;

/// Builds a character in metres from a skinned `mesh` and `joints` (name, parent, pivot) in millimetres.
pub fn assemble_character(
    mesh: Mesh,
    joints: &[(&str, Option<usize>, Vec3)],
    parts: Vec<Part>,
    animations: Vec<Animation>,
) -> Character {
    Character::new(mesh, parts, Rig::from_joints(joints), animations)
        .transformed(Affine3A::from_scale(Vec3::splat(METRES_PER_MILLIMETRE)))
}

/// Adds a vertex attribute that is symmetric about x = 0. `evaluate` receives positions with x ≥ 0.
pub fn add_mirrored_attribute(mesh: &mut Mesh, name: &str, evaluate: impl Fn(Vec3) -> Vec3) {
    let values = mesh.positions.iter().map(|p| evaluate(p.with_x(p.x.abs())).extend(1.0)).collect();
    mesh.attributes.push((name.into(), values));
}

/// Bakes a function of the loop's phase, from 0 to 2π, into linear keyframes over `seconds`.
pub fn bake_channel(target: Target, seconds: f32, evaluate: impl Fn(f32) -> Vec4) -> Channel {
    let interval_count = (seconds * KEYFRAMES_PER_SECOND).ceil();
    let fractions = (0..=interval_count as u32).map(|keyframe| keyframe as f32 / interval_count);
    let (times, values) = fractions.map(|fraction| (fraction * seconds, evaluate(fraction * TAU))).unzip();
    Channel { target, interpolation: Interpolation::Linear, times, values }
}

/// Bakes the rotation of `joint` from a function that maps the phase to pitch, yaw and roll in degrees.
pub fn bake_rotation(joint: usize, seconds: f32, evaluate_degrees: impl Fn(f32) -> Vec3) -> Channel {
    bake_channel(Target::Rotation(joint), seconds, |phase| {
        let angles = evaluate_degrees(phase).map(f32::to_radians);
        Quat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z).into()
    })
}

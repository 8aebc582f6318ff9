//! The creature's skeleton, materials and animations.

use glam::{Vec3, vec3};

use super::assembly::{add_mirrored_attribute, assemble_character, bake_channel, bake_rotation};
use super::bust::{evaluate_envelope, evaluate_swing};
use super::creature_shape;
use super::sdf::{smoothstep, triweight};
use crate::geometry::Skin;
use crate::scene::character::animation::Target;
use crate::scene::character::{Animation, Character, Part};

const BODY: usize = 0;
const CHEST: usize = 1;
const HEAD: usize = 2;
const LEFT_EAR: usize = 3;
const RIGHT_EAR: usize = 4;
const TAIL: usize = 5;
const TAIL_TIP: usize = 6;
const JOINTS: [(&str, Option<usize>, Vec3); 7] = [
    ("body", None, vec3(0.0, -90.0, -20.0)),
    ("chest", Some(BODY), vec3(0.0, -55.0, -10.0)),
    ("head", Some(CHEST), vec3(0.0, 20.0, 8.0)),
    ("left ear", Some(HEAD), creature_shape::EAR_BASE),
    (
        "right ear",
        Some(HEAD),
        vec3(-creature_shape::EAR_BASE.x, creature_shape::EAR_BASE.y, creature_shape::EAR_BASE.z),
    ),
    ("tail", Some(BODY), creature_shape::TAIL[0].0),
    ("tail tip", Some(TAIL), creature_shape::TAIL[1].0),
];

pub fn build_character() -> Character {
    let mut mesh = creature_shape::SURFACE.to_mesh();
    add_mirrored_attribute(&mut mesh, Character::VERTEX_COLOUR, |p| {
        creature_shape::compute_eye_and_nose_colour(p)
            .lerp(0.8 * creature_shape::compute_coat_colour(p), creature_shape::fur_mask(p))
    });
    add_mirrored_attribute(&mut mesh, "fur", |p| Vec3::splat(creature_shape::fur_mask(p)));
    add_mirrored_attribute(&mut mesh, "coat", creature_shape::compute_coat_colour);
    add_mirrored_attribute(&mut mesh, "length", |p| Vec3::splat(creature_shape::compute_fur_length(p)));
    let comb_direction =
        |p: &Vec3| creature_shape::compute_comb_direction(p.with_x(p.x.abs())) * vec3(p.x.signum(), 1.0, 1.0);
    mesh.attributes.push(("comb".into(), mesh.positions.iter().map(|p| comb_direction(p).extend(1.0)).collect()));

    let glossy_flags: Vec<_> = mesh.positions.iter().map(|p| creature_shape::is_glossy(p.with_x(p.x.abs()))).collect();
    let is_glossy = |triangle: &[u32; 3]| triangle.iter().all(|&vertex| glossy_flags[vertex as usize]);
    mesh.triangles.sort_by_key(is_glossy);
    let matt_count = mesh.triangles.partition_point(|triangle| !is_glossy(triangle)) as u32;
    let triangle_count = mesh.triangles.len() as u32;
    let make_part = |triangles, roughness| Part {
        triangles,
        roughness,
        colour: Vec3::ONE,
        uses_vertex_colour: true,
        ..Part::default()
    };
    let parts = vec![make_part(0..matt_count, 0.9), make_part(matt_count..triangle_count, 0.2)];
    mesh.skin = Some(mesh.positions.iter().copied().map(compute_skin).collect());
    assemble_character(mesh, &JOINTS, parts, build_animations())
}

fn compute_skin(position: Vec3) -> Skin {
    let p = position.with_x(position.x.abs());
    let tail_parameter = creature_shape::tail_parameter(p);
    let (joints, weights) = if tail_parameter > 0.0 {
        let tail = tail_parameter.min(1.0);
        let tip = smoothstep(1.0, 2.2, tail_parameter);
        ([BODY, TAIL, TAIL_TIP, BODY], [1.0 - tail, tail * (1.0 - tip), tail * tip, 0.0])
    } else {
        let chest = smoothstep(-85.0, -25.0, p.y);
        let head = creature_shape::head_weight(p);
        let ear = creature_shape::ear_weight(p);
        let joints = [BODY, CHEST, HEAD, if position.x > 0.0 { LEFT_EAR } else { RIGHT_EAR }];
        (joints, [(1.0 - head) * (1.0 - chest), (1.0 - head) * chest, head * (1.0 - ear), head * ear])
    };
    Skin { joints: joints.map(|joint| joint as u16), weights }
}

fn build_animations() -> Vec<Animation> {
    let idle = vec![
        bake_rotation(CHEST, 6.0, |phase| Vec3::Y * 6.0 * evaluate_swing(phase)),
        bake_rotation(HEAD, 6.0, |phase| {
            vec3(0.0, 24.0 * evaluate_swing(phase), -13.0 * evaluate_swing(phase).powi(3))
        }),
        bake_rotation(LEFT_EAR, 6.0, |phase| Vec3::Z * -22.0 * triweight((phase - 2.2) / 0.2)),
        bake_rotation(RIGHT_EAR, 6.0, |phase| Vec3::Z * 22.0 * triweight((phase - 5.0) / 0.2)),
        bake_rotation(TAIL, 6.0, |phase| Vec3::Y * 30.0 * (5.0 * phase).sin() * evaluate_envelope(phase)),
        bake_rotation(TAIL_TIP, 6.0, |phase| Vec3::Z * 24.0 * (5.0 * phase - 1.0).sin() * evaluate_envelope(phase)),
    ];
    // The shake propagates from the head to the tail.
    let shake_joints = [(HEAD, Vec3::Z * 28.0, 0.0), (CHEST, Vec3::Y * 22.0, 1.0), (TAIL, Vec3::Y * 30.0, 2.2)];
    let shake = shake_joints.map(|(joint, degrees, lag)| {
        bake_rotation(joint, 2.5, |phase| degrees * (9.0 * phase - lag).sin() * evaluate_envelope(phase))
    });
    let compute_lift = |phase: f32| 0.5 - 0.5 * phase.cos();
    let hop = vec![
        bake_channel(Target::Translation(BODY), 0.6, |phase| {
            (JOINTS[BODY].2 + Vec3::Y * 60.0 * compute_lift(phase)).extend(0.0)
        }),
        bake_rotation(BODY, 0.6, |phase| Vec3::X * -10.0 * phase.sin() * compute_lift(phase)),
        bake_rotation(TAIL, 0.6, |phase| Vec3::X * -24.0 * phase.sin() * compute_lift(phase)),
        bake_rotation(LEFT_EAR, 0.6, |phase| Vec3::Z * -18.0 * phase.sin() * compute_lift(phase)),
        bake_rotation(RIGHT_EAR, 0.6, |phase| Vec3::Z * 18.0 * phase.sin() * compute_lift(phase)),
    ];
    [("idle", idle), ("shake", shake.into()), ("hop", hop)]
        .map(|(name, channels)| Animation::new(name.into(), channels))
        .into()
}

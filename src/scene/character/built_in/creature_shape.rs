//! The signed distance field and vertex attributes of the creature, a sitting fox cub, in millimetres.

use glam::{Vec3, vec3};

use super::mesher::ImplicitSurface;
use super::sdf::{lerp, sd_ellipsoid, sd_round_cone, smooth_subtract, smooth_union, smoothstep, triweight};
use crate::geometry::Aabb;

pub const SURFACE: ImplicitSurface = ImplicitSurface {
    distance: sd_creature,
    bounds: Aabb { min: vec3(0.0, -130.0, -190.0), max: vec3(100.0, 165.0, 110.0) },
    spacing: [|_| 3.8; 3],
    max_edge_length: |p| if sd_eye(p).min(sd_nose(p)).abs() < 2.5 { 1.2 } else { f32::INFINITY },
    tolerance: 0.3,
};

pub const EAR_BASE: Vec3 = vec3(32.0, 90.0, 10.0);
const EYE: Vec3 = vec3(24.0, 59.0, 52.0);
const EAR_TIP: Vec3 = vec3(60.0, 142.0, 8.0);
/// Points along the tail, each with its radius.
pub const TAIL: [(Vec3, f32); 6] = [
    (vec3(0.0, -92.0, -62.0), 12.0),
    (vec3(0.0, -87.0, -98.0), 16.0),
    (vec3(0.0, -68.0, -125.0), 20.0),
    (vec3(0.0, -38.0, -139.0), 21.0),
    (vec3(0.0, -6.0, -140.0), 17.0),
    (vec3(0.0, 24.0, -131.0), 7.0),
];

fn sd_creature(p: Vec3) -> f32 {
    let furred_surface =
        smooth_union(smooth_union(smooth_union(sd_head(p), sd_ear(p), 14.0), sd_body(p), 26.0), sd_tail(p), 12.0);
    smooth_union(furred_surface, sd_eye(p).min(sd_nose(p)), 1.5)
}

fn sd_head(p: Vec3) -> f32 {
    let skull = sd_ellipsoid(p - vec3(0.0, 58.0, 16.0), vec3(56.0, 49.0, 50.0));
    let cheek = sd_ellipsoid(p - vec3(30.0, 40.0, 20.0), vec3(34.0, 25.0, 32.0));
    let muzzle = sd_round_cone(p, (vec3(0.0, 39.0, 50.0), 21.0), (vec3(0.0, 38.0, 80.0), 11.0));
    smooth_subtract(smooth_union(smooth_union(skull, cheek, 18.0), muzzle, 20.0), sd_eye(p - vec3(2.0, 0.0, 7.0)), 9.0)
}

fn sd_eye(p: Vec3) -> f32 {
    p.distance(EYE) - 11.5
}

fn sd_nose(p: Vec3) -> f32 {
    sd_ellipsoid(p - vec3(0.0, 42.0, 89.0), vec3(8.0, 6.0, 6.0))
}

/// A cone that is flattened from front to back, with a hollow in front.
fn sd_ear(p: Vec3) -> f32 {
    let sd_cone =
        |z: f32, base: f32, tip: f32| sd_round_cone(p.with_z(10.0 + (p.z - z) * 1.9), (EAR_BASE, base), (EAR_TIP, tip));
    smooth_subtract(sd_cone(10.0, 29.0, 9.0), sd_cone(21.0, 21.0, 5.0), 8.0) * 0.7
}

fn sd_body(p: Vec3) -> f32 {
    let trunk = sd_round_cone(p, (vec3(0.0, -18.0, 6.0), 37.0), (vec3(0.0, -70.0, -24.0), 48.0));
    let haunch = sd_ellipsoid(p - vec3(38.0, -86.0, -16.0), vec3(25.0, 33.0, 38.0));
    let hind_paw = sd_round_cone(p, (vec3(46.0, -111.0, -12.0), 9.0), (vec3(54.0, -109.0, 28.0), 11.0));
    let foreleg = sd_round_cone(p, (vec3(23.0, -34.0, 22.0), 16.0), (vec3(18.0, -106.0, 40.0), 10.0));
    let forepaw = sd_ellipsoid(p - vec3(18.5, -110.0, 47.0), vec3(13.0, 10.0, 17.0));
    smooth_union(
        smooth_union(trunk, smooth_union(haunch, hind_paw, 10.0), 14.0),
        smooth_union(foreleg, forepaw, 10.0),
        12.0,
    )
}

fn sd_tail(p: Vec3) -> f32 {
    TAIL.windows(2).fold(1e6, |nearest, ends| sd_round_cone(p, ends[0], ends[1]).min(nearest))
}

/// The weight, from 0 to 1, of a body part whose surface is `distance` away.
fn proximity_weight(distance: f32) -> f32 {
    smoothstep(9.0, 1.0, distance)
}

/// Whether a point is on the eyes or the nose.
pub fn is_glossy(p: Vec3) -> bool {
    sd_eye(p).min(sd_nose(p)) < 0.5
}

/// The linear colour of the eyes and the nose: black, except for an amber iris.
pub fn compute_eye_and_nose_colour(p: Vec3) -> Vec3 {
    let degrees = (p - EYE).angle_between(vec3(0.35, 0.05, 1.0)).to_degrees();
    let iris = smoothstep(36.0, 46.0, degrees) * smoothstep(68.0, 54.0, degrees) * smoothstep(2.0, 1.0, sd_eye(p));
    Vec3::splat(0.006).lerp(vec3(0.11, 0.036, 0.007), iris)
}

pub fn fur_mask(p: Vec3) -> f32 {
    smoothstep(0.8, 2.5, sd_eye(p).min(sd_nose(p)))
}

/// The fur's length as a fraction of the maximum: short on the face, ears and legs, and long on the tail and chest.
pub fn compute_fur_length(p: Vec3) -> f32 {
    let face = smoothstep(72.0, 28.0, p.distance(vec3(0.0, 54.0, 72.0)));
    let legs = smoothstep(-55.0, -100.0, p.y) * smoothstep(-10.0, 25.0, p.z).max(smoothstep(-95.0, -115.0, p.y));
    let short_weight = face.max(legs).max(smoothstep(95.0, 125.0, p.y));
    lerp(lerp(0.55 + 0.25 * chest_mask(p), 0.12, short_weight), 1.0, tail_parameter(p).min(1.0))
}

/// The fur's direction: away from the nose, down the body, and out along the ears and tail.
pub fn compute_comb_direction(p: Vec3) -> Vec3 {
    let head_direction = (p - vec3(0.0, 42.0, 100.0)).normalize().lerp((EAR_TIP - EAR_BASE).normalize(), ear_weight(p));
    let tail_direction = Vec3::NEG_Z.lerp(vec3(0.0, 1.0, 0.1), smoothstep(-105.0, -20.0, p.y));
    vec3(0.0, -1.0, -0.3)
        .lerp(head_direction, head_weight(p))
        .lerp(tail_direction, tail_parameter(p).min(1.0))
        .normalize_or(Vec3::NEG_Y)
}

fn chest_mask(p: Vec3) -> f32 {
    smoothstep(0.0, 0.25, triweight(((p - vec3(0.0, -12.0, 42.0)) / vec3(38.0, 72.0, 48.0)).length()))
}

/// The fur's linear colour.
pub fn compute_coat_colour(p: Vec3) -> Vec3 {
    let russet = vec3(0.44, 0.095, 0.018);
    let cream = vec3(0.88, 0.80, 0.68);
    let dark = vec3(0.06, 0.03, 0.02);
    let cheeks = smoothstep(3.0, -3.0, p.y - 40.0 - 9.0 * smoothstep(5.0, 45.0, p.x))
        * smoothstep(0.0, 22.0, p.z)
        * smoothstep(0.0, 15.0, p.y);
    let inner_ear = ear_weight(p)
        * smoothstep(9.0, 13.0, p.z)
        * smoothstep(25.0, 15.0, sd_round_cone(p, (EAR_BASE, 0.0), (EAR_TIP, -13.0)));
    let tail_tip = smoothstep(2.3, 2.7, tail_parameter(p));
    let dark_paws = smoothstep(-72.0, -104.0, p.y) * smoothstep(10.0, 28.0, p.z);
    let dark_weight = dark_paws.max(smoothstep(120.0, 140.0, p.y)).max(smoothstep(4.5, 1.5, sd_eye(p)));
    russet.lerp(cream, cheeks.max(chest_mask(p)).max(inner_ear).max(tail_tip)).lerp(dark, dark_weight)
}

pub fn head_weight(p: Vec3) -> f32 {
    smoothstep(-14.0, 20.0, p.y + 0.2 * p.z) * smoothstep(-90.0, -70.0, p.z)
}

pub fn ear_weight(p: Vec3) -> f32 {
    proximity_weight(sd_ear(p)) * smoothstep(0.0, 16.0, sd_head(p))
}

/// 0 on the body, increasing by 1 over each of the tail's three sections.
pub fn tail_parameter(p: Vec3) -> f32 {
    smoothstep(-68.0, -105.0, p.z) * (1.0 + smoothstep(-90.0, -40.0, p.y) + smoothstep(-45.0, 15.0, p.y))
}

//! A CPU estimate of a styled groom's bounds, for framing a camera.
//!
//! The bounds are needed before any command buffer is submitted, when `style/drape.comp` has not run. So a sample of
//! grown strands is integrated here with a simplified model: fixed steps, hard thresholds in place of the shader's
//! smooth ones, and no noise or graduation. Both take their constants from `style/drape.h`.

use glam::Vec3;
use rayon::prelude::*;

use crate::geometry::{Aabb, DistanceField};
use crate::groom::style::{Shape, Style};
use crate::groom::{FRINGE_REGION, Layout, Root};
use crate::shaders::{
    DRAPE_COMB_FALLOFF, DRAPE_FACE_DEFLECTION_X, DRAPE_FACE_DEFLECTION_Z, DRAPE_HANGING_VOLUME, DRAPE_LAYER_RELAXATION,
    DRAPE_MAX_LAYER_SLOPE, DRAPE_MAX_RISE, DRAPE_SHOULDER_DEFLECTION, DRAPE_SHOULDER_LOOKAHEAD,
};

const MAX_SAMPLED_STRANDS: usize = 512;
const STEPS_PER_STRAND: u32 = 64;

/// A tight box around the strands at rest. It is not conservative: a few strands may exceed it.
pub(super) fn estimate_bounds(layout: &Layout, style: &Style, body: Option<&DistanceField>) -> Aabb {
    let roots = layout.roots();
    let unstyled = match &layout.imported {
        Some(imported) => imported.compute_bounds(),
        None => {
            let samples = roots.par_iter().step_by(roots.len().div_ceil(MAX_SAMPLED_STRANDS));
            let min_root_y = Aabb::from_par_points(samples.clone().map(|root| root.position)).min.y;
            Aabb::from_par_points(samples.flat_map_iter(|root| drape_strand(root, &style.shape, min_root_y, body)))
        }
    };
    unstyled.expanded_by(style.curl.radius + style.wave.amplitude + style.frizz.amplitude)
}

/// A strand's points from its root to the hem. Hair below `min_root_y` counts as hanging.
fn drape_strand(root: &Root, shape: &Shape, min_root_y: f32, body: Option<&DistanceField>) -> Vec<Vec3> {
    let lift = shape.lift_degrees.to_radians();
    let mut direction = root.normal.lerp(lift.cos() * root.tangent + lift.sin() * root.normal, root.comb_strength);
    let is_fringe = root.region == FRINGE_REGION;
    let hem = shape.select_hem(root);
    let step_length = root.length * shape.length / STEPS_PER_STRAND as f32;
    let mut point = root.position;
    let mut points = vec![point];
    for arc_length in (1..=STEPS_PER_STRAND).map(|step| step as f32 * step_length) {
        let comb = shape.lean * root.comb_strength * (-arc_length / DRAPE_COMB_FALLOFF).exp() * root.tangent;
        let is_hanging = point.y < min_root_y;
        let is_above_shoulder = |_: &f32| {
            is_hanging && body.is_some_and(|body| body.sample(point - DRAPE_SHOULDER_LOOKAHEAD * Vec3::Y) < 0.0)
        };
        let shoulder_deflection = (shape.shoulder_split.filter(is_above_shoulder))
            .map_or(0.0, |split| DRAPE_SHOULDER_DEFLECTION * (point.z - split).signum());
        let covers_face = |&[x, _, z]: &[f32; 3]| !is_fringe && point.x.abs() < x.abs() && point.z > z;
        let face_deflection = (shape.temple.filter(covers_face))
            .map(|_| Vec3::new(DRAPE_FACE_DEFLECTION_X * point.x.signum(), 0.0, DRAPE_FACE_DEFLECTION_Z));
        let gravity = Vec3::new(0.0, -1.0, shoulder_deflection) + face_deflection.unwrap_or_default();
        let curvature = shape.droop * gravity + comb;
        direction = (direction.normalize_or_zero() + curvature * step_length).normalize_or(direction);
        if let Some((distance, gradient)) = body.map(|body| body.sample_with_gradient(point)) {
            let normal = gradient.normalize_or_zero();
            let volume = shape.volume * if is_hanging { DRAPE_HANGING_VOLUME } else { 1.0 };
            let layer_height = volume.min(DRAPE_MAX_LAYER_SLOPE * arc_length);
            let min_rise =
                ((layer_height - distance) / step_length.max(DRAPE_LAYER_RELAXATION)).clamp(-1.0, DRAPE_MAX_RISE);
            direction = (direction + normal * (min_rise - direction.dot(normal)).max(0.0)).normalize_or(direction);
        }
        point += direction * step_length;
        if hem.is_some_and(|hem| point.y < hem.height + hem.slope * point.z) {
            break;
        }
        points.push(point);
    }
    points
}

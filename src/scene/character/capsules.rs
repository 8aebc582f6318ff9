//! Fits capsule colliders to a skinned mesh.

use glam::{Mat3, Vec3};

use crate::geometry::Mesh;

/// A collider that moves with a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// The index of its joint.
    pub joint: usize,
    /// The centres of its two caps in the bind pose.
    pub ends: [Vec3; 2],
    /// In metres.
    pub radius: f32,
}

pub(super) fn fit_capsules(mesh: &Mesh, joint_count: usize) -> Vec<Capsule> {
    let mut areas = vec![0.0; mesh.positions.len()];
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        let [a, b, c] = mesh.corners(index);
        triangle.iter().for_each(|&vertex| areas[vertex as usize] += (b - a).cross(c - a).length());
    }
    let mut samples = vec![Vec::new(); joint_count];
    for ((skin, &position), area) in mesh.skin.iter().flatten().zip(&mesh.positions).zip(areas) {
        if area > 0.0 {
            samples[usize::from(skin.dominant_joint())].push((position, area));
        }
    }
    samples.iter().enumerate().filter_map(|(joint, samples)| fit_capsule(joint, samples)).collect()
}

/// Fits a capsule to area-weighted points. Its axis is their first principal component, found by power iteration, and
/// its radius is their mean distance from its segment.
fn fit_capsule(joint: usize, samples: &[(Vec3, f32)]) -> Option<Capsule> {
    let total_area: f32 = samples.iter().map(|(_, area)| area).sum();
    let iter_weighted = || samples.iter().map(|&(point, area)| (point, area / total_area));
    let centre: Vec3 = iter_weighted().map(|(point, weight)| point * weight).sum();
    let outer_product = |v: Vec3| Mat3::from_cols(v * v.x, v * v.y, v * v.z);
    let covariance: Mat3 = iter_weighted().map(|(point, weight)| outer_product(point - centre) * weight).sum();
    let axis = (0..64).fold(Vec3::new(0.5, 0.7, 0.3), |axis, _| (covariance * axis).normalize_or(axis));
    let project_on_axis = |point: Vec3| (point - centre).dot(axis);
    let (t_min, t_max) = iter_weighted()
        .fold((0f32, 0f32), |(t_min, t_max), (p, _)| (t_min.min(project_on_axis(p)), t_max.max(project_on_axis(p))));

    let mut radius = 0.0;
    let mut span = [t_min, t_max];
    for _ in 0..8 {
        let distance_to_segment =
            |point: Vec3| point.distance(centre + axis * project_on_axis(point).max(span[0]).min(span[1]));
        radius = iter_weighted().map(|(point, weight)| distance_to_segment(point) * weight).sum();
        let t_centre = 0.5 * (t_min + t_max);
        span = [t_centre.min(t_min + radius), t_centre.max(t_max - radius)];
    }
    (samples.len() >= 4 && radius > 0.0).then(|| Capsule { joint, ends: span.map(|t| centre + axis * t), radius })
}

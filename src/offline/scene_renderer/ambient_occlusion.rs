//! Per-vertex ambient occlusion of a character by itself, from distance field cone tracing.

use glam::Vec3;
use rayon::prelude::*;

use crate::geometry::{Aabb, DistanceField, Mesh};

/// Distance field cells along the mesh's longest axis.
const FIELD_RESOLUTION: f32 = 64.0;
const CONE_COUNT: usize = 28;
/// Distances along each cone at which the field is sampled, in cells.
const SAMPLE_DISTANCES: [f32; 4] = [1.3, 2.6, 6.0, 13.0];
/// Cones whose cosine to the normal is below this have no weight.
const MIN_COSINE: f32 = 0.15;
/// Radians.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// The sky visibility of each vertex in the bind pose, from 0 (fully occluded) to 1.
pub fn bake_sky_visibility(mesh: &Mesh) -> Vec<f32> {
    let bounds = Aabb::from(mesh.bounds());
    let cell_size = bounds.size().max_element() / FIELD_RESOLUTION;
    let padded_bounds = Aabb { min: bounds.min - 2.0 * cell_size, max: bounds.max + 2.0 * cell_size };
    let field = DistanceField::from_mesh(mesh, padded_bounds.into(), cell_size);
    // A Fibonacci sphere fixed in model space, because any tangent frame around the normal has a discontinuity.
    let directions: Vec<_> = (0..CONE_COUNT)
        .map(|index| {
            let height = 1.0 - (2 * index + 1) as f32 / CONE_COUNT as f32;
            let (sin, cos) = (GOLDEN_ANGLE * index as f32).sin_cos();
            Vec3::new(cos, 0.0, sin) * (1.0 - height * height).sqrt() + Vec3::Y * height
        })
        .collect();
    let trace_cones = |(&position, &normal): (&Vec3, &Vec3)| {
        let origin = position - normal * field.sample(position).clamp(-cell_size, 0.0);
        let mut visibility_sum = 0.0;
        let mut weight_sum = 0.0;
        for &direction in &directions {
            let cosine = direction.dot(normal);
            if cosine > MIN_COSINE {
                // Above an unoccluded plane the field's value would be `distance * cosine`.
                let sample_visibility =
                    |distance: f32| field.sample(origin + direction * distance) / (distance * cosine * 0.8);
                let visibility =
                    SAMPLE_DISTANCES.iter().fold(1f32, |min, cells| min.min(sample_visibility(cells * cell_size)));
                let weight = cosine - MIN_COSINE;
                visibility_sum += weight * visibility.max(0.0);
                weight_sum += weight;
            }
        }
        visibility_sum / f32::max(weight_sum, 1e-6)
    };
    mesh.positions.par_iter().zip(&mesh.normals).map(trace_cones).collect()
}

//! Random points on a mesh, in proportion to area times density: stratified over triangles, rejection-sampled within.

use glam::Vec3;
use rayon::prelude::*;

use super::random::Random;
use crate::geometry::{Interpolable, Mesh};

/// After this many rejections, a point falls back to its triangle's densest sample.
const MAX_REJECTIONS: usize = 4096;

/// A point on a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfacePoint {
    /// Index into [`Mesh::triangles`].
    pub triangle: u32,
    /// The weight of each of the triangle's corners. They sum to one.
    pub barycentrics: Vec3,
}

impl SurfacePoint {
    /// Interpolates one of the mesh's per-vertex arrays.
    pub fn interpolate<T: Interpolable>(&self, mesh: &Mesh, values: &[T]) -> T {
        let [a, b, c] = mesh.triangles[self.triangle as usize].map(|vertex| values[vertex as usize]);
        a * self.barycentrics.x + b * self.barycentrics.y + c * self.barycentrics.z
    }

    pub(super) fn compute_position(&self, mesh: &Mesh) -> Vec3 {
        self.interpolate(mesh, &mesh.positions)
    }

    /// The shading normal, or the geometric normal where the shading normal is absent or zero.
    pub(super) fn compute_normal(&self, mesh: &Mesh) -> Vec3 {
        let has_normals = mesh.normals.len() == mesh.positions.len();
        has_normals.then(|| self.interpolate(mesh, &mesh.normals)).and_then(Vec3::try_normalize).unwrap_or_else(|| {
            let [a, b, c] = mesh.corners(self.triangle as usize);
            (b - a).cross(c - a).normalize_or(Vec3::Y)
        })
    }
}

/// An unnormalised density of points per unit area.
pub(super) trait Density: Sync {
    fn sample_density(&self, point: SurfacePoint) -> f32;
    /// The number of samples along an edge that resolves the density within `triangle`.
    fn samples_per_edge(&self, triangle: usize) -> u32;
}

struct TriangleDensity {
    /// Proportional to the integral of the density over the triangle.
    weight: f64,
    max_density: f32,
    densest_point: SurfacePoint,
}

/// `count` points, or `None` if no triangle has both area and density.
pub(super) fn scatter_points(
    mesh: &Mesh,
    density: &impl Density,
    count: usize,
    seed: u32,
) -> Option<Vec<SurfacePoint>> {
    let mut triangles: Vec<_> =
        (0..mesh.triangles.len()).into_par_iter().map(|triangle| integrate_density(mesh, density, triangle)).collect();
    triangles.retain(|triangle| triangle.weight > 0.0 && triangle.weight.is_finite());
    // From here on `weight` is cumulative.
    let mut total_weight = 0.0;
    for triangle in &mut triangles {
        total_weight += triangle.weight;
        triangle.weight = total_weight;
    }
    let last = triangles.len().checked_sub(1)?;
    let sample_point = |index: usize| {
        let mut random = Random::new(seed, index);
        // One point per stratum of the cumulative weight, so that no triangle is left empty by chance.
        let target = (index as f64 + f64::from(random.next_f32())) / count as f64 * total_weight;
        let selected = triangles.partition_point(|triangle| triangle.weight <= target).min(last);
        let TriangleDensity { max_density, densest_point, .. } = triangles[selected];
        for _ in 0..MAX_REJECTIONS {
            let [u, v] = [random.next_f32(), random.next_f32()];
            let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
            let candidate = SurfacePoint { barycentrics: Vec3::new(1.0 - u - v, u, v), ..densest_point };
            if random.next_f32() * max_density < density.sample_density(candidate) {
                return candidate;
            }
        }
        densest_point
    };
    Some((0..count).into_par_iter().map(sample_point).collect())
}

/// The unnormalised probability that a point falls on `triangle`.
pub(super) fn compute_triangle_weight(mesh: &Mesh, density: &impl Density, triangle: usize) -> f64 {
    integrate_density(mesh, density, triangle).weight
}

/// Samples the centroids of the n² congruent sub-triangles of `triangle`, where n is `samples_per_edge`.
fn integrate_density(mesh: &Mesh, density: &impl Density, triangle: usize) -> TriangleDensity {
    let make_point =
        |u: f32, v: f32| SurfacePoint { triangle: triangle as u32, barycentrics: Vec3::new(1.0 - u - v, u, v) };
    let resolution = density.samples_per_edge(triangle).max(1);
    let mut sum = 0.0;
    let mut max_density = 0.0;
    let mut densest_point = make_point(0.0, 0.0);
    for row in 0..resolution {
        for column in 0..2 * (resolution - row) - 1 {
            let inset = (1 + column % 2) as f32 / 3.0;
            let u = ((column / 2) as f32 + inset) / resolution as f32;
            let v = (row as f32 + inset) / resolution as f32;
            let point = make_point(u, v);
            let value = density.sample_density(point).max(0.0);
            sum += f64::from(value);
            if value > max_density {
                max_density = value;
                densest_point = point;
            }
        }
    }
    // A density that is linear over the triangle has its maximum at a corner.
    let corners = [make_point(0.0, 0.0), make_point(1.0, 0.0), make_point(0.0, 1.0)];
    let max_density = corners.iter().fold(max_density, |max, &corner| density.sample_density(corner).max(max));
    let [a, b, c] = mesh.corners(triangle).map(|corner| corner.as_dvec3());
    let weight = (b - a).cross(c - a).length() * sum / f64::from(resolution * resolution);
    TriangleDensity { weight, max_density, densest_point }
}

//! Path tracing from points on fibres, for several lights, a white sky and several absorptions at once.

use std::f32::consts::TAU;

use cowlick::Source;
use cowlick::groom::Aabb;
use fastrand::Rng;
use glam::Vec3;

use super::fibre::{Fibre, FibreLobes, LOBE_COUNT};
use super::rays::{FibreGrid, Hit, TraceResult};

/// The absorptions traced, per fibre radius: from white hair to black.
pub const ABSORPTIONS: [f64; COLOUR_COUNT] = [0.02, 0.1, 0.25, 0.6, 1.5, 6.0];
pub const COLOUR_COUNT: usize = 6;
pub const LIGHT_COUNT: usize = 4;
const MAX_BOUNCES: usize = 64;
/// Points across the width of the first fibre.
const OFFSET_COUNT: usize = 4;

/// The light that one source sends to the viewer via one point.
#[derive(Clone, Copy, Default)]
pub struct Transport {
    /// The fraction that arrives unscattered. For the sky: in the R lobe, and in the TT lobe.
    pub direct_transmittance: [f32; 2],
    /// Radiance scattered by two or more fibres, per unit of the source at the point.
    pub multiple_scattering: [f32; COLOUR_COUNT],
}

/// A visible point on a fibre, with its path-traced transport.
#[derive(Clone, Copy)]
pub struct TracedSample {
    pub position: Vec3,
    pub tangent: Vec3,
    pub to_eye: Vec3,
    /// Each light, then the sky.
    pub transport: [Transport; LIGHT_COUNT + 1],
}

/// A light of unit intensity. A point light lies outside the hair's bounds.
#[derive(Clone, Copy)]
pub enum TracedLight {
    Sun { toward: Vec3 },
    Point { position: Vec3 },
}

impl TracedLight {
    /// The unit direction to the light, and its unshadowed irradiance.
    pub fn sample(self, point: Vec3) -> (Vec3, f32) {
        match self {
            Self::Sun { toward } => (toward, 1.0),
            Self::Point { position } => ((position - point).normalize(), position.distance_squared(point).recip()),
        }
    }

    pub fn to_source(self) -> Source {
        match self {
            Self::Sun { toward } => Source::Sun { toward, irradiance: Vec3::ONE, angular_radius: 0.0 },
            Self::Point { position } => {
                Source::Point { position: position.as_dvec3(), intensity: Vec3::ONE, radius: 0.0 }
            }
        }
    }
}

pub struct Tracer<'a> {
    pub fibre_grid: &'a FibreGrid,
    pub fibre: Fibre,
    pub lights: [TracedLight; LIGHT_COUNT],
}

/// A ray-fibre intersection, with the local frame of its BSDF.
struct PathVertex {
    hit: Hit,
    lobes: FibreLobes,
    position: Vec3,
    axis: Vec3,
    normal_axis: Vec3,
    binormal_axis: Vec3,
}

/// Samples uniformly from the unit directions with |y| <= `max_y`.
pub fn sample_direction(rng: &mut Rng, max_y: f32) -> Vec3 {
    let y = max_y * (2.0 * rng.f32() - 1.0);
    let (sin, cos) = (TAU * rng.f32()).sin_cos();
    Vec3::new(cos, 0.0, sin) * (1.0 - y * y).sqrt() + Vec3::Y * y
}

impl Tracer<'_> {
    /// Samples a point that is visible to an orthographic camera, and traces `path_count` paths from it.
    pub fn sample_visible_point(&self, to_eye: Vec3, path_count: usize, rng: &mut Rng) -> TracedSample {
        let Aabb { min, max } = self.fibre_grid.bounds;
        let (right, up) = to_eye.any_orthonormal_pair();
        loop {
            let lateral_offset = right * (rng.f32() - 0.5) + up * (rng.f32() - 0.5);
            let origin = min.midpoint(max) + (lateral_offset + to_eye) * min.distance(max);
            if let TraceResult::Hit(hit) = self.fibre_grid.trace(origin, -to_eye, None) {
                return self.estimate_transport(hit, to_eye, path_count, rng);
            }
        }
    }

    /// The light leaving a fibre, averaged over the part of its width that the eye sees.
    fn estimate_transport(&self, hit: Hit, to_eye: Vec3, path_count: usize, rng: &mut Rng) -> TracedSample {
        let mut transport = [Transport::default(); LIGHT_COUNT + 1];
        // Stratified around the offset that was hit, so that at least that one is visible.
        let make_vertex = |index: usize| {
            let offset = (hit.offset + 1.0 + 2.0 * index as f32 / OFFSET_COUNT as f32).rem_euclid(2.0) - 1.0;
            Some(self.make_vertex(Hit { offset, ..hit }, to_eye))
                .filter(|vertex| index == 0 || self.is_unoccluded(vertex, to_eye))
        };
        let vertices: Vec<PathVertex> = (0..OFFSET_COUNT).filter_map(make_vertex).collect();
        let weight = 1.0 / vertices.len() as f32;
        for vertex in &vertices {
            for (light, transport) in self.lights.iter().zip(&mut transport) {
                transport.direct_transmittance[0] +=
                    weight * f32::from(self.is_unoccluded(vertex, light.sample(vertex.position).0));
            }
            for (lobe, sum) in transport[LIGHT_COUNT].direct_transmittance.iter_mut().enumerate() {
                *sum += weight * f32::from(self.is_unoccluded(vertex, vertex.sample_lobe(lobe, rng)));
            }
        }
        let first = rng.usize(..vertices.len());
        for vertex in vertices.iter().cycle().skip(first).take(path_count) {
            self.trace_path(self.make_vertex(vertex.hit, to_eye), 1.0 / path_count as f64, &mut transport, rng);
        }
        TracedSample { position: hit.axis_point, tangent: hit.tangent, to_eye, transport }
    }

    fn trace_path(
        &self,
        mut vertex: PathVertex,
        weight: f64,
        transport: &mut [Transport; LIGHT_COUNT + 1],
        rng: &mut Rng,
    ) {
        let first_position = vertex.position;
        let mut throughput = [weight; COLOUR_COUNT];
        for bounce in 0..MAX_BOUNCES {
            let energies = ABSORPTIONS.map(|absorption| vertex.lobes.compute_energies(absorption));
            for (index, light) in self.lights.iter().enumerate().filter(|_| bounce > 0) {
                let (to_light, irradiance) = light.sample(vertex.position);
                let relative_irradiance = f64::from(irradiance / light.sample(first_position).1);
                let densities = vertex.evaluate_densities(to_light);
                // Russian roulette on shadow rays, by the value of the BSDF and the path length.
                let probability = (20.0 * dot(energies[0], densities)).min(1.0) * (6.0 / bounce as f64).min(1.0);
                if rng.f64() < probability && self.is_unoccluded(&vertex, to_light) {
                    for (colour, sum) in transport[index].multiple_scattering.iter_mut().enumerate() {
                        *sum += (relative_irradiance * throughput[colour] * dot(energies[colour], densities)
                            / probability) as f32;
                    }
                }
            }

            // The first bounces favour reflection, which is all that dark hair has.
            let lobe_weights = energies[if bounce < 2 { 3 } else { 0 }];
            let total: f64 = lobe_weights.iter().sum();
            let mut remainder = rng.f64() * total;
            let lobe = (0..LOBE_COUNT - 1).position(|lobe| {
                remainder -= lobe_weights[lobe];
                remainder < 0.0
            });
            let lobe = lobe.unwrap_or(LOBE_COUNT - 1);
            for colour in 0..COLOUR_COUNT {
                throughput[colour] *= energies[colour][lobe] * total / lobe_weights[lobe];
            }
            let direction = vertex.sample_lobe(lobe, rng);
            match self.fibre_grid.trace(vertex.position, direction, Some(&vertex.hit)) {
                TraceResult::Hit(hit) => vertex = self.make_vertex(hit, -direction),
                TraceResult::Miss if bounce > 0 => {
                    return transport[LIGHT_COUNT]
                        .multiple_scattering
                        .iter_mut()
                        .zip(throughput)
                        .for_each(|(sum, t)| *sum += t as f32);
                }
                _ => return,
            }
        }
    }

    fn is_unoccluded(&self, from: &PathVertex, direction: Vec3) -> bool {
        matches!(self.fibre_grid.trace(from.position, direction, Some(&from.hit)), TraceResult::Miss)
    }

    fn make_vertex(&self, hit: Hit, to_eye: Vec3) -> PathVertex {
        let axis = hit.tangent;
        let binormal_axis = to_eye.cross(axis).normalize_or(axis.any_orthonormal_vector());
        let normal_axis = axis.cross(binormal_axis);
        let normal = binormal_axis * hit.offset + normal_axis * (1.0 - hit.offset * hit.offset).max(0.0).sqrt();
        let lobes =
            self.fibre.compute_lobes(normal.dot(binormal_axis).clamp(-0.9999, 0.9999).into(), to_eye.dot(axis).into());
        // A ray that hits toward `binormal_axis` is reflected to that side, which the model calls a negative azimuth.
        PathVertex {
            hit,
            lobes,
            position: hit.axis_point + normal * self.fibre_grid.radius,
            axis,
            normal_axis,
            binormal_axis: -binormal_axis,
        }
    }
}

impl PathVertex {
    fn evaluate_densities(&self, to_light: Vec3) -> [f64; LOBE_COUNT] {
        let azimuth = to_light.dot(self.binormal_axis).atan2(to_light.dot(self.normal_axis));
        self.lobes.evaluate_densities(to_light.dot(self.axis).into(), azimuth.into())
    }

    fn sample_lobe(&self, lobe: usize, rng: &mut Rng) -> Vec3 {
        let (sin_inclination, azimuth) = self.lobes.sample(lobe, rng);
        let sin_inclination = sin_inclination as f32;
        let (sin, cos) = (azimuth as f32).sin_cos();
        self.axis * sin_inclination
            + (self.normal_axis * cos + self.binormal_axis * sin) * (1.0 - sin_inclination * sin_inclination).sqrt()
    }
}

pub fn dot(a: [f64; LOBE_COUNT], b: [f64; LOBE_COUNT]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

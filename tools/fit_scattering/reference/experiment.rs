//! One head under three suns, a point light and a white sky, evaluated by the path tracer and by the shaders.

use std::sync::Arc;

use anyhow::Result;
use cowlick::gpu::{Gpu, Headless};
use cowlick::groom::{Guides, Layout, Strands};
use cowlick::probe::{self, Probe, ProbeResult};
use cowlick::style::Style;
use cowlick::{Collider, Environment, Groom, Hair, Instance, Light, Lights, Material, Part, Physics, Solver, World};
use fastrand::Rng;
use glam::Vec3;

use super::fibre::Fibre;
use super::grooms::{Head, sample_log_uniform};
use super::paths::{LIGHT_COUNT, TracedLight, TracedSample, Tracer, sample_direction};
use super::rays::FibreGrid;

pub struct Experiment {
    pub head: Head,
    pub fibre: Fibre,
    pub lights: [TracedLight; LIGHT_COUNT],
    pub fibre_grid: FibreGrid,
}

/// Starts the line of `networks.glsl` that lists the result of [`measure_feature_means`].
pub const FEATURE_MEANS_PREFIX: &str = "// Feature means:";

impl Experiment {
    pub fn random(rng: &mut Rng, max_strands: usize) -> Self {
        let head = Head::random(rng, max_strands);
        // The geometric mean of two samples favours the middle of the range, where most hair is.
        let mut sample_roughness =
            |min, max| f64::from(sample_log_uniform(rng, min, max) * sample_log_uniform(rng, min, max)).sqrt();
        let longitudinal_roughness = sample_roughness(0.09, 0.95);
        let azimuthal_roughness = sample_roughness(0.14, 1.0);
        let fibre = Fibre { longitudinal_roughness, azimuthal_roughness, tilt_degrees: 5.0 * rng.f64() };
        let fibre_grid = FibreGrid::new(&head);
        let mut lights = [(); LIGHT_COUNT].map(|()| TracedLight::Sun { toward: sample_direction(rng, 1.0) });
        let bounds = fibre_grid.bounds;
        let distance = 0.5 * bounds.size().length() * sample_log_uniform(rng, 1.0, 4.0);
        lights[LIGHT_COUNT - 1] =
            TracedLight::Point { position: bounds.min.midpoint(bounds.max) + distance * sample_direction(rng, 1.0) };
        Self { fibre_grid, head, fibre, lights }
    }

    /// Traces points that are visible from random directions, less often from above and below.
    pub fn trace(&self, point_count: usize, path_count: usize, rng: &mut Rng) -> Vec<TracedSample> {
        let tracer = Tracer { fibre_grid: &self.fibre_grid, fibre: self.fibre, lights: self.lights };
        let trace_point =
            |point: usize| tracer.sample_visible_point(sample_direction(rng, [0.6, 1.0][point % 2]), path_count, rng);
        (0..point_count).map(trace_point).collect()
    }

    fn make_layout(&self) -> Result<Arc<Layout>> {
        let mut strands = Strands { widths: Some(vec![self.head.width; self.head.points.len()]), ..Strands::default() };
        self.head.points.chunks(self.head.points_per_strand).for_each(|strand| strands.push(strand.iter().copied()));
        Ok(Arc::new(Layout::from_strands(strands, None, &Guides::default())?))
    }

    pub fn make_material(&self, absorption: f32) -> Material {
        Material {
            absorption: Some([absorption; 3]),
            longitudinal_roughness: self.fibre.longitudinal_roughness as f32,
            azimuthal_roughness: self.fibre.azimuthal_roughness as f32,
            cuticle_tilt_degrees: self.fibre.tilt_degrees as f32,
            ..Material::default()
        }
    }

    pub fn make_instance(&self, gpu: &Gpu, material: Material) -> Result<Instance> {
        let groom = Arc::new(Groom::new(gpu, self.make_layout()?, &Style::default(), None)?);
        let physics = Physics { solver: Solver::None, ..Physics::default() };
        let mut instance = Instance::new(vec![Part::new(groom, physics, material)]);
        instance.colliders.extend(self.head.skull_radius.map(|radius| Collider::sphere(Vec3::ZERO, radius)));
        Ok(instance)
    }

    /// For each sample, the shaders' result for each light and then for the sky.
    pub fn probe_samples(
        &self,
        headless: &mut Headless,
        hair: &mut Hair,
        instance: Instance,
        samples: &[TracedSample],
    ) -> Result<Vec<Vec<ProbeResult>>> {
        let environment = Environment { radiance: Vec3::ONE, ..Environment::default() };
        let lights = Lights { lights: self.lights.map(|light| Light::from(light.to_source())).into(), environment };
        let probes: Vec<Probe> = samples.iter().copied().map(TracedSample::to_probe).collect();
        run_probes(headless, hair, &mut [instance], &lights, &probes)
    }
}

/// The mean of each input feature on a fixed head, near and then far. The fit stores these,
/// so that a test can tell when the inputs have changed since.
pub fn measure_feature_means(headless: &mut Headless, hair: &mut Hair) -> Result<Vec<f32>> {
    let mut rng = Rng::with_seed(u64::MAX);
    let experiment = Experiment::random(&mut rng, 6000);
    let samples = experiment.trace(1000, 0, &mut rng);
    let mut means = Vec::new();
    for pixels_per_metre in [2000.0, 100.0] {
        let mut instance = experiment.make_instance(headless.gpu(), experiment.make_material(0.0))?;
        instance.pixels_per_metre = pixels_per_metre;
        let results = experiment.probe_samples(headless, hair, instance, &samples)?;
        let lights = results.iter().flat_map(|sources| &sources[..LIGHT_COUNT]);
        let count = (results.len() * LIGHT_COUNT) as f32;
        means.extend(
            (0..probe::FEATURE_COUNT)
                .map(|index| lights.clone().map(|result| result.features[index]).sum::<f32>() / count),
        );
    }
    Ok(means)
}

impl TracedSample {
    pub fn to_probe(self) -> Probe {
        make_probe(self.position, self.tangent, self.to_eye)
    }
}

/// A probe that takes its material from the middle of the first strand.
pub fn make_probe(position: Vec3, tangent: Vec3, to_eye: Vec3) -> Probe {
    Probe { position, tangent, to_eye, strand: 0, t: 0.5, part: 0 }
}

/// Lights instances at rest. Returns, for each probe, the result of each light and then of the sky.
pub fn run_probes(
    headless: &mut Headless,
    hair: &mut Hair,
    instances: &mut [Instance],
    lights: &Lights,
    probes: &[Probe],
) -> Result<Vec<Vec<ProbeResult>>> {
    let readback = headless.run(|recorder| {
        hair.simulate(recorder, instances, &World::default(), 0.0)?;
        hair.light(recorder, instances, lights)?;
        probe::record(hair, recorder, instances, probes)
    })?;
    Ok(readback.read())
}

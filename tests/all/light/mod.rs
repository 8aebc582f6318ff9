//! Shading against closed forms, an integrated fibre and a path tracer.

mod fibre;
mod materials;
#[path = "../../../tools/fit_scattering/reference/mod.rs"]
mod reference;
mod scattering;
mod shadows;
mod sources;

use cowlick::glam::Vec3;
use cowlick::groom::Strands;
use cowlick::probe::{Probe, ProbeResult};
use cowlick::{Environment, Instance, Light, Lights, Material, Source};

use crate::drawing::fixture::{DrawFixture, make_line, make_strands};
use reference::experiment;

fn make_sun(toward: Vec3) -> Lights {
    make_single_light(Source::Sun { toward, irradiance: Vec3::ONE, angular_radius: 0.0 })
}

fn make_single_light(source: Source) -> Lights {
    Lights { lights: vec![Light::from(source)], ..Lights::default() }
}

fn make_white_sky() -> Lights {
    Lights { environment: Environment { radiance: Vec3::ONE, ..Environment::default() }, ..Lights::default() }
}

/// A 10 cm square sheet of vertical strands, 2 mm thick around z = `z`, with `optical_depth` across it. They are much
/// thinner than a shadow texel, so that it is a homogeneous medium.
fn make_sheet(z: f32, optical_depth: f32) -> Strands {
    const STRAND_COUNT: usize = 4800;
    let make_strand = |index: usize| {
        let x = 0.1 * ((index as f32 + 0.5) / STRAND_COUNT as f32 - 0.5);
        let z = z + 0.002 * ((index as f32 * 0.618_034).fract() - 0.5);
        make_line(Vec3::new(x, 0.05, z), Vec3::new(x, -0.05, z), 4)
    };
    make_strands((0..STRAND_COUNT).map(make_strand), optical_depth * 0.1 / STRAND_COUNT as f32)
}

/// A probe on a vertical fibre, viewed from +Z.
fn make_vertical_probe(position: Vec3) -> Probe {
    experiment::make_probe(position, Vec3::NEG_Y, Vec3::Z)
}

impl DrawFixture {
    /// Replaces the instances with hair that is too sparse to shadow itself.
    fn set_sparse_hair(&mut self, material: Material) {
        self.instances = vec![Instance::new(vec![self.make_part(make_sheet(0.0, 0.001), material)])];
    }

    /// The result of each probe for the first light, or for the sky if there is none.
    fn run_probes(&mut self, lights: &Lights, probes: &[Probe]) -> Vec<ProbeResult> {
        let results =
            experiment::run_probes(&mut self.device, &mut self.hair, &mut self.instances, lights, probes).unwrap();
        results.into_iter().map(|sources| sources[0]).collect()
    }

    fn probe_radiance(&mut self, lights: &Lights, probe: Probe) -> Vec3 {
        self.run_probes(lights, &[probe])[0].radiance
    }
}

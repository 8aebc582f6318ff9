//! Simulation: the solvers against theory, collision, skinning, time stepping and numerical stability.

mod contact;
mod head;
mod lod;
mod presets;
mod skinning;
mod stepping;
mod stress;
mod theory;

use std::sync::Arc;

use cowlick::glam::Vec3;
use cowlick::gpu::Headless;
use cowlick::groom::{Layout, Mesh, Strands};
use cowlick::{Groom, Hair, Instance, Material, Part, Physics, Style, World};

const FRAME_SECONDS: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 9.81;
const STRAND_WIDTH: f32 = 80e-6;

type Polylines = Vec<Vec<Vec3>>;

/// Instances on a device with the validation layer enabled.
struct Fixture {
    instances: Vec<Instance>,
    world: World,
    hair: Hair,
    device: Headless,
}

impl Fixture {
    fn new() -> Self {
        let device = Headless::new(true).unwrap();
        Self { instances: Vec::new(), world: World::default(), hair: Hair::new(device.gpu()).unwrap(), device }
    }

    fn with_instance(polylines: &[Vec<Vec3>], physics: Physics) -> Self {
        let mut fixture = Self::new();
        fixture.add_instance(polylines, physics);
        fixture
    }

    fn make_part(&self, strands: Strands, mesh: Option<&Mesh>, physics: Physics) -> Part {
        let layout = Arc::new(Layout::from_strands(strands, mesh, &physics.guides()).unwrap());
        let groom = Groom::new(self.device.gpu(), layout, &Style::default(), None).unwrap();
        Part::new(Arc::new(groom), physics, Material::default())
    }

    fn add_instance(&mut self, polylines: &[Vec<Vec3>], physics: Physics) -> &mut Instance {
        let part = self.make_part(make_strands(polylines), None, physics);
        self.instances.push_mut(Instance::new(vec![part]))
    }

    fn try_step(&mut self, seconds: f32) -> cowlick::Result<()> {
        self.device.submit(|recorder| self.hair.simulate(recorder, &mut self.instances, &self.world, seconds))
    }

    fn step(&mut self, seconds: f32) {
        self.try_step(seconds).unwrap();
    }

    /// Simulates `seconds` in the current pose.
    fn simulate_for(&mut self, seconds: f32) {
        (0..(seconds * 4.0).round() as u32).for_each(|_| self.step(0.25));
    }

    /// A part's strands as they are rendered, relative to the instance's position.
    fn read_part_polylines(&mut self, instance: usize, part: usize) -> Polylines {
        let instance = &self.instances[instance];
        let groom = &instance.parts[part].groom;
        let point_count = (groom.strand_count() * groom.point_count()) as usize;
        let points = self.device.gpu().readback("points", point_count).unwrap();
        self.device.run(|recorder| self.hair.export(recorder, instance, part, points.buffer())).unwrap();
        groom.to_strands(&points.read()).unwrap().iter().map(<[_]>::to_vec).collect()
    }

    fn read_polylines(&mut self, instance: usize) -> Polylines {
        self.read_part_polylines(instance, 0)
    }

    fn read_tip(&mut self, instance: usize) -> Vec3 {
        *self.read_polylines(instance)[0].last().unwrap()
    }
}

fn make_strands(polylines: &[Vec<Vec3>]) -> Strands {
    let mut strands = Strands::default();
    polylines.iter().for_each(|polyline| strands.push(polyline.iter().copied()));
    Strands { widths: Some(vec![STRAND_WIDTH; strands.points.len()]), ..strands }
}

/// Samples `curve` at `segment_count + 1` uniform parameters from 0 to 1.
fn sample_curve(segment_count: u32, curve: impl Fn(f32) -> Vec3) -> Vec<Vec3> {
    (0..=segment_count).map(|node| curve(node as f32 / segment_count as f32)).collect()
}

/// Every strand is a guide, sags under gravity, and has no hair-to-hair contact.
fn make_fibre_physics(segments: u32) -> Physics {
    Physics { guide_ratio: 1, segments, hold_style: false, volume: 0.0, drag: 6.0, ..Physics::default() }
}

fn make_sparse_guide_physics() -> Physics {
    Physics { guide_ratio: 10, ..Physics::default() }
}

fn compute_length(polyline: &[Vec3]) -> f32 {
    polyline.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// The maximum distance between corresponding points. NaN counts as infinity.
fn compute_max_distance(a: &[Vec<Vec3>], b: &[Vec<Vec3>]) -> f32 {
    assert_eq!(a.concat().len(), b.concat().len());
    let distances = a.iter().flatten().zip(b.iter().flatten()).map(|(a, b)| a.distance(*b));
    distances.map(|distance| if distance.is_nan() { f32::INFINITY } else { distance }).fold(0.0, f32::max)
}

fn transform_polylines(polylines: &[Vec<Vec3>], transform: impl Fn(Vec3) -> Vec3) -> Polylines {
    polylines.iter().map(|polyline| polyline.iter().map(|&point| transform(point)).collect()).collect()
}

/// Asserts `actual <= limit`, and prints both for `--nocapture`.
#[track_caller]
fn assert_at_most(label: &str, actual: f32, limit: f32) {
    println!("{label}: {actual:.3e} (limit {limit:.1e})");
    assert!(actual <= limit, "{label} is {actual}, expected <= {limit}");
}

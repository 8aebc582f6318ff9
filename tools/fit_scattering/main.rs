//! Fits the networks that turn the lighting passes' measurements into multiple scattering.
//!
//! It path-traces random heads under random suns, asks the real shaders what they measure at the same points, and
//! trains on the pairs. See docs/shading.md.

mod lesson;
mod network;
mod reference;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use cowlick::Hair;
use cowlick::gpu::{Gpu, Headless};
use fastrand::Rng;
use parking_lot::Mutex;
use rayon::prelude::*;

use lesson::Lesson;
use network::Network;
use reference::experiment::Experiment;
use reference::grooms::between;
use reference::paths::{COLOURS, SUNS, Transport};

/// Each network's name in GLSL and its widths.
const NETWORKS: [(&str, &[usize]); 2] = [("fibre_network", &[36, 24, 20, 8]), ("sky_network", &[16, 16, 12, 8])];
const SKY: usize = 1;
/// One head in this many is kept out of training, to measure the error on.
const HELD_OUT: u64 = 10;

#[derive(Parser)]
#[command(about = "Fits cowlick's multiple scattering to a path tracer")]
struct Args {
    /// Random heads to trace.
    #[arg(long, default_value_t = 160)]
    heads: u64,
    /// Points to trace on each head.
    #[arg(long, default_value_t = 1600)]
    points: usize,
    /// Paths from each point.
    #[arg(long, default_value_t = 12)]
    paths: usize,
    /// Millions of examples to show each network.
    #[arg(long, default_value_t = 50)]
    training: usize,
    /// The GLSL file to write.
    #[arg(long, short, default_value = "shaders-glsl/lighting/networks.glsl")]
    output: PathBuf,
}

fn main() -> Result<()> {
    let (args, start) = (Args::parse(), Instant::now());
    let [training, held_out] = gather(&args)?;
    eprintln!("traced in {:.0?}", start.elapsed());

    let mut glsl =
        "// Written by tools/fit_scattering. Run it again after changing what the networks are fed.\n".to_owned();
    for (index, (name, widths)) in NETWORKS.into_iter().enumerate() {
        let brightness = if index == SKY { -2.5 } else { -5.0 };
        let mut network = Network::new(widths, &[brightness; lesson::ORDERS], &mut Rng::with_seed(1));
        network.train(&training[index], args.training * 1_000_000);
        println!("{name}, after {:.0?}: {}", start.elapsed(), errors(&network, &held_out[index]));
        glsl += &format!("\n{}", network.to_glsl(name));
    }
    Ok(std::fs::write(args.output, glsl)?)
}

/// Each network's lessons: those to train on, and those held out.
fn gather(args: &Args) -> Result<[[Vec<Lesson>; 2]; 2]> {
    let headless = Headless::new(false)?;
    let gpu = headless.gpu().clone();
    let device = Mutex::new((Hair::new(&gpu)?, headless));
    // Not rayon's threads: one that held the device could steal another head while the library waits on rayon.
    let (next, done) = (AtomicU64::new(0), Mutex::new(BTreeMap::new()));
    let work = || {
        for seed in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&seed| seed < args.heads) {
            let lessons = study_head(args, seed, &gpu, &device);
            done.lock().insert(seed, lessons);
        }
    };
    std::thread::scope(|scope| (0..rayon::current_num_threads()).for_each(|_| drop(scope.spawn(work))));
    let mut sets: [[Vec<Lesson>; 2]; 2] = Default::default();
    for (seed, lessons) in done.into_inner() {
        lessons?
            .into_iter()
            .for_each(|(network, lesson)| sets[usize::from(seed % HELD_OUT == 0)][network].push(lesson));
    }
    Ok(sets)
}

/// Traces one head and probes it. Each lesson comes with the network that it is for.
fn study_head(args: &Args, seed: u64, gpu: &Gpu, device: &Mutex<(Hair, Headless)>) -> Result<Vec<(usize, Lesson)>> {
    let mut rng = Rng::with_seed(seed);
    let experiment = Experiment::random(&mut rng, 36_000);
    // What the shaders measure does not depend on colour.
    let mut instance = experiment.instance(gpu, experiment.material(0.0))?;
    if rng.f32() < 0.15 {
        // As if far away, on the coarser grids of a crowd.
        instance.pixels_per_metre = between(&mut rng, 30.0, 150.0);
    }
    let sights = experiment.trace(args.points, args.paths, &mut rng);
    let (hair, headless) = &mut *device.lock();
    let readings = experiment.read(headless, hair, instance, &sights)?;

    let mut lessons = Vec::new();
    for (sight, readings) in sights.iter().zip(readings) {
        for (source, (reading, truth)) in readings.into_iter().zip(sight.transport).enumerate() {
            let side = experiment.to_suns.get(source).map_or(0.0, |sun| 1.49 * (1.0 + sun.dot(sight.to_viewer)));
            let (is_sky, picture) = (source == SUNS, (seed as usize * SUNS + source) * 3 + side as usize);
            let network = if is_sky { SKY } else { 0 };
            lessons.push((network, Lesson { reading, truth, is_sky, picture }));
        }
    }
    Ok(lessons)
}

/// The mean error in the total of a picture, which is one head under one source from the front, the side or behind.
fn errors(network: &Network, lessons: &[Lesson]) -> String {
    let found: Vec<_> = lessons.par_iter().map(|lesson| lesson.predict(&network.evaluate(lesson))).collect();
    let error = |value: &dyn Fn(&Transport) -> f32| {
        let mut excesses = BTreeMap::<usize, f32>::new();
        for (lesson, found) in lessons.iter().zip(&found) {
            *excesses.entry(lesson.picture).or_default() += value(found) - value(&lesson.truth);
        }
        let total: f32 = lessons.iter().map(|lesson| value(&lesson.truth)).sum();
        100.0 * excesses.values().map(|excess| excess.abs()).sum::<f32>() / total
    };
    let scattered: [f32; COLOURS] = std::array::from_fn(|colour| error(&|transport| transport.scattered[colour]));
    format!(
        "direct light is {:.1}% off, scattered light {scattered:.1?}% from white to black",
        error(&|transport| transport.unshadowed[0])
    )
}

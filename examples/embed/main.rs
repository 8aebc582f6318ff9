//! A bare ash program that owns its device, queue, allocator, frames and renderer. The hair is all in `hair.rs`.
//!
//! `embed [INPUT [OUT.png [HEIGHT [FRAMES]]]]` plays a scene, saves its last frame and prints the hair's GPU times.

mod engine;
mod hair;
mod pipelines;
mod renderer;
mod resources;

use std::collections::BTreeMap;
use std::path::Path;

use cowlick::gpu::FrameTimes;
use glam::UVec2;

use self::engine::Engine;
use self::renderer::Renderer;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> std::process::ExitCode {
    let get_argument = |index, default: &str| std::env::args().nth(index).unwrap_or(default.into());
    let parse_and_run = || {
        let height: u32 = get_argument(3, "1080").parse()?;
        let frame_count: usize = get_argument(4, "120").parse()?;
        let size = UVec2::new(height.saturating_mul(16) / 9, height);
        run(&get_argument(1, "default"), get_argument(2, "embed.png").as_ref(), size, frame_count, false)
    };
    parse_and_run()
        .map(|times| print_medians(&times))
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(1, |()| 0)
        .into()
}

/// Returns the pass times of each frame that finished in time to report them.
pub fn run(input: &str, output: &Path, size: UVec2, frame_count: usize, validate: bool) -> Result<Vec<FrameTimes>> {
    if frame_count == 0 || size.min_element() == 0 {
        return Err(format!("frame_count and size must be at least 1, got {frame_count} and {size}").into());
    }
    let engine = Engine::new(validate)?;
    let (gpu, mut hair, mut scene) = hair::load_scene(&engine, input)?;
    let renderer = Renderer::new(&engine, &scene, size)?;
    let mut times = Vec::new();
    let result = (0..frame_count).try_for_each(|frame_index| {
        engine.run_frame(frame_index, |commands| {
            hair::record(&gpu, &mut hair, &mut scene, &renderer, commands)?;
            if frame_index + 1 == frame_count {
                renderer.record_readback(commands);
            }
            times.push(gpu.times());
            Ok(())
        })
    });
    // Nothing may be destroyed while frames are in flight, even after an error.
    // SAFETY: only this thread uses the queue.
    unsafe { engine.device.device_wait_idle()? };
    result?;

    let tone_map =
        |linear: glam::Vec3| (linear / (1.0 + linear)).powf(1.0 / 2.2).to_array().map(|value| (255.0 * value) as u8);
    let bytes: Vec<u8> = renderer.read_pixels().into_iter().flat_map(tone_map).collect();
    image::save_buffer(output, &bytes, size.x, size.y, image::ColorType::Rgb8)?;

    // The device must outlive everything that borrows it. The validation layer reports leaks when it is destroyed.
    drop((renderer, scene, hair, gpu));
    drop(engine);
    match engine::VALIDATION_MESSAGE_COUNT.load(std::sync::atomic::Ordering::Relaxed) {
        0 => Ok(times),
        count => Err(format!("the validation layer reported {count} messages").into()),
    }
}

/// Prints each pass's median time. Skips the first fifth of the frames, while the GPU's clocks rise.
fn print_medians(times: &[FrameTimes]) {
    let mut samples = BTreeMap::<_, Vec<f32>>::new();
    for frame in &times[times.len() / 5..] {
        let mut sums = BTreeMap::<_, f32>::new();
        for &(name, milliseconds) in &frame.passes {
            [name, "total"].into_iter().for_each(|name| *sums.entry(name).or_default() += milliseconds);
        }
        sums.into_iter().for_each(|(name, sum)| samples.entry(name).or_default().push(sum));
    }
    for (name, mut samples) in samples {
        samples.sort_by(f32::total_cmp);
        println!("{name:24} {:8.3} ms", samples[samples.len() / 2]);
    }
}

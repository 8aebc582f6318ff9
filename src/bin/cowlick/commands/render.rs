//! `cowlick render`.

use std::path::PathBuf;

use cowlick::offline::{ImageFormat, RenderSettings, render_sequence};
use cowlick::{Detail, Raster};
use glam::UVec2;

use super::input::{UnitArgs, load_scene};
use crate::bench::PassTimeCollector;
use crate::device::DeviceArgs;
use crate::image_size::parse_size;
use crate::progress::create_progress_bar;
use crate::sequence::SequenceArgs;

/// Render images without a display
#[derive(clap::Args)]
pub struct Args {
    #[arg(default_value = "default", help = super::format_input_help())]
    input: PathBuf,
    /// A .png, or an .exr of linear premultiplied RGBA. #### becomes the frame number
    #[arg(short, long)]
    output: PathBuf,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    size: UVec2,
    #[command(flatten)]
    sequence: SequenceArgs,
    #[command(flatten)]
    units: UnitArgs,
    /// The rasteriser [default: mesh, where the GPU has mesh shaders]
    #[arg(long)]
    raster: Option<Raster>,
    /// The level of detail
    #[arg(long, default_value = "auto")]
    detail: Detail,
    /// Print the GPU time of each pass of the written frames, with no warm-up
    #[arg(long)]
    times: bool,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    // Rejects a wrong extension before the scene loads, which is slow.
    ImageFormat::from_path(&args.output)?;
    let sequence = args.sequence.to_sequence()?;
    let settings = RenderSettings { size: args.size, raster: args.raster, detail: args.detail };
    let file = args.units.open_scene_file(&args.input, false)?;
    let mut device = args.device.open()?;
    let gpu = device.gpu().clone();
    let scene = load_scene(&gpu, file)?;

    let mut pass_times = PassTimeCollector::after_frame(gpu.frame() + u64::from(*sequence.frames().start()));
    let progress_bar = create_progress_bar(sequence.simulated_frame_count() as usize, "frames");
    render_sequence(&mut device, scene, &settings, &sequence, &args.output, |frame_count| {
        pass_times.collect_frame(&gpu);
        progress_bar.set_position(frame_count.into());
    })?;
    progress_bar.finish_and_clear();
    if args.times {
        pass_times.collect_frames_in_flight(&mut device)?;
        super::write_stdout(format_args!("{}\n{}", device.name(), pass_times.summarise_passes(|_| true)))?;
    }
    Ok(())
}

//! `cowlick simulate`.

use std::path::PathBuf;

use cowlick::groom;
use cowlick::offline::export_sequence;

use super::convert::warn_of_unsupported_attributes;
use super::input::{UnitArgs, load_scene};
use crate::device::DeviceArgs;
use crate::progress::create_progress_bar;
use crate::sequence::SequenceArgs;

/// Write the simulated strands, in world space and in the input's order
#[derive(clap::Args)]
pub struct Args {
    #[arg(default_value = "default", help = super::format_input_help())]
    input: PathBuf,
    /// A .hair, .tfx, .obj or USD file. #### becomes the frame number; without it, USD holds the whole range
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    sequence: SequenceArgs,
    #[command(flatten)]
    units: UnitArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    // Rejects a wrong extension before the scene loads, which is slow.
    groom::ensure_writable_format(&args.output)?;
    let sequence = args.sequence.to_sequence()?;
    let file = args.units.open_scene_file(&args.input, true)?;
    anyhow::ensure!(!file.grooms.is_empty(), "{} has no [[groom]], so there is nothing to write", args.input.display());
    let mut device = args.device.open()?;
    let scene = load_scene(device.gpu(), file)?;

    let progress_bar = create_progress_bar(sequence.simulated_frame_count() as usize, "frames");
    let on_progress = |frame_count: u32| progress_bar.set_position(frame_count.into());
    let report = export_sequence(&mut device, scene, &sequence, &args.output, on_progress)?;
    progress_bar.finish_and_clear();
    warn_of_unsupported_attributes(&args.output, &report.unsupported_attributes);
    Ok(())
}

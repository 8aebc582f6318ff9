//! `cowlick view`.

use std::path::PathBuf;

use cowlick::{Detail, Raster};
use glam::UVec2;

use super::format_input_help;
use crate::device::DeviceArgs;
use crate::image_size::parse_size;
use crate::profile::start_client;
use crate::viewer::{self, ViewerOptions};

/// Open a window to watch, style and save a scene
#[derive(clap::Args)]
pub struct Args {
    #[arg(default_value = "default", help = format_input_help())]
    input: PathBuf,
    /// The window's width and height, before the screen's scale factor
    #[arg(long, value_name = "WxH", default_value = "1440x900", value_parser = parse_size)]
    size: UVec2,
    /// Start paused, at frame 0
    #[arg(long)]
    paused: bool,
    /// The rasteriser [default: mesh, where the GPU has mesh shaders]
    #[arg(long)]
    raster: Option<Raster>,
    /// The level of detail
    #[arg(long, default_value = "auto")]
    detail: Detail,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    start_client();
    viewer::run(ViewerOptions {
        input: args.input,
        window_size: args.size,
        is_paused: args.paused,
        raster: args.raster,
        detail: args.detail,
        device: args.device,
    })
}

//! `cowlick bench`.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use ash::vk::PhysicalDeviceType;
use cowlick::groom::OutputFile;
use cowlick::{Detail, Raster};
use glam::UVec2;

use super::write_stdout;
use crate::bench::{BenchmarkRunner, Case, Report, Sweep, make_chart};
use crate::device::DeviceArgs;
use crate::image_size::parse_size;
use crate::profile::start_client;
use crate::progress::create_progress_bar;

/// Time the hair on the GPU, pass by pass
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "CASE|INPUT", help = Case::format_help())]
    cases: Vec<PathBuf>,
    /// Print JSON instead of the tables
    #[arg(long)]
    json: bool,
    /// Also write a chart
    #[arg(long, value_name = "OUT.svg")]
    svg: Option<PathBuf>,
    /// Also write each case's last frame as a PNG
    #[arg(long, value_name = "DIRECTORY")]
    pictures: Option<PathBuf>,
    /// Only this rasteriser [default: both, where the GPU has mesh shaders]
    #[arg(long)]
    raster: Option<Raster>,
    /// The level of detail [default: full for the study, otherwise auto]
    #[arg(long)]
    detail: Option<Detail>,
    /// Width and height in pixels [default: the case's own]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<UVec2>,
    /// How many frames to time [default: 240, or 4 on a CPU]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Skip the comparisons with full detail and full simulation
    #[arg(long)]
    times_only: bool,
    #[command(flatten)]
    sweep: Sweep,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    start_client();
    let mut cases = args.sweep.expand_cases(Case::from_names(&args.cases)?)?;
    for case in &mut cases {
        case.size = args.size.unwrap_or(case.size);
        case.detail = args.detail.unwrap_or(case.detail);
    }
    let create_chart_file = |path: &PathBuf| {
        let is_svg = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
        ensure!(is_svg, "--svg must end in .svg, got {}", path.display());
        OutputFile::create(path).with_context(|| format!("cannot write {}", path.display()))
    };
    let chart_file = args.svg.as_ref().map(create_chart_file).transpose()?;

    let (device, device_type) = args.device.open_with_kind()?;
    let support = *device.gpu().support();
    ensure!(support.timestamps, "{} does not support timestamp queries, so its passes cannot be timed", device.name());
    let rasters = match args.raster {
        Some(raster) => vec![raster],
        None if support.mesh_shaders => vec![Raster::Mesh, Raster::Compute],
        None => vec![Raster::Compute],
    };
    if device_type == PhysicalDeviceType::CPU {
        eprintln!(
            "note: {} is a CPU device. Its timestamps omit some work and do not predict GPU times",
            device.name()
        );
    }
    let frame_count = args.frames.unwrap_or(if device_type == PhysicalDeviceType::CPU { 4 } else { 240 });
    let mut report = Report { device: device.name().into(), cases: Vec::new() };
    let mut runner = BenchmarkRunner::new(device, frame_count, !args.times_only, args.pictures);
    for case in create_progress_bar(cases.len(), "cases").wrap_iter(cases.iter()) {
        report.cases.extend(runner.measure_case(case, &rasters).with_context(|| case.name.clone())?);
    }

    if args.json {
        write_stdout(format_args!("{}\n", serde_json::to_string_pretty(&report)?))?;
    } else {
        write_stdout(&report)?;
    }
    if let Some(mut file) = chart_file {
        svg::write(&mut file, &make_chart(&report)).and_then(|()| file.finish()).context("cannot write the chart")?;
    }
    Ok(())
}

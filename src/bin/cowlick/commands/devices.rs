//! `cowlick devices`.

use ash::vk::PhysicalDeviceType;
use cowlick::gpu::{Support, Vulkan};

/// List the GPUs and the features that each lacks
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    let vulkan = Vulkan::new(&[], false)?;
    let adapters = vulkan.adapters()?;
    let name_width = adapters.iter().map(|adapter| adapter.name.chars().count()).max().unwrap_or(0);
    for (index, adapter) in adapters.iter().enumerate() {
        let kind = match adapter.kind {
            PhysicalDeviceType::DISCRETE_GPU => "discrete GPU",
            PhysicalDeviceType::INTEGRATED_GPU => "integrated GPU",
            PhysicalDeviceType::VIRTUAL_GPU => "virtual GPU",
            PhysicalDeviceType::CPU => "CPU",
            _ => "other",
        };
        let status = adapter.support.as_ref().map_or_else(|error| format!("unusable: {error}"), describe_support);
        super::write_stdout(format_args!("{index}  {:name_width$}  {kind:14}  {status}\n", adapter.name))?;
    }
    vulkan.choose(None)?;
    Ok(())
}

fn describe_support(support: &Support) -> String {
    let features = [
        (support.mesh_shaders, "; lacks mesh shaders, so the compute rasteriser draws"),
        (support.timestamps, "; lacks timestamps, so there are no pass times"),
        (support.calibrated_timestamps, "; lacks a calibrated clock, so Tracy's GPU zones may be offset"),
    ];
    features
        .iter()
        .filter(|(is_supported, _)| !is_supported)
        .fold("ready".into(), |text, (_, limitation)| text + limitation)
}

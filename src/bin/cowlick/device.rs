//! The options that choose a GPU and its shaders.

use std::sync::Arc;

use ash::vk::PhysicalDeviceType;
use cowlick::gpu::{Headless, Vulkan};

/// The option of every command that needs a GPU.
#[derive(Clone, clap::Args)]
pub struct DeviceArgs {
    /// The GPU, by its index in `cowlick devices` or part of its name [default: the most capable]
    #[arg(long, value_name = "GPU")]
    pub device: Option<String>,
    /// Use the GLSL in this copy of shaders-glsl instead of the built-in shaders. The viewer reloads a file when it is saved
    #[cfg(feature = "hot-reload")]
    #[arg(long, value_name = "DIRECTORY")]
    pub shaders: Option<std::path::PathBuf>,
}

impl DeviceArgs {
    /// Opens the GPU without a window.
    pub fn open(&self) -> anyhow::Result<Headless> {
        Ok(self.open_with_kind()?.0)
    }

    /// As [`DeviceArgs::open`], and also returns the device type, which identifies a software rasteriser.
    pub fn open_with_kind(&self) -> anyhow::Result<(Headless, PhysicalDeviceType)> {
        let vulkan = Vulkan::new(&[], false)?;
        let adapter = vulkan.choose(self.device.as_deref())?;
        let kind = adapter.kind;
        let device = Headless::open(Arc::new(vulkan), adapter, &[])?;
        #[cfg(feature = "hot-reload")]
        if let Some(mut reloader) = self.create_shader_reloader() {
            reloader.reload(device.gpu())?;
        }
        Ok((device, kind))
    }

    #[cfg(feature = "hot-reload")]
    pub fn create_shader_reloader(&self) -> Option<cowlick::gpu::ShaderReloader> {
        // SAFETY: the developer who passes `--shaders` vouches for the directory, as for the source tree.
        self.shaders.as_ref().map(|directory| unsafe { cowlick::gpu::ShaderReloader::new(directory) })
    }
}

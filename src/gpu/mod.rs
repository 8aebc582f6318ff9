//! A thin Vulkan layer: buffers, images, pipelines and the pass scope. Nothing here depends on hair.
//!
//! An engine needs [`Support`], [`Gpu`] and [`Recorder`]. A program without a renderer can start from [`Headless`], and
//! run its own shaders with [`Shader`] and [`Pass`].

mod address;
mod buffer;
mod buffer_set;
mod device;
mod features;
mod formats;
mod headless;
mod host;
#[cfg(feature = "hot-reload")]
mod hot_reload;
mod image;
mod image_info;
mod memory;
mod pass;
mod pipeline;
mod recorder;
mod shader;
mod support;
mod timing;
mod tracy;
mod vulkan;

pub use address::Address;
pub use buffer::{Buffer, Readback};
pub(crate) use buffer_set::BufferSet;
pub use device::Gpu;
pub use features::Features;
pub(crate) use formats::ImageRole;
pub use headless::Headless;
pub use host::HostDevice;
#[cfg(feature = "hot-reload")]
pub use hot_reload::{ShaderReloadError, ShaderReloader};
pub use image::{Image, ImageView};
pub use pass::{Attachment, Binding, Pass};
pub use pipeline::{Filter, Graphics};
pub use recorder::Recorder;
pub use shader::Shader;
pub use support::Support;
pub use timing::FrameTimes;
pub use vulkan::{Adapter, Vulkan};

//! The images that have the size of the output.

use ash::vk;
use glam::UVec2;

use crate::Result;
use crate::gpu::{Attachment, Binding, Filter, Gpu, Image};
use crate::offline::shaders::TILE_SIZE;

/// Holds a `GBufferTexel`, packed by `offline/gbuffer.glsl`.
pub const GBUFFER_FORMAT: vk::Format = vk::Format::R32G32_UINT;

/// A finished frame on the GPU.
#[non_exhaustive]
pub struct OutputImages {
    /// `R16G16B16A16_SFLOAT`: linear RGB with premultiplied alpha, before exposure.
    pub linear: Image,
    /// `R8G8B8A8_UNORM`: tone-mapped sRGB with straight alpha.
    pub display: Image,
}

pub struct RenderTargets {
    pub msaa_depth: Image,
    pub msaa_gbuffer: Image,
    pub depth: Image,
    pub gbuffer: Image,
    /// The hair's transmittance toward each light, from [`Hair::coloured_shadow`](crate::Hair::coloured_shadow).
    pub shadow_masks: [Image; 3],
    pub colour: Image,
    pub output: OutputImages,
}

impl RenderTargets {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        use vk::{Format, ImageUsageFlags as Usage};
        let create_storage = |name, format| gpu.image(name, size, format, Usage::STORAGE);
        let create_multisampled = |format, usage| gpu.multisampled_image("stage samples", size, format, usage);
        Ok(Self {
            msaa_depth: create_multisampled(Format::D32_SFLOAT, Usage::DEPTH_STENCIL_ATTACHMENT)?,
            msaa_gbuffer: create_multisampled(GBUFFER_FORMAT, Usage::COLOR_ATTACHMENT)?,
            depth: create_storage("stage depth", Format::R32_SFLOAT)?,
            gbuffer: create_storage("stage G-buffer", GBUFFER_FORMAT)?,
            shadow_masks: [
                create_storage("stage shadow mask", Format::R16G16B16A16_SFLOAT)?,
                create_storage("stage shadow mask", Format::R16G16B16A16_SFLOAT)?,
                create_storage("stage shadow mask", Format::R16G16B16A16_SFLOAT)?,
            ],
            colour: create_storage("stage colour", Format::R16G16B16A16_SFLOAT)?,
            output: OutputImages {
                linear: create_storage("stage output", Format::R16G16B16A16_SFLOAT)?,
                display: create_storage("stage output", Format::R8G8B8A8_UNORM)?,
            },
        })
    }

    pub fn size(&self) -> UVec2 {
        self.colour.size()
    }

    /// The dispatch size of a full-screen compute pass.
    pub fn count_workgroups(&self) -> [u32; 3] {
        self.size().map(|pixels| pixels.div_ceil(TILE_SIZE)).extend(1).into()
    }
}

pub fn bind_nearest(binding: u32, image: &Image) -> Binding {
    Binding::Sampled(binding, image.view(), Filter::Nearest)
}

/// An attachment that is cleared to zero, which is the far plane with reversed depth.
pub fn attach_cleared(image: &Image) -> Option<Attachment> {
    Some(Attachment { image: image.view(), clear: Some(vk::ClearValue::default()) })
}

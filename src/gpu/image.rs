//! 2D images, which stay in the `GENERAL` layout.

use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;
use glam::UVec2;

use super::buffer::OwnedResource;
use super::formats::get_texel_size;
use super::image_info::{get_aspect, get_sample_count, make_copy_region, to_extent};
use super::memory::PendingInit;
use super::{Gpu, ImageRole};
use crate::{Error, Result};

/// A borrowed view of a 2D image, cowlick's or the host's.
#[derive(Clone, Copy, Debug)]
pub struct ImageView {
    pub(super) view: vk::ImageView,
    pub(super) layout: vk::ImageLayout,
    pub(super) size: UVec2,
    /// `None` for the host's own images, which are covered by the contract of [`ImageView::new`].
    metadata: Option<ImageMetadata>,
}

/// The properties of an [`Image`] against which its views are validated.
#[derive(Clone, Copy, Debug)]
struct ImageMetadata {
    /// Unique across all devices, unlike a Vulkan handle, which is reused.
    id: u64,
    format: vk::Format,
    usage: vk::ImageUsageFlags,
    multisampled: bool,
}

impl ImageView {
    /// Wraps a view of one of the host's images.
    ///
    /// # Safety
    /// `view` covers one aspect of a single-sampled 2D image of this size. While commands that use it run, it is alive,
    /// is in `layout`, and has the format and usage that the receiving call requires.
    pub unsafe fn new(view: vk::ImageView, layout: vk::ImageLayout, size: UVec2) -> Self {
        Self { view, layout, size, metadata: None }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// True for any `usage` if the image is the host's.
    pub(super) fn has_usage(&self, usage: vk::ImageUsageFlags) -> bool {
        self.metadata.is_none_or(|metadata| metadata.usage.contains(usage))
    }
}

/// An image in GPU memory. It may be dropped while frames that use it are in flight.
pub struct Image {
    owned: OwnedResource,
    size: UVec2,
    metadata: ImageMetadata,
}

impl Drop for Image {
    fn drop(&mut self) {
        self.gpu().0.live_images.lock().remove(&self.metadata.id);
    }
}

impl Image {
    /// The whole image, in the `GENERAL` layout. A call that is given it fails if the image has been dropped since, or
    /// has another format or usage than the call requires.
    pub fn view(&self) -> ImageView {
        ImageView {
            view: self.owned.resource.view,
            layout: vk::ImageLayout::GENERAL,
            size: self.size,
            metadata: Some(self.metadata),
        }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The Vulkan handle.
    pub fn handle(&self) -> vk::Image {
        self.owned.resource.image
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.owned.gpu
    }

    pub(super) fn aspect(&self) -> vk::ImageAspectFlags {
        get_aspect(self.metadata.format)
    }

    /// The size of the tightly packed texels. `None` if the image cannot be copied texel by texel.
    pub(super) fn compute_byte_size(&self) -> Option<u64> {
        let texel_size = get_texel_size(self.metadata.format).filter(|_| !self.metadata.multisampled)?;
        Some(texel_size * self.size.as_u64vec2().element_product())
    }

    pub(super) fn make_copy_region(&self) -> vk::BufferImageCopy {
        make_copy_region(self.aspect(), to_extent(self.size))
    }
}

impl Gpu {
    /// Creates an image with undefined contents. Sampling and copying are always allowed; `usage` adds to those.
    pub fn image(
        &self,
        name: &'static str,
        size: UVec2,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
    ) -> Result<Image> {
        self.create_image(name, size, format, usage, false, None)
    }

    /// As [`Gpu::image`], with four samples per pixel, for an attachment of a multisampled draw.
    pub fn multisampled_image(
        &self,
        name: &'static str,
        size: UVec2,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
    ) -> Result<Image> {
        self.create_image(name, size, format, usage, true, None)
    }

    /// Creates a sampled image from `texels` in row-major order. Fails unless `T` has the size of a texel of `format`.
    pub fn image_from<T: bytemuck::Pod>(
        &self,
        name: &'static str,
        size: UVec2,
        format: vk::Format,
        texels: &[T],
    ) -> Result<Image> {
        if get_texel_size(format) != Some(size_of::<T>() as u64) {
            return Err(Error::Invalid(format!(
                "{name}: texels of {} bytes do not match the format {format:?}",
                size_of::<T>()
            )));
        }
        if texels.len() as u64 != size.as_u64vec2().element_product() {
            return Err(Error::Invalid(format!(
                "{name}: expected {} x {} texels, got {}",
                size.x,
                size.y,
                texels.len()
            )));
        }
        self.create_image(name, size, format, vk::ImageUsageFlags::empty(), false, Some(bytemuck::cast_slice(texels)))
    }

    /// Whether a view is the host's, or refers to an image of this device that has not been dropped.
    pub(super) fn is_image_alive(&self, image: ImageView) -> bool {
        image.metadata.is_none_or(|metadata| self.0.live_images.lock().contains(&metadata.id))
    }

    /// Fails if a view from [`Image::view`] does not meet the requirements of `role`. `name` starts the message.
    pub(crate) fn check_image(&self, name: &str, image: ImageView, role: ImageRole) -> Result<()> {
        let message = match image.metadata {
            _ if !self.is_image_alive(image) => "has been dropped, or was created on another Gpu".into(),
            Some(metadata) if !role.formats.contains(&metadata.format) => {
                format!("must have a format in {:?}, got {:?}", role.formats, metadata.format)
            }
            Some(metadata) if !metadata.usage.contains(role.usage) => {
                format!("must have the usage {:?}, got {:?}", role.usage, metadata.usage)
            }
            Some(metadata) if metadata.multisampled => "must have 1 sample per pixel, got 4".into(),
            _ => return Ok(()),
        };
        Err(Error::Invalid(format!("{name} {message}")))
    }

    fn create_image(
        &self,
        name: &'static str,
        size: UVec2,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
        multisampled: bool,
        texels: Option<&[u8]>,
    ) -> Result<Image> {
        use vk::ImageUsageFlags as Usage;
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let max_size = self.support().limits.max_image_dimension2_d;
        if size.min_element() == 0 || size.max_element() > max_size {
            let (width, height) = size.into();
            return Err(Error::Invalid(format!(
                "{name}: width and height must be from 1 to {max_size} pixels on this GPU, got {width} x {height}"
            )));
        }
        let aspect = get_aspect(format);
        let extent = to_extent(size);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(get_sample_count(multisampled))
            .usage(usage | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        self.check_format_support(name, &info)?;
        let resource = self.0.memory.lock().create_image(name, info, aspect)?;
        let metadata =
            ImageMetadata { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), format, usage: info.usage, multisampled };
        self.0.live_images.lock().insert(metadata.id);
        let image = Image { owned: OwnedResource { gpu: self.clone(), resource }, size, metadata };
        let staging = texels.map(|texels| self.create_staging_buffer(texels)).transpose()?;
        self.0.memory.lock().pending_inits.push(PendingInit::Image { image: image.handle(), aspect, extent, staging });
        Ok(image)
    }

    fn check_format_support(&self, name: &str, info: &vk::ImageCreateInfo) -> Result<()> {
        let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, samples, .. } = *info;
        let instance = &self.0.instance;
        let physical = self.support().physical;
        // SAFETY: `physical` belongs to `instance` by the contract of `Gpu::new`.
        let result = unsafe {
            instance.get_physical_device_image_format_properties(physical, format, image_type, tiling, usage, flags)
        };
        match result {
            Ok(properties) if properties.sample_counts.contains(samples) => Ok(()),
            Ok(_) | Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) => Err(Error::Unsupported(format!(
                "{format:?} images with {} samples per pixel and the usage {usage:?}, which {name} requires",
                samples.as_raw()
            ))),
            Err(other) => Err(other.into()),
        }
    }
}

//! Vulkan parameters for 2D images with one mip level and one array layer.

use ash::vk;
use glam::UVec2;

pub(super) fn get_aspect(format: vk::Format) -> vk::ImageAspectFlags {
    let is_depth = matches!(format, vk::Format::D32_SFLOAT | vk::Format::D16_UNORM);
    if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
}

pub(super) fn get_sample_count(multisampled: bool) -> vk::SampleCountFlags {
    if multisampled { vk::SampleCountFlags::TYPE_4 } else { vk::SampleCountFlags::TYPE_1 }
}

pub(super) fn to_extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

pub(super) fn make_subresource_range(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1)
}

pub(super) fn make_copy_region(aspect: vk::ImageAspectFlags, extent: vk::Extent2D) -> vk::BufferImageCopy {
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(1);
    vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent.into())
}

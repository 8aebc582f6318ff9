//! The engine's own images and buffers.

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;

use super::Result;
use super::engine::Engine;

pub struct Image<'a> {
    pub handle: vk::Image,
    pub view: vk::ImageView,
    pub range: vk::ImageSubresourceRange,
    memory: Allocation,
    engine: &'a Engine,
}

/// A buffer that the CPU can read and write.
pub struct Buffer<'a> {
    pub handle: vk::Buffer,
    pub memory: Allocation,
    engine: &'a Engine,
}

impl<'a> Image<'a> {
    pub fn new(engine: &'a Engine, size: UVec2, format: vk::Format, usage: vk::ImageUsageFlags) -> Result<Self> {
        let is_depth = usage.contains(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
        let aspect_mask = if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let range = vk::ImageSubresourceRange { aspect_mask, level_count: 1, layer_count: 1, ..Default::default() };
        let info = vk::ImageCreateInfo {
            image_type: vk::ImageType::TYPE_2D,
            format,
            extent: vk::Extent3D { width: size.x, height: size.y, depth: 1 },
            mip_levels: 1,
            array_layers: 1,
            samples: vk::SampleCountFlags::TYPE_1,
            usage,
            ..Default::default()
        };
        let device = &engine.device;
        // SAFETY: the image is new, its allocation meets its requirements, and the view matches it.
        unsafe {
            let handle = device.create_image(&info, None)?;
            let memory = engine.allocate(device.get_image_memory_requirements(handle), MemoryLocation::GpuOnly)?;
            device.bind_image_memory(handle, memory.memory(), memory.offset())?;
            let info = vk::ImageViewCreateInfo::default().view_type(vk::ImageViewType::TYPE_2D).format(format);
            let view = device.create_image_view(&info.image(handle).subresource_range(range), None)?;
            Ok(Self { handle, view, range, memory, engine })
        }
    }
}

impl<'a> Buffer<'a> {
    pub fn new(
        engine: &'a Engine,
        bytes: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        let device = &engine.device;
        let info = vk::BufferCreateInfo::default().size(bytes.max(1) as u64).usage(usage);
        // SAFETY: the buffer is new, and its allocation meets its requirements.
        unsafe {
            let handle = device.create_buffer(&info, None)?;
            let memory = engine.allocate(device.get_buffer_memory_requirements(handle), location)?;
            device.bind_buffer_memory(handle, memory.memory(), memory.offset())?;
            Ok(Self { handle, memory, engine })
        }
    }
}

impl Drop for Image<'_> {
    fn drop(&mut self) {
        // SAFETY: `run` waits for the device before it drops the renderer.
        unsafe {
            self.engine.device.destroy_image_view(self.view, None);
            self.engine.device.destroy_image(self.handle, None);
        }
        self.engine.allocator().lock().unwrap().free(std::mem::take(&mut self.memory)).unwrap();
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: `run` waits for the device before it drops the renderer.
        unsafe { self.engine.device.destroy_buffer(self.handle, None) };
        self.engine.allocator().lock().unwrap().free(std::mem::take(&mut self.memory)).unwrap();
    }
}

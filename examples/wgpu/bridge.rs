//! Shares one Vulkan device between wgpu and cowlick.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use cowlick::ash::vk;
use cowlick::glam::UVec2;
use cowlick::gpu::{Gpu, HostDevice, ImageView, Recorder, Support};
use cowlick::gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use wgpu::hal::api::Vulkan;

pub const FRAMES_IN_FLIGHT: usize = 2;
/// The queue family that wgpu itself would select.
const QUEUE_FAMILY: u32 = 0;

/// Replaces `adapter.request_device`. Every object created from the `Gpu` must drop before wgpu's device does.
pub fn request_device(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor,
) -> Result<(wgpu::Device, wgpu::Queue, Gpu)> {
    // SAFETY: the raw adapter is only queried, and is not destroyed.
    let hal = unsafe { adapter.as_hal::<Vulkan>() }.context("this adapter is not on wgpu's Vulkan back end")?;
    let instance = hal.shared_instance().raw_instance();
    let physical = hal.raw_physical_device();
    // SAFETY: `physical` belongs to wgpu's instance, which has Vulkan 1.3 where the loader does.
    let support = unsafe { Support::query(instance, physical)? };

    // wgpu's extensions and features, and then cowlick's.
    let mut extensions = hal.required_device_extensions(descriptor.required_features);
    let mut wgpu_features = hal.physical_device_features(&extensions, descriptor.required_features);
    extensions.extend(support.extensions());
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(QUEUE_FAMILY).queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
    let mut features = support.features();
    // SAFETY: wgpu builds the chain with `push_next`, and both lists name only what the device has.
    let device =
        unsafe { instance.create_device(physical, &features.add_to(wgpu_features.add_to_device_create(info)), None)? };

    // wgpu does not expose its allocator, so cowlick gets its own.
    let allocator = Allocator::new(&AllocatorCreateDesc {
        instance: instance.clone(),
        device: device.clone(),
        physical_device: physical,
        debug_settings: Default::default(),
        buffer_device_address: true,
        allocation_sizes: Default::default(),
    })?;
    let wgpu::DeviceDescriptor { required_features, required_limits, memory_hints, .. } = descriptor;
    // SAFETY: the device has the extensions, features and queue that both libraries are given. wgpu destroys it.
    unsafe {
        let hal_device = hal.device_from_raw(
            device.clone(),
            None,
            &extensions,
            *required_features,
            required_limits,
            memory_hints,
            QUEUE_FAMILY,
            0,
        )?;
        let (wgpu_device, queue) = adapter.create_device_from_hal(hal_device, descriptor)?;
        let gpu = Gpu::new(HostDevice {
            instance,
            device: &device,
            support,
            allocator: Arc::new(Mutex::new(allocator)),
            pipeline_cache: vk::PipelineCache::null(),
            frames_in_flight: FRAMES_IN_FLIGHT,
            queue_families: &[QUEUE_FAMILY],
            debug_labels: false,
        })?;
        Ok((wgpu_device, queue, gpu))
    }
}

/// Transitions a texture to the layout that cowlick requires: sampled for a depth texture, storage for any other.
///
/// # Safety
/// wgpu has drawn into the texture, and does not use it again until cowlick's commands have been submitted.
pub unsafe fn share_texture(encoder: &mut wgpu::CommandEncoder, view: &wgpu::TextureView) -> Result<ImageView> {
    let texture = view.texture();
    let (state, layout) = match texture.format().has_depth_aspect() {
        true => (wgpu::TextureUses::RESOURCE, vk::ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL),
        false => (wgpu::TextureUses::STORAGE_READ_WRITE, vk::ImageLayout::GENERAL),
    };
    encoder
        .transition_resources([].into_iter(), [wgpu::TextureTransition { texture, selector: None, state }].into_iter());
    // SAFETY: the raw view is not destroyed.
    let raw = unsafe { view.as_hal::<Vulkan>().context("this texture is not on wgpu's Vulkan back end")?.raw_handle() };
    // SAFETY: the transition above gives it this layout, and the caller keeps wgpu from using it meanwhile.
    Ok(unsafe { ImageView::new(raw, layout, UVec2::new(texture.width(), texture.height())) })
}

/// Records cowlick's passes. They get an encoder of their own, since wgpu does not mix raw commands with its own.
///
/// # Safety
/// The command buffer is submitted once, in this frame, even if the passes give an error.
pub unsafe fn record(
    device: &wgpu::Device,
    gpu: &Gpu,
    passes: impl FnOnce(&mut Recorder) -> cowlick::Result<()>,
) -> Result<(wgpu::CommandBuffer, cowlick::Result<()>)> {
    let mut encoder = device.create_command_encoder(&Default::default());
    // SAFETY: the raw command buffer is recording outside a render pass, and the caller submits it once.
    let recorded =
        unsafe { encoder.as_hal_mut::<Vulkan, _, _>(|raw| Some(passes(&mut gpu.record(raw?.raw_handle())))) };
    let recorded = recorded.context("wgpu could not open a command buffer")?;
    Ok((encoder.finish(), recorded))
}

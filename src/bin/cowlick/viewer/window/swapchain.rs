//! The Vulkan surface and swapchain.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};
use cowlick::Error;
use cowlick::gpu::{Adapter, Attachment, Gpu, Headless, ImageView, Pass, Recorder, Vulkan};
use glam::UVec2;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::Window;

use crate::viewer::gpu_timings::WINDOW_PASS;

/// In order of preference. They are UNORM because the UI and the scene images are already sRGB-encoded.
const SURFACE_FORMATS: [vk::Format; 3] =
    [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM, vk::Format::A2B10G10R10_UNORM_PACK32];
/// Finite, because a compositor may hold every image of an occluded window.
const ACQUIRE_TIMEOUT_NS: u64 = 100_000_000;
const COLOUR_SUBRESOURCE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

pub struct Surface {
    loader: khr::surface::Instance,
    handle: vk::SurfaceKHR,
    vulkan: Arc<Vulkan>,
}

impl Surface {
    /// # Safety
    /// `window` outlives the surface, and `vulkan` has the instance extensions that its display requires.
    pub unsafe fn new(vulkan: Arc<Vulkan>, window: &Window) -> Result<Self> {
        let display = window.display_handle()?.as_raw();
        let window = window.window_handle()?.as_raw();
        // SAFETY: both handles come from a live window, and the caller guarantees its lifetime and the extensions.
        let handle = unsafe { ash_window::create_surface(vulkan.entry(), vulkan.instance(), display, window, None) };
        let loader = khr::surface::Instance::new(vulkan.entry(), vulkan.instance());
        Ok(Self { loader, handle: handle.context("cannot create a Vulkan surface for the window")?, vulkan })
    }

    /// The GPU that `selector` names, or else the most capable one that can present to this surface.
    pub fn choose_adapter(&self, selector: Option<&str>) -> Result<Adapter> {
        let can_present = |adapter: &Adapter| {
            // SAFETY: `adapter` was enumerated from this instance.
            let families =
                unsafe { self.vulkan.instance().get_physical_device_queue_family_properties(adapter.physical) };
            let graphics = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS));
            graphics.is_some_and(|family| self.supports_present(adapter.physical, family as u32))
        };
        let candidates = if selector.is_none() { self.vulkan.adapters()? } else { Vec::new() };
        let best = candidates.into_iter().find(|adapter| adapter.support.is_ok() && can_present(adapter));
        Ok(best.map_or_else(|| self.vulkan.choose(selector), Ok)?)
    }

    fn supports_present(&self, physical_device: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: both callers pass a device of this surface's instance, and one of that device's queue families.
        unsafe {
            self.loader.get_physical_device_surface_support(physical_device, queue_family, self.handle) == Ok(true)
        }
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: `vulkan` keeps the instance alive, and a `Swapchain` destroys its handle before its `surface` drops.
        unsafe { self.loader.destroy_surface(self.handle, None) };
    }
}

pub struct Swapchain {
    gpu: Gpu,
    loader: khr::swapchain::Device,
    physical_device: vk::PhysicalDevice,
    queue: vk::Queue,
    format: vk::SurfaceFormatKHR,
    handle: vk::SwapchainKHR,
    image_size: UVec2,
    /// The window's size when `handle` was created. `None` if the swapchain must be recreated.
    window_size: Option<UVec2>,
    images: Vec<ImageResources>,
    /// One more than the frames in flight, because an image is acquired before the frame waits on its fence.
    acquire_semaphores: Vec<vk::Semaphore>,
    surface: Surface,
}

#[derive(Clone, Copy, Default)]
struct ImageResources {
    image: vk::Image,
    view: vk::ImageView,
    /// Signalled when rendering to the image has finished.
    present_semaphore: vk::Semaphore,
}

/// An image that is acquired and not yet presented.
pub struct SwapchainImage {
    pub size: UVec2,
    pub format: vk::Format,
    index: u32,
    resources: ImageResources,
    acquire_semaphore: vk::Semaphore,
}

impl Swapchain {
    /// `device` must be of the same Vulkan instance as `surface`, and have `VK_KHR_swapchain` enabled.
    pub fn new(surface: Surface, device: &Headless) -> Result<Self> {
        let gpu = device.gpu().clone();
        let physical_device = device.physical();
        let (queue, queue_family) = device.queue();
        ensure!(
            surface.supports_present(physical_device, queue_family),
            "{} cannot present to this display; select another GPU with --device",
            device.name()
        );
        // SAFETY: the surface is alive, and the device supports it, as checked above.
        let supported = unsafe { surface.loader.get_physical_device_surface_formats(physical_device, surface.handle)? };
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let mut candidates = SURFACE_FORMATS.into_iter().map(|format| vk::SurfaceFormatKHR { format, color_space });
        let format = candidates
            .find(|format| supported.contains(format))
            .with_context(|| format!("the display supports none of the surface formats {SURFACE_FORMATS:?}"))?;
        let loader = khr::swapchain::Device::new(surface.vulkan.instance(), gpu.device());
        let mut swapchain = Self {
            gpu,
            loader,
            physical_device,
            queue,
            format,
            handle: vk::SwapchainKHR::null(),
            image_size: UVec2::ZERO,
            window_size: None,
            images: Vec::new(),
            acquire_semaphores: Vec::new(),
            surface,
        };
        for _ in 0..=swapchain.gpu.frames_in_flight() {
            swapchain.acquire_semaphores.push(swapchain.create_semaphore()?);
        }
        Ok(swapchain)
    }

    /// Returns `None` if the surface has no area, the swapchain is out of date, or the wait times out.
    pub fn acquire_image(&mut self, window_size: UVec2) -> Result<Option<SwapchainImage>, Error> {
        if self.window_size != Some(window_size) && !self.recreate(window_size)? {
            return Ok(None);
        }
        let acquire_semaphore = self.acquire_semaphores[self.gpu.frame() as usize % self.acquire_semaphores.len()];
        // SAFETY: `handle` is the current swapchain. The last frame that waited on the semaphore has finished,
        // because there is one more semaphore than there are frames in flight.
        match unsafe {
            self.loader.acquire_next_image(self.handle, ACQUIRE_TIMEOUT_NS, acquire_semaphore, vk::Fence::null())
        } {
            Ok((index, _)) => {
                return Ok(Some(SwapchainImage {
                    size: self.image_size,
                    format: self.format.format,
                    index,
                    resources: self.images[index as usize],
                    acquire_semaphore,
                }));
            }
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.window_size = None,
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(None)
    }

    /// Call after [`SwapchainImage::submit_frame`].
    pub fn present(&mut self, image: SwapchainImage) -> Result<(), Error> {
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(std::slice::from_ref(&image.resources.present_semaphore))
            .swapchains(std::slice::from_ref(&self.handle))
            .image_indices(std::slice::from_ref(&image.index));
        // SAFETY: `image` was acquired from this swapchain, and its submitted frame signals the semaphore and
        // leaves it in `PRESENT_SRC_KHR`. Only this thread uses the queue.
        match unsafe { self.loader.queue_present(self.queue, &info) } {
            Ok(false) => {}
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.window_size = None,
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// Returns false if the surface has no area.
    fn recreate(&mut self, window_size: UVec2) -> Result<bool, Error> {
        let Surface { loader, handle: surface, .. } = &self.surface;
        // SAFETY: the surface is alive, and `new` checked that the device supports it.
        let capabilities = unsafe { loader.get_physical_device_surface_capabilities(self.physical_device, *surface)? };
        let to_uvec2 = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
        let size =
            window_size.max(to_uvec2(capabilities.min_image_extent)).min(to_uvec2(capabilities.max_image_extent));
        if size.min_element() == 0 {
            return Ok(false);
        }
        let max_image_count = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        let lowest_alpha_mode = 1 << capabilities.supported_composite_alpha.as_raw().trailing_zeros();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(*surface)
            .min_image_count(capabilities.min_image_count.max(3).min(max_image_count))
            .image_format(self.format.format)
            .image_color_space(self.format.color_space)
            .image_extent(vk::Extent2D { width: size.x, height: size.y })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(capabilities.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(lowest_alpha_mode))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(self.handle);
        // SAFETY: `info` is within the surface's capabilities, and `old_swapchain` is null or its current swapchain.
        let handle = unsafe { self.loader.create_swapchain(&info, None)? };
        self.destroy_swapchain();
        self.handle = handle;
        self.image_size = size;
        self.window_size = Some(window_size);
        // SAFETY: `handle` was created above, on this device.
        let images = unsafe { self.loader.get_swapchain_images(handle)? };
        for (index, image) in images.into_iter().enumerate() {
            let present_semaphore = self.create_semaphore()?;
            self.images.push(ImageResources { image, present_semaphore, ..ImageResources::default() });
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(self.format.format)
                .subresource_range(COLOUR_SUBRESOURCE);
            // SAFETY: `image` is a 2D colour image of this device, with this format, one mip level and one layer.
            self.images[index].view = unsafe { self.gpu.device().create_image_view(&info, None)? };
        }
        Ok(true)
    }

    fn create_semaphore(&self) -> Result<vk::Semaphore, vk::Result> {
        // SAFETY: the device outlives the swapchain, and the default create info is valid.
        unsafe { self.gpu.device().create_semaphore(&vk::SemaphoreCreateInfo::default(), None) }
    }

    /// Destroys `handle` and `images`. The caller must replace `handle` or drop `self`.
    fn destroy_swapchain(&mut self) {
        let device = self.gpu.device();
        // SAFETY: the only queue that uses these objects is idle after the wait. Each handle is null or valid, and
        // is not used again.
        unsafe {
            // The result is ignored, because a lost device is idle too.
            let _ = device.queue_wait_idle(self.queue);
            for resources in self.images.drain(..) {
                device.destroy_image_view(resources.view, None);
                device.destroy_semaphore(resources.present_semaphore, None);
            }
            self.loader.destroy_swapchain(self.handle, None);
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.destroy_swapchain();
        for semaphore in &self.acquire_semaphores {
            // SAFETY: `destroy_swapchain` has waited for every submission that uses the semaphore.
            unsafe { self.gpu.device().destroy_semaphore(*semaphore, None) };
        }
    }
}

impl SwapchainImage {
    /// Submits the one frame that renders this image. `record` must call [`SwapchainImage::record_render_pass`] once.
    pub fn submit_frame(&self, device: &mut Headless, record: impl FnOnce(&mut Recorder) -> Result<()>) -> Result<()> {
        let make_info = |semaphore, stage| [vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage)];
        let wait = make_info(self.acquire_semaphore, vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT);
        let signal = make_info(self.resources.present_semaphore, vk::PipelineStageFlags2::ALL_COMMANDS);
        // SAFETY: both semaphores are this device's. The acquire signals the first, and the second is unsignalled,
        // because this image's last present waited on it.
        unsafe { device.submit_between(&wait, &signal, record) }
    }

    /// Clears the image, calls `draw`, and transitions the image to `PRESENT_SRC_KHR`.
    pub fn record_render_pass(
        &self,
        recorder: &mut Recorder,
        draw: impl FnOnce(&Pass) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let device = recorder.gpu().device();
        let commands = recorder.commands();
        let transition_layout = |old_layout, new_layout| {
            let barrier = [vk::ImageMemoryBarrier2::default()
                .src_stage_mask(vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT)
                .src_access_mask(vk::AccessFlags2::COLOR_ATTACHMENT_WRITE)
                .dst_stage_mask(vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT)
                .dst_access_mask(vk::AccessFlags2::COLOR_ATTACHMENT_READ | vk::AccessFlags2::COLOR_ATTACHMENT_WRITE)
                .old_layout(old_layout)
                .new_layout(new_layout)
                .image(self.resources.image)
                .subresource_range(COLOUR_SUBRESOURCE)];
            let dependency = vk::DependencyInfo::default().image_memory_barriers(&barrier);
            // SAFETY: `commands` is recording outside a render pass, and the image is acquired.
            unsafe { device.cmd_pipeline_barrier2(commands, &dependency) };
        };
        let layout = vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL;
        // SAFETY: the view is of a single-sampled 2D colour attachment of `size`. It is in `layout` during the render
        // pass, and is destroyed only once the queue is idle.
        let image = unsafe { ImageView::new(self.resources.view, layout, self.size) };
        let clear = Some(vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] } });
        recorder.pass(WINDOW_PASS, |pass| {
            transition_layout(vk::ImageLayout::UNDEFINED, layout);
            let result = pass.render(self.size, Some(Attachment { image, clear }), None, || draw(pass));
            transition_layout(layout, vk::ImageLayout::PRESENT_SRC_KHR);
            result
        })
    }
}

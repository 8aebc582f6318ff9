//! The engine's own instance, device, queue, allocator and frames in flight.

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use ash::{ext, vk};
use cowlick::gpu::Support;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};

use super::{Result, hair};

/// The number of messages that the validation layer has printed.
pub static VALIDATION_MESSAGE_COUNT: AtomicUsize = AtomicUsize::new(0);

pub struct Engine {
    pub instance: ash::Instance,
    pub device: ash::Device,
    pub support: Support,
    pub queue_family: u32,
    entry: ash::Entry,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    allocator: Option<Arc<Mutex<Allocator>>>,
    pool: vk::CommandPool,
    frames: Vec<(vk::CommandBuffer, vk::Fence)>,
}

impl Engine {
    pub const FRAMES_IN_FLIGHT: usize = 2;

    pub fn new(validate: bool) -> Result<Self> {
        // SAFETY: the system's Vulkan loader is trusted, and `entry` outlives the instance.
        let entry = unsafe { ash::Entry::load()? };
        let (instance, messenger) = create_instance(&entry, validate)?;
        let is_discrete = |physical: &vk::PhysicalDevice| {
            // SAFETY: `physical` was enumerated from this instance.
            let properties = unsafe { instance.get_physical_device_properties(*physical) };
            properties.device_type == vk::PhysicalDeviceType::DISCRETE_GPU
        };
        // SAFETY: the instance is alive.
        let devices = unsafe { instance.enumerate_physical_devices()? };
        let physical = devices.into_iter().min_by_key(|physical| !is_discrete(physical)).ok_or("there is no GPU")?;
        // SAFETY: `physical` was enumerated from this instance.
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let required_flags = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family =
            families.iter().position(|family| family.queue_flags.contains(required_flags)).ok_or("no graphics queue")?
                as u32;

        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let mut engine_features =
            vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true).synchronization2(true);
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut engine_features);
        // An engine with a window would name the swapchain's extension here.
        let (device, support) = hair::create_device(&instance, physical, info, &[])?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes: Default::default(),
        })?;

        let flags = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER;
        let info = vk::CommandPoolCreateInfo::default().flags(flags).queue_family_index(family);
        // SAFETY: the device has a queue of this family.
        let pool = unsafe { device.create_command_pool(&info, None)? };
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(pool)
            .command_buffer_count(Self::FRAMES_IN_FLIGHT as u32);
        let signalled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        // SAFETY: the device is alive, and `drop` destroys the fence.
        let add_fence = |commands| Ok((commands, unsafe { device.create_fence(&signalled, None)? }));
        // SAFETY: the pool is this device's, and no other thread has it.
        let command_buffers = unsafe { device.allocate_command_buffers(&info)? };
        let frames = command_buffers.into_iter().map(add_fence).collect::<Result<_>>()?;
        let allocator = Some(Arc::new(Mutex::new(allocator)));
        Ok(Self { instance, device, support, queue_family: family, entry, messenger, allocator, pool, frames })
    }

    pub fn allocator(&self) -> Arc<Mutex<Allocator>> {
        self.allocator.clone().expect("the allocator is taken only when the engine drops")
    }

    pub fn allocate(&self, requirements: vk::MemoryRequirements, location: MemoryLocation) -> Result<Allocation> {
        // Only buffers are ever mapped here.
        let linear = location != MemoryLocation::GpuOnly;
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc { name: "engine", requirements, location, linear, allocation_scheme };
        Ok(self.allocator().lock().unwrap().allocate(&desc)?)
    }

    /// Waits until this frame's command buffer is free, and then records and submits it.
    pub fn run_frame(&self, frame_index: usize, record: impl FnOnce(vk::CommandBuffer) -> Result) -> Result {
        let device = &self.device;
        let (commands, fence) = self.frames[frame_index % Self::FRAMES_IN_FLIGHT];
        // SAFETY: after the wait for its fence the command buffer is idle, and only this thread uses the queue.
        unsafe {
            device.wait_for_fences(&[fence], true, u64::MAX)?;
            device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
            // Commands that were recorded before an error may hold the hair's uploads, so they are submitted too.
            let recorded = record(commands);
            device.end_command_buffer(commands)?;
            device.reset_fences(&[fence])?;
            let queue = device.get_device_queue(self.queue_family, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], fence)?;
            recorded
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.allocator = None;
        // SAFETY: the device is idle, and everything that borrows it has been dropped.
        unsafe {
            self.frames.iter().for_each(|(_, fence)| self.device.destroy_fence(*fence, None));
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            if let Some(messenger) = self.messenger {
                ext::debug_utils::Instance::new(&self.entry, &self.instance)
                    .destroy_debug_utils_messenger(messenger, None);
            }
            self.instance.destroy_instance(None);
        }
    }
}

fn create_instance(entry: &ash::Entry, validate: bool) -> Result<(ash::Instance, Option<vk::DebugUtilsMessengerEXT>)> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    if !validate {
        // SAFETY: every pointer in `info` outlives the call.
        let instance = unsafe { entry.create_instance(&info, None)? };
        return Ok((instance, None));
    }
    let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
    let extensions = [ext::debug_utils::NAME.as_ptr()];
    let mut validation_features = vk::ValidationFeaturesEXT::default()
        .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
    let info =
        info.enabled_layer_names(&layers).enabled_extension_names(&extensions).push_next(&mut validation_features);
    // SAFETY: every pointer in `info` outlives the call.
    let instance = unsafe { entry.create_instance(&info, None)? };
    let messenger_info = vk::DebugUtilsMessengerCreateInfoEXT {
        message_severity: vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
        message_type: vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION,
        pfn_user_callback: Some(print_message),
        ..Default::default()
    };
    // SAFETY: the instance has `VK_EXT_debug_utils`, and the callback uses no user data.
    let messenger = unsafe {
        ext::debug_utils::Instance::new(entry, &instance).create_debug_utils_messenger(&messenger_info, None)?
    };
    Ok((instance, Some(messenger)))
}

unsafe extern "system" fn print_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the loader passes callback data that is valid for the duration of the call.
    let message = unsafe { (*data).message_as_c_str() };
    eprintln!("{}", message.unwrap_or_default().to_string_lossy());
    VALIDATION_MESSAGE_COUNT.fetch_add(1, Ordering::Relaxed);
    vk::FALSE
}

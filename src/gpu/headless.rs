//! A device and queue that cowlick owns, for programs that have no renderer. Only this file submits or waits.

use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::{Adapter, Gpu, HostDevice, Recorder, Vulkan};
use crate::{Error, Result};

const FRAMES_IN_FLIGHT: usize = 3;

/// Owns a device and submits frames to it. Drop every object created from its [`Gpu`] first, or the device is leaked.
pub struct Headless {
    gpu: Gpu,
    allocator: Arc<Mutex<Allocator>>,
    queue: Queue,
    physical: vk::PhysicalDevice,
    name: String,
}

/// The device with its command buffers. `Headless` declares it after the device's borrowers, so it drops last.
struct Queue {
    device: ash::Device,
    handle: vk::Queue,
    family: u32,
    pool: vk::CommandPool,
    frames: Vec<(vk::CommandBuffer, vk::Fence)>,
    vulkan: Arc<Vulkan>,
    /// Whether a `Gpu` or allocator handle outlives the `Headless`, in which case the device is leaked.
    is_still_borrowed: bool,
}

impl Headless {
    /// Opens the first usable adapter. With `validate`, any validation message fails the frame that caused it.
    pub fn new(validate: bool) -> Result<Self> {
        let vulkan = Vulkan::new(&[], validate)?;
        let adapter = vulkan.choose(None)?;
        Self::open(Arc::new(vulkan), adapter, &[])
    }

    /// Opens one of `vulkan`'s adapters, with further device extensions such as the swapchain's.
    pub fn open(vulkan: Arc<Vulkan>, adapter: Adapter, extensions: &[&CStr]) -> Result<Self> {
        let instance = vulkan.instance();
        let physical = adapter.physical;
        let support = adapter.support?;
        // SAFETY: the adapter was enumerated from this instance.
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let required_flags = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(required_flags));
        let family = family.ok_or_else(|| Error::Unsupported("a graphics queue".into()))? as u32;

        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let extensions: Vec<_> = support.extensions().iter().chain(extensions).map(|name| name.as_ptr()).collect();
        let mut features = support.features();
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        // SAFETY: `info` has no chain yet, and `support` lists only extensions and features that the device has.
        let device = unsafe { instance.create_device(physical, &features.add_to(info), None)? };
        let queue = Queue::new(vulkan.clone(), device, family)?;

        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: queue.device.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes: AllocationSizes::new(64 << 20, 16 << 20),
        });
        let allocator = Arc::new(Mutex::new(allocator.map_err(|error| Error::Invalid(error.to_string()))?));
        let host = HostDevice {
            instance,
            device: &queue.device,
            support,
            allocator: allocator.clone(),
            pipeline_cache: vk::PipelineCache::null(),
            frames_in_flight: FRAMES_IN_FLIGHT,
            queue_families: &[family],
            debug_labels: vulkan.debug_labels,
        };
        // SAFETY: the device was created as `support` requires, and `drop` waits for it and leaks it if it is still
        // borrowed.
        let gpu = unsafe { Gpu::new(host)? };
        Ok(Self { gpu, allocator, queue, physical, name: adapter.name })
    }

    /// The handle to pass to the library.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The physical device.
    pub fn physical(&self) -> vk::PhysicalDevice {
        self.physical
    }

    /// The queue and its family.
    pub fn queue(&self) -> (vk::Queue, u32) {
        (self.queue.handle, self.queue.family)
    }

    /// The allocator, to share with other libraries.
    pub fn allocator(&self) -> &Arc<Mutex<Allocator>> {
        &self.allocator
    }

    /// Records and submits one frame, and waits for it.
    pub fn run<R, E: From<Error>>(&mut self, record: impl FnOnce(&mut Recorder) -> Result<R, E>) -> Result<R, E> {
        let result = self.submit(record)?;
        self.wait()?;
        Ok(result)
    }

    /// Records and submits one frame. It waits only for the frame that is [`Gpu::frames_in_flight`] older.
    pub fn submit<R, E: From<Error>>(&mut self, record: impl FnOnce(&mut Recorder) -> Result<R, E>) -> Result<R, E> {
        // SAFETY: there are no semaphores.
        unsafe { self.submit_between(&[], &[], record) }
    }

    /// As [`Headless::submit`], with binary semaphores to wait for and to signal.
    ///
    /// # Safety
    /// The semaphores are this device's, and in the state that `vkQueueSubmit2` requires.
    pub unsafe fn submit_between<R, E: From<Error>>(
        &mut self,
        wait: &[vk::SemaphoreSubmitInfo],
        signal: &[vk::SemaphoreSubmitInfo],
        record: impl FnOnce(&mut Recorder) -> Result<R, E>,
    ) -> Result<R, E> {
        let (commands, fence) = self.queue.frames[self.gpu.frame() as usize % FRAMES_IN_FLIGHT];
        let device = &self.queue.device;
        let begin_info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the fence is of the frame `FRAMES_IN_FLIGHT` earlier, so after the wait its command buffer is idle.
        unsafe {
            device.wait_for_fences(&[fence], true, u64::MAX).map_err(Error::from)?;
            device.begin_command_buffer(commands, &begin_info).map_err(Error::from)?;
            self.gpu.begin_frame();
        }
        // A frame whose recording fails is still submitted: it may hold the uploads of resources that outlive it.
        // SAFETY: the command buffer was begun above, and is submitted once below.
        let result = record(&mut unsafe { self.gpu.record(commands) });
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let submit_info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait)
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(signal);
        // SAFETY: the recorder has been dropped, the fence is idle, and the caller guarantees the semaphores.
        unsafe {
            device.end_command_buffer(commands).map_err(Error::from)?;
            device.reset_fences(&[fence]).map_err(Error::from)?;
            device.queue_submit2(self.queue.handle, &[submit_info], fence).map_err(Error::from)?;
        }
        self.queue.vulkan.check_validation()?;
        result
    }

    /// Waits for every submitted frame.
    pub fn wait(&mut self) -> Result<()> {
        // SAFETY: `&mut self` gives exclusive access to the queue.
        unsafe { self.queue.device.queue_wait_idle(self.queue.handle)? };
        self.queue.vulkan.check_validation()
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        // A lost device is idle too.
        // SAFETY: `&mut self` gives exclusive access to the device's only queue.
        let _ = unsafe { self.queue.device.device_wait_idle() };
        // This value and its `Gpu` each hold the allocator once.
        self.queue.is_still_borrowed = Arc::strong_count(&self.gpu.0) > 1 || Arc::strong_count(&self.allocator) > 2;
    }
}

impl Queue {
    fn new(vulkan: Arc<Vulkan>, device: ash::Device, family: u32) -> Result<Self> {
        // SAFETY: the device was created with one queue of this family.
        let handle = unsafe { device.get_device_queue(family, 0) };
        let pool = vk::CommandPool::null();
        let mut queue = Self { device, handle, family, pool, frames: Vec::new(), vulkan, is_still_borrowed: false };
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(family);
        // SAFETY: `family` is the family of the device's queue.
        queue.pool = unsafe { queue.device.create_command_pool(&info, None)? };
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(queue.pool)
            .command_buffer_count(FRAMES_IN_FLIGHT as u32);
        // SAFETY: the pool is this device's, and no other thread has it.
        for commands in unsafe { queue.device.allocate_command_buffers(&info)? } {
            let signalled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
            // SAFETY: the device is alive, and `drop` destroys the fence.
            queue.frames.push((commands, unsafe { queue.device.create_fence(&signalled, None)? }));
        }
        Ok(queue)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if self.is_still_borrowed {
            return std::mem::forget(self.vulkan.clone());
        }
        // SAFETY: the device is idle or was never used, and nothing else borrows it.
        unsafe {
            self.frames.iter().for_each(|(_, fence)| self.device.destroy_fence(*fence, None));
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
        }
    }
}

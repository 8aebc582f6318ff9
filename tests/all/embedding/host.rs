//! A host that blocks each frame on a semaphore for as long as it can, so that all its frames really are in flight.

use std::sync::{Arc, Mutex};

use cowlick::ash::{self, vk};
use cowlick::gpu::{Gpu, HostDevice, Support, Vulkan};
use cowlick::gpu_allocator::AllocationSizes;
use cowlick::gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::driver;

#[derive(Clone, Copy, Debug)]
pub struct HostConfig {
    pub frames_in_flight: usize,
    /// Submits the simulation separately, to a compute-only queue if the device has one.
    pub uses_async_compute: bool,
    pub mesh_shaders: bool,
    pub half_floats: bool,
    /// Only with one frame in flight: lavapipe waits for every frame when one frame's timestamps are read.
    pub timestamps: bool,
}

pub const DEFAULT_CONFIG: HostConfig = HostConfig {
    frames_in_flight: 1,
    uses_async_compute: false,
    mesh_shaders: true,
    half_floats: true,
    timestamps: false,
};

/// Dropping it fails the test if memory leaked.
pub struct Host {
    pub config: HostConfig,
    /// For simulation and for drawing, as are `pools` and each element of `commands`.
    pub families: [u32; 2],
    pools: [vk::CommandPool; 2],
    commands: Vec<[vk::CommandBuffer; 2]>,
    /// Timeline semaphores that hold the number of the last frame released to the GPU, simulated and drawn.
    timelines: [vk::Semaphore; 3],
    submitted_frame: u64,
    released_frame: u64,
    allocator: Option<Arc<Mutex<Allocator>>>,
    support: Support,
    intercepted_device: ash::Device,
    device: ash::Device,
    vulkan: Vulkan,
}

impl Host {
    pub fn new(config: HostConfig) -> Self {
        let vulkan = Vulkan::new(&[], true).unwrap();
        let instance = vulkan.instance();
        let adapter = vulkan.choose(None).unwrap();
        let mut support = adapter.support.unwrap();
        support.mesh_shaders &= config.mesh_shaders;
        support.half_floats &= config.half_floats;
        support.timestamps &= config.timestamps;

        // SAFETY: the adapter was enumerated from this instance.
        let family_properties = unsafe { instance.get_physical_device_queue_family_properties(adapter.physical) };
        let graphics_and_compute = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let find_family = |flags| {
            family_properties
                .iter()
                .position(|family| family.queue_flags & graphics_and_compute == flags)
                .map(|index| index as u32)
        };
        let graphics = find_family(graphics_and_compute).unwrap();
        let families =
            [find_family(vk::QueueFlags::COMPUTE).filter(|_| config.uses_async_compute).unwrap_or(graphics), graphics];
        let queues = families
            .map(|index| vk::DeviceQueueCreateInfo::default().queue_family_index(index).queue_priorities(&[1.0]));
        let extensions: Vec<_> = support.extensions().iter().map(|name| name.as_ptr()).collect();
        let mut host_features = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
        let mut features = support.features();
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues[usize::from(families[0] == graphics)..])
            .enabled_extension_names(&extensions)
            .push_next(&mut host_features);
        // SAFETY: `push_next` builds the chain, and `support` lists only what the device has.
        let device = unsafe { instance.create_device(adapter.physical, &features.add_to(info), None) }.unwrap();
        let intercepted_device = driver::intercept_device(instance, &device);
        let allocator = Allocator::new(&AllocatorCreateDesc {
            physical_device: adapter.physical,
            instance: instance.clone(),
            device: intercepted_device.clone(),
            allocation_sizes: AllocationSizes::new(4 << 20, 4 << 20),
            buffer_device_address: true,
            debug_settings: Default::default(),
        });

        let pool_info = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        // SAFETY: the device has a queue of each of `families`.
        let create_pool =
            |index| unsafe { device.create_command_pool(&pool_info.queue_family_index(index), None) }.unwrap();
        let pools = families.map(create_pool);
        let buffer_info = vk::CommandBufferAllocateInfo::default().command_buffer_count(1);
        // SAFETY: the pool is this device's, and no other thread has it.
        let allocate_buffer =
            |pool| unsafe { device.allocate_command_buffers(&buffer_info.command_pool(pool)) }.unwrap()[0];
        let commands = (0..config.frames_in_flight).map(|_| pools.map(allocate_buffer)).collect();
        let timelines = [(); 3].map(|()| {
            let mut type_info = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
            // SAFETY: `timelineSemaphore` is enabled.
            unsafe { device.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut type_info), None) }
                .unwrap()
        });
        let allocator = Some(Arc::new(Mutex::new(allocator.unwrap())));
        Self {
            config,
            families,
            pools,
            commands,
            timelines,
            submitted_frame: 0,
            released_frame: 0,
            allocator,
            support,
            intercepted_device,
            device,
            vulkan,
        }
    }

    pub fn describe_device(&self) -> HostDevice<'_> {
        HostDevice {
            instance: self.vulkan.instance(),
            device: &self.intercepted_device,
            support: self.support,
            allocator: self.allocator.clone().unwrap(),
            pipeline_cache: vk::PipelineCache::null(),
            frames_in_flight: self.config.frames_in_flight,
            queue_families: &self.families,
            debug_labels: true,
        }
    }

    pub fn create_gpu(&self) -> Gpu {
        // SAFETY: the description is accurate, and `drop` checks that no frame or allocation outlives the host.
        unsafe { Gpu::new(self.describe_device()) }.unwrap()
    }

    /// The bytes that the host's allocator has sub-allocated, and those that it has allocated from the driver.
    pub fn get_allocated_bytes(&self) -> [u64; 2] {
        let report = self.allocator.as_ref().unwrap().lock().unwrap().generate_report();
        [report.total_allocated_bytes, report.total_capacity_bytes]
    }

    /// Passes `record` the command buffers for simulation and drawing, which may be the same one, and submits them.
    pub fn run_frame<R>(&mut self, gpu: &Gpu, record: impl FnOnce([vk::CommandBuffer; 2]) -> R) -> R {
        let frame_number = self.submitted_frame + 1;
        self.wait_for_frame(frame_number.saturating_sub(self.config.frames_in_flight as u64));
        let [simulation, drawing] = self.commands[frame_number as usize % self.config.frames_in_flight];
        let buffers = if self.config.uses_async_compute { [simulation, drawing] } else { [drawing; 2] };
        // SAFETY: the frame that last used these command buffers, `frames_in_flight` earlier, has finished.
        unsafe {
            self.device.begin_command_buffer(simulation, &Default::default()).unwrap();
            self.device.begin_command_buffer(drawing, &Default::default()).unwrap();
            gpu.begin_frame();
        }
        let result = record(buffers);
        let [released, simulated, drawn] = self.timelines;
        self.submit(0, simulation, &[(released, frame_number), (drawn, frame_number - 1)], (simulated, frame_number));
        self.submit(1, drawing, &[(simulated, frame_number)], (drawn, frame_number));
        self.submitted_frame = frame_number;
        result
    }

    pub fn wait_for_all_frames(&mut self) {
        self.wait_for_frame(self.submitted_frame);
    }

    /// Runs enough empty frames for every dropped resource to be freed.
    pub fn free_dropped_resources(&mut self, gpu: &Gpu) {
        (0..self.config.frames_in_flight).for_each(|_| self.run_frame(gpu, drop));
        self.wait_for_all_frames();
    }

    fn wait_for_frame(&mut self, frame: u64) {
        let [released, _, drawn] = self.timelines;
        if frame > self.released_frame {
            self.released_frame = frame;
            // SAFETY: both are timeline semaphores, and `frame` exceeds the value of `released`.
            unsafe {
                self.device
                    .signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(released).value(frame))
                    .unwrap();
                self.device
                    .wait_semaphores(&vk::SemaphoreWaitInfo::default().semaphores(&[drawn]).values(&[frame]), u64::MAX)
                    .unwrap();
            }
        }
        if !std::thread::panicking() {
            self.vulkan.check_validation().unwrap();
        }
    }

    fn submit(
        &self,
        family_index: usize,
        commands: vk::CommandBuffer,
        waits: &[(vk::Semaphore, u64)],
        signal: (vk::Semaphore, u64),
    ) {
        let stage_mask = vk::PipelineStageFlags2::ALL_COMMANDS;
        let to_submit_info =
            |&(semaphore, value): &_| vk::SemaphoreSubmitInfo { semaphore, value, stage_mask, ..Default::default() };
        let waits: Vec<_> = waits.iter().map(to_submit_info).collect();
        let signals = [to_submit_info(&signal)];
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let info = vk::SubmitInfo2::default().wait_semaphore_infos(&waits).command_buffer_infos(&buffers);
        // SAFETY: `commands` is recording and is from this family's pool, and only this thread uses the queue.
        unsafe {
            self.device.end_command_buffer(commands).unwrap();
            let queue = self.device.get_device_queue(self.families[family_index], 0);
            self.device.queue_submit2(queue, &[info.signal_semaphore_infos(&signals)], vk::Fence::null()).unwrap();
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if std::thread::panicking() {
            // Frames that are still blocked never run, so they cannot access what the test has freed.
            return std::mem::forget((
                self.allocator.take(),
                std::mem::replace(&mut self.vulkan, Vulkan::new(&[], false).unwrap()),
            ));
        }
        assert_eq!(self.released_frame, self.submitted_frame, "the test left frames in flight");
        assert_eq!(self.get_allocated_bytes()[0], 0, "memory leaked");
        assert_eq!(driver::SUBMIT_AND_WAIT_COUNT.get(), 0, "the library submitted or waited");
        self.allocator = None;
        // SAFETY: every frame has finished and every allocation is freed, as asserted above.
        unsafe {
            self.device.device_wait_idle().unwrap();
            self.timelines.into_iter().for_each(|timeline| self.device.destroy_semaphore(timeline, None));
            self.pools.into_iter().for_each(|pool| self.device.destroy_command_pool(pool, None));
            self.device.destroy_device(None);
        }
    }
}

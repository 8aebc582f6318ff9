//! The borrowed device, and the cycle of frames in flight.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ash::{ext, khr, vk};
use parking_lot::Mutex;

use super::memory::{MemoryManager, Resource};
use super::pipeline::{PipelineDesc, Pipelines};
use super::timing::PassTimers;
use super::{FrameTimes, HostDevice, Shader, Support};
use crate::{Error, Result};

/// A handle to the host's device. Clones share it, and any thread may create or drop resources.
#[derive(Clone)]
pub struct Gpu(pub(super) Arc<SharedState>);

pub(super) struct SharedState {
    pub instance: ash::Instance,
    pub device: ash::Device,
    pub support: Support,
    pub push_descriptor: khr::push_descriptor::Device,
    pub mesh_shader: ext::mesh_shader::Device,
    pub debug_utils: Option<ext::debug_utils::Device>,
    pub memory: Mutex<MemoryManager>,
    /// A lock-free copy of `memory`'s frame number, which each instance reads several times per frame.
    frame: AtomicU64,
    /// Resources dropped since the frame began. It has its own lock, because the thread that holds `memory` may be
    /// waiting for the allocator, which the dropping thread may have locked.
    pub dropped: Mutex<Vec<Resource>>,
    /// The id of each `Image` that has not been dropped.
    pub live_images: Mutex<HashSet<u64>>,
    pub pipelines: Pipelines,
    pub timers: Mutex<PassTimers>,
}

impl SharedState {
    fn retire_dropped(&self) {
        let dropped = std::mem::take(&mut *self.dropped.lock());
        let mut memory = self.memory.lock();
        dropped.into_iter().for_each(|resource| memory.retire(resource));
    }
}

impl Drop for SharedState {
    fn drop(&mut self) {
        self.retire_dropped();
    }
}

/// Clones are equal.
impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Gpu {
    /// Borrows the host's device.
    ///
    /// # Errors
    /// If `host.frames_in_flight` is 0, or `host.queue_families` is empty or has a family without compute.
    ///
    /// # Safety
    /// The fields of `host` are as documented. The device outlives this value, its clones and every object created from
    /// it, and has finished all recorded work when the last of those drops.
    pub unsafe fn new(host: HostDevice) -> Result<Self> {
        if host.frames_in_flight == 0 {
            return Err(Error::Invalid("HostDevice::frames_in_flight must be at least 1, got 0".into()));
        }
        if host.queue_families.is_empty() {
            return Err(Error::Invalid("HostDevice::queue_families must not be empty".into()));
        }
        let HostDevice { instance, device, .. } = host;
        // SAFETY: the caller guarantees that `support` was queried from `instance`.
        let families = unsafe { instance.get_physical_device_queue_family_properties(host.support.physical) };
        let mut timestamp_bits = u64::BITS;
        for &index in host.queue_families {
            let family =
                families.get(index as usize).filter(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
            let family = family.ok_or_else(|| {
                Error::Invalid(format!("HostDevice::queue_families: this GPU has no queue family {index} with compute"))
            })?;
            timestamp_bits = timestamp_bits.min(family.timestamp_valid_bits);
        }
        Ok(Self(Arc::new(SharedState {
            instance: instance.clone(),
            device: device.clone(),
            support: host.support,
            push_descriptor: khr::push_descriptor::Device::new(instance, device),
            mesh_shader: ext::mesh_shader::Device::new(instance, device),
            debug_utils: host.debug_labels.then(|| ext::debug_utils::Device::new(instance, device)),
            pipelines: Pipelines::new(device, host.pipeline_cache)?,
            timers: Mutex::new(PassTimers::new(&host, timestamp_bits)?),
            memory: Mutex::new(MemoryManager::new(&host)),
            frame: AtomicU64::new(0),
            dropped: Mutex::default(),
            live_images: Mutex::default(),
        })))
    }

    /// Starts a frame: frees the resources dropped `frames_in_flight` frames ago, and reads that frame's pass times.
    ///
    /// # Safety
    /// The device has finished all commands recorded `frames_in_flight` or more calls ago.
    pub unsafe fn begin_frame(&self) {
        self.0.retire_dropped();
        let frame = self.0.memory.lock().begin_frame();
        self.0.frame.store(frame, Relaxed);
        self.0.timers.lock().begin_frame(frame);
    }

    /// The number of calls to [`Gpu::begin_frame`] so far.
    pub fn frame(&self) -> u64 {
        self.0.frame.load(Relaxed)
    }

    /// The maximum number of frames in flight.
    pub fn frames_in_flight(&self) -> usize {
        self.0.memory.lock().frames_in_flight
    }

    /// The GPU time of each pass in the latest finished frame.
    pub fn times(&self) -> FrameTimes {
        self.0.timers.lock().latest_times.clone()
    }

    /// Bytes of allocated GPU memory, by the name of the buffer or image.
    pub fn memory(&self) -> Vec<(&'static str, u64)> {
        self.0.memory.lock().list_allocated_bytes()
    }

    /// The number of compiled pipelines. A frame in which it grows has waited for the driver's compiler.
    pub fn pipeline_count(&self) -> usize {
        self.0.pipelines.count()
    }

    /// Compiles the pipelines of compute shaders in parallel and waits for them, so that no later frame has to.
    ///
    /// A shader with `bool` specialisation constants at `constant_id` 0 to `n - 1` is compiled for all 2ⁿ combinations,
    /// where `n` is at most 8. Its other constants keep their defaults.
    ///
    /// # Errors
    /// If the driver fails to create a pipeline.
    pub fn compile(&self, shaders: impl IntoIterator<Item = &'static Shader>) -> Result<()> {
        let variants: Vec<_> = shaders
            .into_iter()
            .flat_map(|shader| shader.list_variants().map(move |constants| (PipelineDesc::Compute(shader), constants)))
            .collect();
        self.compile_pipelines(variants.iter().map(|(desc, constants)| (*desc, constants.as_slice())))
    }

    /// Compiles pipelines with their specialisation constants in parallel, and waits for them.
    pub(crate) fn compile_pipelines<'a>(
        &self,
        requests: impl Iterator<Item = (PipelineDesc, &'a [u32])>,
    ) -> Result<()> {
        self.0.pipelines.compile_in_parallel(requests)
    }

    /// The host's device.
    pub fn device(&self) -> &ash::Device {
        &self.0.device
    }

    /// The device's optional capabilities.
    pub fn support(&self) -> &Support {
        &self.0.support
    }
}

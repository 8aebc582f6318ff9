//! GPU timestamps around each pass. They are read when the frame's query pool is reused, so reading never blocks.

use ash::vk;

use super::HostDevice;
use super::tracy::GpuZones;
use crate::Result;

/// Further passes in one frame are not timed.
const MAX_TIMED_PASSES: u32 = 512;

/// The GPU time of one frame's passes.
#[derive(Clone, Debug, Default)]
pub struct FrameTimes {
    /// The value of `Gpu::frame` when the frame was recorded.
    pub frame: u64,
    /// Each pass's name and milliseconds, in the order recorded. Empty on a GPU without timestamps.
    pub passes: Vec<(&'static str, f32)>,
}

/// The timestamp queries of one frame in flight: two per pass.
struct FrameQueries {
    pool: vk::QueryPool,
    frame: u64,
    pass_names: Vec<&'static str>,
}

pub(super) struct PassTimers {
    pub latest_times: FrameTimes,
    /// Reading the timestamps is the library's only call that can report a lost device.
    pub is_device_lost: bool,
    device: ash::Device,
    /// Empty on a GPU without timestamps.
    frames: Vec<FrameQueries>,
    current_index: usize,
    nanoseconds_per_tick: f32,
    /// The valid bits of a timestamp. The counter wraps around above them.
    timestamp_mask: u64,
    zones: GpuZones,
}

impl PassTimers {
    pub fn new(host: &HostDevice, timestamp_bits: u32) -> Result<Self> {
        let mut timers = Self {
            latest_times: FrameTimes::default(),
            is_device_lost: false,
            device: host.device.clone(),
            frames: Vec::new(),
            current_index: 0,
            nanoseconds_per_tick: host.support.limits.timestamp_period,
            timestamp_mask: u64::MAX.unbounded_shr(u64::BITS - timestamp_bits),
            zones: GpuZones::new(host),
        };
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2 * MAX_TIMED_PASSES);
        let pool_count = if host.support.timestamps { host.frames_in_flight } else { 0 };
        for _ in 0..pool_count {
            // SAFETY: the device is alive by the contract of `Gpu::new`, and supports timestamps.
            let pool = unsafe { host.device.create_query_pool(&info, None)? };
            // SAFETY: the pool is unused, and `hostQueryReset` is enabled.
            unsafe { host.device.reset_query_pool(pool, 0, info.query_count) };
            timers.frames.push(FrameQueries { pool, frame: 0, pass_names: Vec::new() });
        }
        Ok(timers)
    }

    pub fn begin_frame(&mut self, frame: u64) {
        self.current_index = frame as usize % self.frames.len().max(1);
        let Some(queries) = self.frames.get_mut(self.current_index) else { return };
        let ticks = &mut [0u64; 2 * MAX_TIMED_PASSES as usize][..2 * queries.pass_names.len()];
        if !ticks.is_empty() {
            let flags = vk::QueryResultFlags::TYPE_64;
            // SAFETY: `ticks` has one `u64` for each query that was written, and no more than the pool has.
            let result = unsafe { self.device.get_query_pool_results(queries.pool, 0, ticks, flags) };
            self.is_device_lost |= result == Err(vk::Result::ERROR_DEVICE_LOST);
            if result.is_ok() {
                let spans = queries.pass_names.iter().copied().zip(ticks.as_chunks().0.iter().copied());
                let to_milliseconds = |[start, end]: [u64; 2]| {
                    (end.wrapping_sub(start) & self.timestamp_mask) as f32 * self.nanoseconds_per_tick * 1e-6
                };
                self.latest_times.frame = queries.frame;
                self.latest_times.passes.clear();
                self.latest_times.passes.extend(spans.clone().map(|(name, span)| (name, to_milliseconds(span))));
                self.zones.emit(spans);
            }
            // SAFETY: by the contract of `Gpu::begin_frame`, the frame that wrote these queries has finished.
            unsafe { self.device.reset_query_pool(queries.pool, 0, ticks.len() as u32) };
        }
        queries.frame = frame;
        queries.pass_names.clear();
    }

    /// Writes the start timestamp of a pass, and returns the query for its end. `None` if the pass is not timed.
    pub fn begin_pass(&mut self, commands: vk::CommandBuffer, name: &'static str) -> Option<u32> {
        let queries = self.frames.get_mut(self.current_index);
        let queries = queries.filter(|queries| queries.pass_names.len() < MAX_TIMED_PASSES as usize)?;
        let start_query = 2 * queries.pass_names.len() as u32;
        queries.pass_names.push(name);
        self.write_timestamp(commands, start_query);
        Some(start_query + 1)
    }

    pub fn write_timestamp(&self, commands: vk::CommandBuffer, query: u32) {
        let pool = self.frames[self.current_index].pool;
        // SAFETY: the command buffer is recording, and `begin_pass` hands out each query once after its reset.
        unsafe { self.device.cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, pool, query) };
    }
}

impl Drop for PassTimers {
    fn drop(&mut self) {
        for queries in &self.frames {
            // SAFETY: by the contract of `Gpu::new`, the device has finished all recorded work.
            unsafe { self.device.destroy_query_pool(queries.pool, None) };
        }
    }
}

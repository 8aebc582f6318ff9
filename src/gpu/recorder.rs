//! Records named passes into a borrowed command buffer.

use std::collections::HashSet;
use std::ffi::CString;

use ash::vk;
use bytemuck::Pod;

use super::image_info::{make_copy_region, make_subresource_range};
use super::memory::PendingInit;
use super::pass::PipelineRequests;
use super::{Address, Gpu, Pass, tracy};
use crate::{Error, Result};

/// The host's command buffer, while cowlick records into it.
///
/// Each pass begins with a full memory barrier and dropping the recorder adds one, so the host needs none of its own
/// on the same queue. Bound pipelines, push constants, descriptor set 0, the viewport and the scissor are overwritten.
pub struct Recorder<'a> {
    gpu: &'a Gpu,
    commands: vk::CommandBuffer,
    /// `Some` in the dry run of [`Recorder::precompile`], which records no command.
    dry_run: Option<&'a PipelineRequests>,
}

impl Gpu {
    /// Records into the host's command buffer until the [`Recorder`] drops. A frame may have several.
    ///
    /// # Safety
    /// `commands` is recording, outside any render pass, for a queue with compute (and graphics, to draw). The host
    /// submits each such command buffer once, within this frame, so that they run in the order they were recorded.
    pub unsafe fn record(&self, commands: vk::CommandBuffer) -> Recorder<'_> {
        Recorder { gpu: self, commands, dry_run: None }
    }
}

impl<'a> Recorder<'a> {
    /// The device.
    pub fn gpu(&self) -> &'a Gpu {
        self.gpu
    }

    /// The command buffer.
    pub fn commands(&self) -> vk::CommandBuffer {
        self.commands
    }

    /// Copies a small array to the GPU. The address is aligned to 16 bytes and is valid for this frame only.
    pub fn upload<T: Pod>(&self, elements: &[T]) -> Result<Address> {
        self.gpu.0.memory.lock().upload(bytemuck::cast_slice(elements))
    }

    /// Records one pass, with its barrier, debug label, timestamps and Tracy zones.
    pub fn pass<R>(&mut self, name: &'static str, record: impl FnOnce(&Pass) -> Result<R>) -> Result<R> {
        let pass = self.create_pass();
        if self.dry_run.is_some() {
            return record(&pass);
        }
        let _zone = tracy::begin_cpu_zone(name);
        let shared = &self.gpu.0;
        if shared.timers.lock().is_device_lost {
            return Err(Error::DeviceLost);
        }
        self.record_pending_inits();
        pass.barrier();
        if let Some(debug_utils) = &shared.debug_utils {
            let label = CString::new(name).unwrap_or_default();
            let label = vk::DebugUtilsLabelEXT::default().label_name(&label);
            // SAFETY: the command buffer is recording, and the instance has `VK_EXT_debug_utils`.
            unsafe { debug_utils.cmd_begin_debug_utils_label(self.commands, &label) };
        }
        let end_query = shared.timers.lock().begin_pass(self.commands, name);
        let result = record(&pass);
        if let Some(query) = end_query {
            shared.timers.lock().write_timestamp(self.commands, query);
        }
        if let Some(debug_utils) = &shared.debug_utils {
            // SAFETY: this ends the label that was begun above in the same command buffer.
            unsafe { debug_utils.cmd_end_debug_utils_label(self.commands) };
        }
        result
    }

    /// Calls `record` as a dry run, then compiles in parallel every pipeline that its dispatches and draws requested.
    ///
    /// The dry run records no command, timestamp or resource initialisation. The CPU side of `record` does run: its
    /// allocations and uploads are real, and it must not mark GPU work as done or use [`Recorder::commands`].
    pub(crate) fn precompile<R>(&self, record: impl FnOnce(&mut Recorder) -> Result<R>) -> Result<R> {
        let requests = PipelineRequests::new(HashSet::new());
        let commands = vk::CommandBuffer::null();
        let result = record(&mut Recorder { gpu: self.gpu, commands, dry_run: Some(&requests) })?;
        let requests = requests.into_inner();
        self.gpu.0.pipelines.compile_in_parallel(requests.iter().map(|(desc, constants)| (*desc, &constants[..])))?;
        Ok(result)
    }

    fn create_pass(&self) -> Pass<'a> {
        Pass::new(self.gpu, self.commands, self.dry_run)
    }

    /// Records the initial contents and layout of the resources created since the last pass.
    fn record_pending_inits(&self) {
        let device = self.gpu.device();
        let commands = self.commands;
        let mut memory = self.gpu.0.memory.lock();
        if !memory.pending_inits.is_empty() {
            // The memory may have belonged to a resource that an earlier frame wrote.
            self.create_pass().barrier();
        }
        for init in std::mem::take(&mut memory.pending_inits) {
            match &init {
                PendingInit::Buffer { buffer, staging: None, .. } => {
                    // SAFETY: the buffer is alive, because retiring a resource removes its pending initialisation.
                    unsafe { device.cmd_fill_buffer(commands, *buffer, 0, vk::WHOLE_SIZE, 0) };
                }
                PendingInit::Buffer { buffer, bytes, staging: Some(staging) } => {
                    let regions = [vk::BufferCopy::default().size(*bytes)];
                    // SAFETY: both buffers are alive until this frame finishes, and hold at least `bytes`.
                    unsafe { device.cmd_copy_buffer(commands, staging.buffer, *buffer, &regions) };
                }
                PendingInit::Image { image, aspect, extent, staging } => {
                    let layout = vk::ImageLayout::GENERAL;
                    let barriers = [vk::ImageMemoryBarrier2::default()
                        .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
                        .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
                        .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
                        .new_layout(layout)
                        .image(*image)
                        .subresource_range(make_subresource_range(*aspect))];
                    let dependency = vk::DependencyInfo::default().image_memory_barriers(&barriers);
                    // SAFETY: the image is alive and unused so far, so its layout is `UNDEFINED`.
                    unsafe { device.cmd_pipeline_barrier2(commands, &dependency) };
                    if let Some(staging) = staging {
                        let regions = [make_copy_region(*aspect, *extent)];
                        // SAFETY: `Gpu::image_from` checked that the staging buffer holds every texel.
                        unsafe { device.cmd_copy_buffer_to_image(commands, staging.buffer, *image, layout, &regions) };
                    }
                }
            }
            if let Some(staging) = init.into_staging() {
                memory.retire(staging);
            }
        }
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        if self.dry_run.is_none() {
            self.gpu.0.memory.lock().flush_uploads();
            self.create_pass().record_barrier(vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::HOST);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::gpu::Headless;
    use crate::shaders::SIM_VERLET;

    #[test]
    fn a_dry_run_compiles_the_requested_pipelines_and_records_nothing() {
        let mut device = Headless::new(true).unwrap();
        let gpu = device.gpu().clone();
        let readback = gpu.readback::<u32>("test", 1).unwrap();
        let result = device.run(|recorder| {
            recorder.precompile(|recorder| {
                recorder.pass("dry run", |pass| {
                    pass.fill(readback.buffer(), 7);
                    [0, 1, 1]
                        .into_iter()
                        .try_for_each(|value| pass.dispatch_specialised(SIM_VERLET, &[value], &0u32, [1; 3]))
                })
            })
        });
        result.unwrap();
        assert_eq!(gpu.pipeline_count(), 2);
        assert_eq!(readback.read(), [0]);
    }
}

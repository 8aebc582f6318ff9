//! The commands that a pass may record.

use std::cell::Cell;
use std::collections::HashSet;

use ash::vk;
use bytemuck::Pod;
use glam::UVec2;
use parking_lot::Mutex;

use super::image_info::{make_subresource_range, to_extent};
use super::pipeline::{BINDING_COUNT, MAX_PUSH_CONSTANT_BYTES, PipelineDesc, SAMPLED_BINDING_COUNT};
use super::{Buffer, Filter, Gpu, Graphics, Image, ImageView, Shader};
use crate::{Error, Result};

/// The pipelines, with their specialisation constants, that a dry run would have bound.
pub(super) type PipelineRequests = Mutex<HashSet<(PipelineDesc, Vec<u32>)>>;

/// A colour or depth attachment of [`Pass::render`].
#[derive(Clone, Copy)]
pub struct Attachment {
    /// The image, which has the attachment usage.
    pub image: ImageView,
    /// The value to clear it to, or `None` to load its contents.
    pub clear: Option<vk::ClearValue>,
}

/// An image for later dispatches or draws, with its `binding` number in descriptor set 0.
#[derive(Clone, Copy, Debug)]
pub enum Binding {
    /// A `sampler2D`, at bindings 0 to 11.
    Sampled(u32, ImageView, Filter),
    /// An `image2D`, at bindings 12 to 15. The image has the `STORAGE` usage.
    Storage(u32, ImageView),
}

/// A pass that is being recorded. Its commands may overlap unless a [`Pass::barrier`] separates them.
///
/// A program without a renderer of its own can clear, copy, dispatch and draw with it. What a dispatch or draw does
/// with its arguments cannot be checked, and is covered by the safety contract of [`Shader::new`].
///
/// # Panics
/// A command panics if given a buffer or an image of another [`Gpu`], or a view of a dropped [`Image`]. Draws panic
/// outside [`Pass::render`]; barriers, dispatches, copies, clears and [`Pass::render`] itself panic inside it.
pub struct Pass<'a> {
    gpu: &'a Gpu,
    commands: vk::CommandBuffer,
    /// `Some` in a dry run, which collects pipelines and records no command.
    dry_run: Option<&'a PipelineRequests>,
    scope: Cell<RenderScope>,
}

/// Whether a render pass instance is open: the "Render Pass Scope" of a command in the Vulkan specification.
#[derive(Clone, Copy, Debug, PartialEq)]
enum RenderScope {
    Outside,
    Inside,
}

impl<'a> Pass<'a> {
    pub(super) fn new(gpu: &'a Gpu, commands: vk::CommandBuffer, dry_run: Option<&'a PipelineRequests>) -> Self {
        Self { gpu, commands, dry_run, scope: Cell::new(RenderScope::Outside) }
    }

    /// A full memory barrier: later commands wait for earlier ones and see their writes.
    pub fn barrier(&self) {
        self.record_barrier(vk::PipelineStageFlags2::ALL_COMMANDS);
    }

    pub(super) fn record_barrier(&self, destination_stages: vk::PipelineStageFlags2) {
        let Some(commands) = self.get_commands(RenderScope::Outside) else { return };
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(destination_stages)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        let dependency = vk::DependencyInfo::default().memory_barriers(&barriers);
        // SAFETY: the command buffer is recording outside a render pass, and the barrier names no resource.
        unsafe { self.gpu.device().cmd_pipeline_barrier2(commands, &dependency) };
    }

    /// Dispatches a compute shader with at most 128 bytes of push constants. Compiles its pipeline on first use.
    ///
    /// # Errors
    /// If `group_counts` exceeds the device's limits, or the driver fails to create the pipeline.
    pub fn dispatch<T: Pod>(&self, shader: &'static Shader, push_constants: &T, group_counts: [u32; 3]) -> Result<()> {
        self.dispatch_specialised(shader, &[], push_constants, group_counts)
    }

    /// Dispatches a compute shader in which `constants[n]` specialises `constant_id = n`, for up to eight constants.
    pub(crate) fn dispatch_specialised<T: Pod>(
        &self,
        shader: &'static Shader,
        constants: &[u32],
        push_constants: &T,
        group_counts: [u32; 3],
    ) -> Result<()> {
        check_group_counts(group_counts, self.gpu.support().limits.max_compute_work_group_count, u128::MAX)?;
        if let Some(commands) = self.bind_pipeline(PipelineDesc::Compute(shader), constants, push_constants)? {
            let [x, y, z] = group_counts;
            // SAFETY: the pipeline is bound and the counts are within limits. `Shader::new` covers its accesses.
            unsafe { self.gpu.device().cmd_dispatch(commands, x, y, z) };
        }
        Ok(())
    }

    /// Dispatches a compute shader with the workgroup counts that start `byte_offset` bytes into `arguments`.
    pub(crate) fn dispatch_indirect<T: Pod, A>(
        &self,
        shader: &'static Shader,
        constants: &[u32],
        push_constants: &T,
        arguments: &Buffer<A>,
        byte_offset: usize,
    ) -> Result<()> {
        if let Some(commands) = self.bind_pipeline(PipelineDesc::Compute(shader), constants, push_constants)? {
            // SAFETY: the pipeline is bound, and every buffer has the indirect usage. `Shader::new` covers the counts.
            unsafe { self.gpu.device().cmd_dispatch_indirect(commands, arguments.handle(), byte_offset as u64) };
        }
        Ok(())
    }

    /// Binds images for later dispatches.
    ///
    /// # Panics
    /// If a binding number is outside the range of its [`Binding`] variant, or an [`Image`] lacks the usage for it.
    pub fn bind_compute_images(&self, bindings: &[Binding]) {
        self.bind_images(vk::PipelineBindPoint::COMPUTE, bindings);
    }

    /// Binds images for later draws.
    ///
    /// # Panics
    /// If a binding number is outside the range of its [`Binding`] variant, or an [`Image`] lacks the usage for it.
    pub fn bind_graphics_images(&self, bindings: &[Binding]) {
        self.bind_images(vk::PipelineBindPoint::GRAPHICS, bindings);
    }

    /// Sets every 32-bit word of `buffer` to `value`.
    pub(crate) fn fill<T>(&self, buffer: &Buffer<T>, value: u32) {
        self.assert_same_gpu(buffer.gpu());
        let Some(commands) = self.get_commands(RenderScope::Outside) else { return };
        // SAFETY: the buffer is this device's, has the transfer usage, and is not freed until this frame finishes.
        unsafe { self.gpu.device().cmd_fill_buffer(commands, buffer.handle(), 0, vk::WHOLE_SIZE, value) };
    }

    /// Copies an image's texels to a buffer, in row-major order.
    ///
    /// # Panics
    /// If `destination` has fewer bytes than `source`, or `source` is compressed or multisampled.
    pub fn copy_image<T>(&self, source: &Image, destination: &Buffer<T>) {
        self.assert_same_gpu(source.gpu());
        self.assert_same_gpu(destination.gpu());
        let source_bytes = source.compute_byte_size().expect("source must be uncompressed and single-sampled");
        let capacity = (destination.len() * size_of::<T>()) as u64;
        assert!(source_bytes <= capacity, "destination must hold source's {source_bytes} bytes, but holds {capacity}");
        let Some(commands) = self.get_commands(RenderScope::Outside) else { return };
        let layout = vk::ImageLayout::GENERAL;
        let regions = [source.make_copy_region()];
        // SAFETY: both are this device's and have the transfer usages, and the sizes were checked above.
        unsafe {
            self.gpu.device().cmd_copy_image_to_buffer(
                commands,
                source.handle(),
                layout,
                destination.handle(),
                &regions,
            )
        };
    }

    /// Clears a colour image.
    ///
    /// # Panics
    /// If `image` has a depth format.
    pub fn clear(&self, image: &Image, colour: [f32; 4]) {
        self.assert_same_gpu(image.gpu());
        let aspect = image.aspect();
        assert!(aspect == vk::ImageAspectFlags::COLOR, "image must have the COLOR aspect, got {aspect:?}");
        let Some(commands) = self.get_commands(RenderScope::Outside) else { return };
        let colour = vk::ClearColorValue { float32: colour };
        let ranges = [make_subresource_range(aspect)];
        let layout = vk::ImageLayout::GENERAL;
        // SAFETY: the image is a colour image of this device with the transfer usage, and stays in `GENERAL`.
        unsafe { self.gpu.device().cmd_clear_color_image(commands, image.handle(), layout, &colour, &ranges) };
    }

    /// Opens a render pass of `size` pixels around the draws that `record` makes, and sets the viewport and scissor to
    /// cover it. Clip space is Vulkan's: Y points down. The command buffer must be for a graphics queue.
    ///
    /// # Errors
    /// If `size` is zero or exceeds the device's limits or an attachment's size, or if `record` fails.
    ///
    /// # Panics
    /// If an [`Image`] lacks the usage for its attachment.
    pub fn render(
        &self,
        size: UVec2,
        colour: Option<Attachment>,
        depth: Option<Attachment>,
        record: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let limits = &self.gpu.support().limits;
        let max_size = UVec2::new(limits.max_framebuffer_width, limits.max_framebuffer_height)
            .min(limits.max_viewport_dimensions.into());
        if size.cmpgt(max_size).any() {
            return Err(Error::Unsupported(format!("render targets of {size} pixels (the limit is {max_size})")));
        }
        let attachments = colour.iter().chain(&depth);
        let max_size = attachments.fold(max_size, |max_size, attachment| max_size.min(attachment.image.size));
        if size.min_element() == 0 || size.cmpgt(max_size).any() {
            return Err(Error::Invalid(format!("the render size must be from [1, 1] to {max_size}, got {size}")));
        }
        let make_info = |attachment: Attachment, usage| {
            vk::RenderingAttachmentInfo::default()
                .image_view(self.get_checked_view(attachment.image, usage))
                .image_layout(attachment.image.layout)
                .load_op(attachment.clear.map_or(vk::AttachmentLoadOp::LOAD, |_| vk::AttachmentLoadOp::CLEAR))
                .clear_value(attachment.clear.unwrap_or_default())
        };
        let colour = colour.map(|colour| make_info(colour, vk::ImageUsageFlags::COLOR_ATTACHMENT));
        let depth =
            depth.map(|depth| make_info(depth, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)).unwrap_or_default();
        let area = vk::Rect2D::from(to_extent(size));
        let info = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(1)
            .color_attachments(colour.as_slice())
            .depth_attachment(&depth);
        let viewport = vk::Viewport::default().width(size.x as f32).height(size.y as f32).max_depth(1.0);
        let device = self.gpu.device();
        let commands = self.get_commands(RenderScope::Outside);
        if let Some(commands) = commands {
            // SAFETY: no render pass is open, and the attachments are alive, have their usages and cover `area`.
            unsafe {
                device.cmd_begin_rendering(commands, &info);
                device.cmd_set_viewport(commands, 0, &[viewport]);
                device.cmd_set_scissor(commands, 0, &[area]);
            }
        }
        self.scope.set(RenderScope::Inside);
        let result = record();
        self.scope.set(RenderScope::Outside);
        if let Some(commands) = commands {
            // SAFETY: this ends the render pass that was begun above.
            unsafe { device.cmd_end_rendering(commands) };
        }
        result
    }

    /// Draws with task and mesh shaders, inside [`Pass::render`]. Requires `Support::mesh_shaders`.
    pub(crate) fn draw_mesh_tasks<T: Pod>(
        &self,
        graphics: Graphics,
        constants: &[u32],
        push_constants: &T,
        group_counts: [u32; 3],
    ) -> Result<()> {
        let support = self.gpu.support();
        check_group_counts(group_counts, support.max_task_group_counts, support.max_total_task_groups.into())?;
        if let Some(commands) = self.bind_pipeline(PipelineDesc::Graphics(graphics), constants, push_constants)? {
            let [x, y, z] = group_counts;
            // SAFETY: a mesh pipeline is bound and the counts are within limits. `Shader::new` covers its accesses.
            unsafe { self.gpu.0.mesh_shader.cmd_draw_mesh_tasks(commands, x, y, z) };
        }
        Ok(())
    }

    /// Draws `instance_count` instances of a triangle list, inside [`Pass::render`], with at most 128 bytes of push
    /// constants. `triangles` is the index buffer, if any, and `vertex_count` is clamped to its number of indices.
    ///
    /// # Errors
    /// If the first of `graphics.shaders` is not a vertex shader, or the driver fails to create the pipeline.
    pub fn draw<T: Pod>(
        &self,
        graphics: Graphics,
        push_constants: &T,
        triangles: Option<&Buffer<[u32; 3]>>,
        vertex_count: u32,
        instance_count: u32,
    ) -> Result<()> {
        let first_stage = graphics.shaders.into_iter().flatten().next().map(|shader| shader.stage);
        if first_stage != Some(vk::ShaderStageFlags::VERTEX) {
            return Err(Error::Invalid(format!(
                "Graphics::shaders must start with a VERTEX shader, got {first_stage:?}"
            )));
        }
        let Some(commands) = self.bind_pipeline(PipelineDesc::Graphics(graphics), &[], push_constants)? else {
            return Ok(());
        };
        let device = self.gpu.device();
        if let Some(triangles) = triangles {
            self.assert_same_gpu(triangles.gpu());
            let index_count = vertex_count.min(3 * triangles.len() as u32);
            // SAFETY: the pipeline is bound, and the buffer holds `index_count` indices. `Shader::new` covers the rest.
            unsafe {
                device.cmd_bind_index_buffer(commands, triangles.handle(), 0, vk::IndexType::UINT32);
                device.cmd_draw_indexed(commands, index_count, instance_count, 0, 0, 0);
            }
        } else {
            // SAFETY: the pipeline is bound inside a render pass. `Shader::new` covers its accesses.
            unsafe { device.cmd_draw(commands, vertex_count, instance_count, 0, 0) };
        }
        Ok(())
    }

    /// The command buffer, for a command that is valid only in `required_scope`. `None` in a dry run.
    fn get_commands(&self, required_scope: RenderScope) -> Option<vk::CommandBuffer> {
        assert!(self.scope.get() == required_scope, "this command must be recorded {required_scope:?} Pass::render");
        self.dry_run.is_none().then_some(self.commands)
    }

    fn assert_same_gpu(&self, owner: &Gpu) {
        assert!(owner == self.gpu, "the buffer or image was created on another Gpu");
    }

    fn get_checked_view(&self, image: ImageView, usage: vk::ImageUsageFlags) -> vk::ImageView {
        assert!(self.gpu.is_image_alive(image), "the image has been dropped, or was created on another Gpu");
        assert!(image.has_usage(usage), "the image must have the usage {usage:?}");
        image.view
    }

    /// Binds a pipeline and its push constants, and returns the command buffer. A dry run only stores the request.
    fn bind_pipeline<T: Pod>(
        &self,
        desc: PipelineDesc,
        constants: &[u32],
        push_constants: &T,
    ) -> Result<Option<vk::CommandBuffer>> {
        const { assert!(size_of::<T>() <= MAX_PUSH_CONSTANT_BYTES, "push constants are limited to 128 bytes") };
        let (bind_point, required_scope) = match desc {
            PipelineDesc::Compute(_) => (vk::PipelineBindPoint::COMPUTE, RenderScope::Outside),
            PipelineDesc::Graphics(_) => (vk::PipelineBindPoint::GRAPHICS, RenderScope::Inside),
        };
        if let Some(requests) = self.dry_run {
            requests.lock().insert((desc, constants.into()));
        }
        let Some(commands) = self.get_commands(required_scope) else { return Ok(None) };
        let device = self.gpu.device();
        let pipelines = &self.gpu.0.pipelines;
        let pipeline = pipelines.get_or_compile(desc, constants)?;
        let bytes = bytemuck::bytes_of(push_constants);
        // SAFETY: the pipeline outlives this frame and has the shared layout, whose push constant range holds `bytes`.
        unsafe {
            device.cmd_bind_pipeline(commands, bind_point, pipeline);
            device.cmd_push_constants(commands, pipelines.layout, vk::ShaderStageFlags::ALL, 0, bytes);
        }
        Ok(Some(commands))
    }

    fn bind_images(&self, bind_point: vk::PipelineBindPoint, bindings: &[Binding]) {
        if self.dry_run.is_some() {
            return;
        }
        let pipelines = &self.gpu.0.pipelines;
        for binding in bindings {
            let (Binding::Sampled(number, image, _) | Binding::Storage(number, image)) = *binding;
            let (valid_numbers, descriptor_type, usage, sampler) = match *binding {
                Binding::Sampled(.., filter) => (
                    0..SAMPLED_BINDING_COUNT,
                    vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
                    vk::ImageUsageFlags::SAMPLED,
                    pipelines.get_sampler(filter),
                ),
                Binding::Storage(..) => (
                    SAMPLED_BINDING_COUNT..BINDING_COUNT,
                    vk::DescriptorType::STORAGE_IMAGE,
                    vk::ImageUsageFlags::STORAGE,
                    vk::Sampler::null(),
                ),
            };
            assert!(valid_numbers.contains(&number), "a {usage:?} binding must be in {valid_numbers:?}, got {number}");
            let image_view = self.get_checked_view(image, usage);
            let infos = [vk::DescriptorImageInfo { sampler, image_view, image_layout: image.layout }];
            let writes = [vk::WriteDescriptorSet::default()
                .dst_binding(number)
                .descriptor_type(descriptor_type)
                .image_info(&infos)];
            let push_descriptor = &self.gpu.0.push_descriptor;
            // SAFETY: the binding has this type in the shared layout, and the view is alive and has the usage for it.
            unsafe { push_descriptor.cmd_push_descriptor_set(self.commands, bind_point, pipelines.layout, 0, &writes) };
        }
    }
}

fn check_group_counts(counts: [u32; 3], max_counts: [u32; 3], max_total: u128) -> Result<()> {
    let total: u128 = counts.into_iter().map(u128::from).product();
    if total > max_total || counts.into_iter().zip(max_counts).any(|(count, max_count)| count > max_count) {
        return Err(Error::Unsupported(format!("support for {counts:?} workgroups; draw fewer strands at once")));
    }
    Ok(())
}

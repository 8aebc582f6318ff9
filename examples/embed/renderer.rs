//! The engine's own renderer: a depth pass and a colour pass over the bodies.

use ash::{khr, vk};
use bytemuck::{Pod, Zeroable};
use cowlick::gpu::Address;
use cowlick::scene::Scene;
use cowlick::{Camera, Source};
use glam::{Mat4, UVec2, Vec3};
use gpu_allocator::MemoryLocation;
use half::f16;

use super::Result;
use super::engine::Engine;
use super::pipelines::{COLOUR_FORMAT, DEPTH_FORMAT, Pipelines};
use super::resources::{Buffer, Image};

const BACKGROUND: [f32; 4] = [0.05, 0.06, 0.08, 1.0];

/// The mirror of `Push` in `shaders-glsl/examples/body.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Push {
    clip_from_body: [f32; 16],
    positions: Address,
    normals: Address,
    toward_sun: Vec3,
    sun_irradiance: Vec3,
    sky_radiance: Vec3,
    padding: u32,
}

/// Its images stay in the `GENERAL` layout.
pub struct Renderer<'a> {
    pub size: UVec2,
    pub colour: Image<'a>,
    pub depth: Image<'a>,
    pub hair_shadow: Image<'a>,
    indices: Buffer<'a>,
    index_count: u32,
    readback: Buffer<'a>,
    pipelines: Pipelines<'a>,
    push_descriptor: khr::push_descriptor::Device,
    device: &'a ash::Device,
}

impl<'a> Renderer<'a> {
    pub fn new(engine: &'a Engine, scene: &Scene, size: UVec2) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let triangles = scene.visible_character().map_or(&[][..], |character| &character.mesh.triangles);
        let bytes: &[u8] = bytemuck::cast_slice(triangles);
        let mut indices =
            Buffer::new(engine, bytes.len(), vk::BufferUsageFlags::INDEX_BUFFER, MemoryLocation::CpuToGpu)?;
        indices.memory.mapped_slice_mut().ok_or("the indices are not mapped")?[..bytes.len()].copy_from_slice(bytes);
        let image_bytes = size.element_product() as usize * size_of::<[f16; 4]>();
        Ok(Self {
            size,
            colour: Image::new(
                engine,
                size,
                COLOUR_FORMAT,
                Usage::COLOR_ATTACHMENT | Usage::STORAGE | Usage::TRANSFER_SRC,
            )?,
            depth: Image::new(engine, size, DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED)?,
            hair_shadow: Image::new(engine, size, COLOUR_FORMAT, Usage::STORAGE)?,
            indices,
            index_count: 3 * triangles.len() as u32,
            readback: Buffer::new(engine, image_bytes, vk::BufferUsageFlags::TRANSFER_DST, MemoryLocation::GpuToCpu)?,
            pipelines: Pipelines::new(&engine.device, size_of::<Push>())?,
            push_descriptor: khr::push_descriptor::Device::new(&engine.instance, &engine.device),
            device: &engine.device,
        })
    }

    /// Discards the contents of every image, then draws the depth pre-pass.
    pub fn draw_depth(&self, commands: vk::CommandBuffer, scene: &Scene, camera: &Camera) {
        let discard_barriers = [&self.colour, &self.depth, &self.hair_shadow].map(|image| vk::ImageMemoryBarrier2 {
            src_stage_mask: vk::PipelineStageFlags2::ALL_COMMANDS,
            src_access_mask: vk::AccessFlags2::MEMORY_WRITE,
            dst_stage_mask: vk::PipelineStageFlags2::ALL_COMMANDS,
            dst_access_mask: vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE,
            new_layout: vk::ImageLayout::GENERAL,
            image: image.handle,
            subresource_range: image.range,
            ..Default::default()
        });
        // SAFETY: `commands` is recording outside a render pass, and any layout may be treated as `UNDEFINED`.
        unsafe {
            self.device.cmd_pipeline_barrier2(
                commands,
                &vk::DependencyInfo::default().image_memory_barriers(&discard_barriers),
            )
        };
        let depth = describe_attachment(&self.depth).load_op(vk::AttachmentLoadOp::CLEAR);
        self.draw(commands, self.pipelines.depth, vk::RenderingInfo::default().depth_attachment(&depth), scene, camera);
    }

    pub fn draw_colour(&self, commands: vk::CommandBuffer, scene: &Scene, camera: &Camera) {
        let shadow = [vk::DescriptorImageInfo::default()
            .image_view(self.hair_shadow.view)
            .image_layout(vk::ImageLayout::GENERAL)];
        let write =
            vk::WriteDescriptorSet::default().descriptor_type(vk::DescriptorType::STORAGE_IMAGE).image_info(&shadow);
        let bind_point = vk::PipelineBindPoint::GRAPHICS;
        let layout = self.pipelines.layout;
        // SAFETY: binding 0 of the layout is a storage image, and `hair_shadow` has that usage.
        unsafe { self.push_descriptor.cmd_push_descriptor_set(commands, bind_point, layout, 0, &[write]) };
        let background = vk::ClearValue { color: vk::ClearColorValue { float32: BACKGROUND } };
        let colour = [describe_attachment(&self.colour).load_op(vk::AttachmentLoadOp::CLEAR).clear_value(background)];
        let depth = describe_attachment(&self.depth);
        let info = vk::RenderingInfo::default().color_attachments(&colour).depth_attachment(&depth);
        self.draw(commands, self.pipelines.colour, info, scene, camera);
    }

    /// Copies the colour image to the buffer that [`Renderer::read_pixels`] reads.
    pub fn record_readback(&self, commands: vk::CommandBuffer) {
        let region = vk::BufferImageCopy::default()
            .image_subresource(
                vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1),
            )
            .image_extent(vk::Extent3D { width: self.size.x, height: self.size.y, depth: 1 });
        let host_read_barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COPY)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        // SAFETY: the image is in `GENERAL`, and the buffer was sized for all its texels.
        unsafe {
            self.device.cmd_copy_image_to_buffer(
                commands,
                self.colour.handle,
                vk::ImageLayout::GENERAL,
                self.readback.handle,
                &[region],
            );
            self.device
                .cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&host_read_barrier));
        }
    }

    /// Linear RGB, in row-major order.
    pub fn read_pixels(&self) -> Vec<Vec3> {
        let texels: &[[f16; 4]] = bytemuck::cast_slice(self.readback.memory.mapped_slice().unwrap_or_default());
        texels[..self.size.element_product() as usize]
            .iter()
            .map(|texel| Vec3::from_slice(&texel.map(f32::from)))
            .collect()
    }

    fn draw(
        &self,
        commands: vk::CommandBuffer,
        pipeline: vk::Pipeline,
        info: vk::RenderingInfo,
        scene: &Scene,
        camera: &Camera,
    ) {
        let (toward_sun, sun_irradiance) = match scene.lights.lights.first().map(|light| light.source) {
            Some(Source::Sun { toward, irradiance, .. }) => (toward.normalize(), irradiance),
            _ => Default::default(),
        };
        let area = vk::Rect2D::from(vk::Extent2D { width: self.size.x, height: self.size.y });
        let viewport = vk::Viewport {
            width: self.size.x as f32,
            height: self.size.y as f32,
            max_depth: 1.0,
            ..Default::default()
        };
        let device = self.device;
        // SAFETY: the attachments match the pipeline, and each posed body has every vertex that the indices name.
        unsafe {
            device.cmd_begin_rendering(commands, &info.render_area(area).layer_count(1));
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[area]);
            device.cmd_bind_index_buffer(commands, self.indices.handle, 0, vk::IndexType::UINT32);
            for body in scene.instances.iter().filter_map(|instance| instance.posed()) {
                let eye_from_body = Mat4::from_translation((body.origin - camera.eye()).as_vec3());
                let push = Push {
                    clip_from_body: (camera.clip_from_eye() * eye_from_body).to_cols_array(),
                    positions: body.positions,
                    normals: body.normals,
                    toward_sun,
                    sun_irradiance,
                    sky_radiance: scene.lights.environment.radiance,
                    padding: 0,
                };
                let stages = vk::ShaderStageFlags::ALL_GRAPHICS;
                device.cmd_push_constants(commands, self.pipelines.layout, stages, 0, bytemuck::bytes_of(&push));
                device.cmd_draw_indexed(commands, self.index_count, 1, 0, 0, 0);
            }
            device.cmd_end_rendering(commands);
        }
    }
}

fn describe_attachment(image: &Image) -> vk::RenderingAttachmentInfo<'static> {
    vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(vk::ImageLayout::GENERAL)
}

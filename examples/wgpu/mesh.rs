//! The program's own mesh, in plain wgpu: a sphere, and a torus around the hair that hangs from it.

use std::f32::consts::TAU;

use cowlick::glam::{Mat4, Vec2, Vec3};
use wgpu::util::DeviceExt;

pub const COLOUR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const TORUS_CENTRE: Vec3 = Vec3::new(0.0, -0.2, 0.0);
pub const TORUS_RADIUS: f32 = 0.17;
const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.05, g: 0.06, b: 0.12, a: 1.0 };

pub struct Mesh {
    pipeline: wgpu::RenderPipeline,
    camera: wgpu::BindGroup,
    vertices: wgpu::Buffer,
    vertex_count: u32,
}

impl Mesh {
    pub fn new(device: &wgpu::Device, clip_from_world: Mat4) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("mesh.wgsl"));
        let layout = wgpu::VertexBufferLayout {
            array_stride: size_of::<[Vec3; 3]>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3],
        };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(layout)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(COLOUR_FORMAT.into())],
            }),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            primitive: Default::default(),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let create_buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        let matrix = create_buffer(bytemuck::bytes_of(&clip_from_world), wgpu::BufferUsages::UNIFORM);
        let camera = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: matrix.as_entire_binding() }],
        });
        let sphere = generate_torus(Vec3::ZERO, 0.0, 0.1, Vec3::new(0.1, 0.07, 0.06));
        let vertices: Vec<_> =
            sphere.chain(generate_torus(TORUS_CENTRE, TORUS_RADIUS, 0.014, Vec3::new(0.05, 0.8, 0.3))).collect();
        let vertex_count = vertices.len() as u32;
        Self {
            pipeline,
            camera,
            vertices: create_buffer(bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX),
            vertex_count,
        }
    }

    pub fn draw(&self, encoder: &mut wgpu::CommandEncoder, colour: &wgpu::TextureView, depth: &wgpu::TextureView) {
        let store = wgpu::StoreOp::Store;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: colour,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(BACKGROUND), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.camera, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.draw(0..self.vertex_count, 0..1);
    }
}

/// The position, normal and colour of each triangle's vertices. A `major_radius` of 0 gives a sphere.
fn generate_torus(centre: Vec3, major_radius: f32, minor_radius: f32, colour: Vec3) -> impl Iterator<Item = [Vec3; 3]> {
    const STEPS: u32 = 64;
    let get_quad_vertices =
        |quad| [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(x, y)| [quad % STEPS + x, quad / STEPS + y]);
    (0..STEPS * STEPS).flat_map(get_quad_vertices).map(move |steps| {
        let [major_direction, minor_direction] = steps.map(|step| Vec2::from_angle(TAU * step as f32 / STEPS as f32));
        let outward = Vec3::new(major_direction.x, 0.0, major_direction.y);
        let normal = outward * minor_direction.x + Vec3::Y * minor_direction.y;
        [centre + major_radius * outward + minor_radius * normal, normal, colour]
    })
}

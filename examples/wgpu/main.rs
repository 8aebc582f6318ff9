//! An ordinary wgpu program whose mesh and cowlick's hair occlude each other. `bridge.rs` shares the device.
//!
//! `cargo run --release -p cowlick-wgpu --example wgpu [OUT.png]`

mod bridge;
mod mesh;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use anyhow::{Context, Result};
use cowlick::glam::{Mat4, UVec2, Vec3};
use cowlick::gpu::Gpu;
use cowlick::scene::{Assets, Scene, SceneFile};
use cowlick::{Hair, Target};
use half::f16;
use image::RgbImage;

use self::mesh::Mesh;

fn main() -> Result<()> {
    let image = render(&load_scene_file()?, 768, 30, wgpu::InstanceFlags::from_env_or_default())?;
    Ok(image.save(std::env::args().nth(1).unwrap_or("wgpu.png".into()))?)
}

fn load_scene_file() -> Result<SceneFile> {
    Ok(SceneFile::parse(include_str!("scene.toml"), "scene.toml")?)
}

/// Returns the last of `frame_count` square frames. `resolution` is a multiple of 32, to align rows to 256 bytes.
fn render(file: &SceneFile, resolution: u32, frame_count: u32, flags: wgpu::InstanceFlags) -> Result<RgbImage> {
    let backends = wgpu::Backends::VULKAN;
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, ..defaults });
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue, gpu) = bridge::request_device(&adapter, &Default::default())?;
    let result = render_frames(&device, &queue, &gpu, file, resolution, frame_count);
    // The `Gpu` may drop only when its work is done, even after an error.
    device.poll(wgpu::PollType::wait_indefinitely())?;
    download_image(&device, &queue, &result?)
}

fn render_frames(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    gpu: &Gpu,
    file: &SceneFile,
    resolution: u32,
    frame_count: u32,
) -> Result<wgpu::Texture> {
    use wgpu::TextureUsages as Usage;
    let mut scene = Scene::new(Assets::load(gpu, file.clone(), None)?);
    let mut hair = Hair::new(gpu)?;
    let view = scene.view(UVec2::splat(resolution));
    // Y points up in wgpu's clip space, and down in Vulkan's.
    let flip_y = Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0));
    let mesh =
        Mesh::new(device, flip_y * view.camera.clip_from_eye() * Mat4::from_translation(-view.camera.eye().as_vec3()));
    let colour = create_attachment(device, resolution, mesh::COLOUR_FORMAT, Usage::STORAGE_BINDING | Usage::COPY_SRC);
    let depth = create_attachment(device, resolution, mesh::DEPTH_FORMAT, Usage::TEXTURE_BINDING);

    let mut in_flight = VecDeque::new();
    for _ in 0..frame_count {
        if in_flight.len() == bridge::FRAMES_IN_FLIGHT {
            device.poll(wgpu::PollType::Wait { submission_index: in_flight.pop_front(), timeout: None })?;
        }
        let mut encoder = device.create_command_encoder(&Default::default());
        mesh.draw(&mut encoder, &colour, &depth);
        // SAFETY: the frame `FRAMES_IN_FLIGHT` earlier has finished, the mesh was just drawn into both textures, and
        // `hair_commands` is submitted once below.
        let (hair_commands, recorded) = unsafe {
            let scene_depth = Some(bridge::share_texture(&mut encoder, &depth)?);
            let target = Target { scene_depth, ..Target::new(bridge::share_texture(&mut encoder, &colour)?) };
            gpu.begin_frame();
            bridge::record(device, gpu, |recorder| {
                hair.simulate(recorder, &mut scene.instances, &scene.world, 1.0 / 60.0)?;
                hair.light(recorder, &scene.instances, &scene.lights)?;
                hair.draw(recorder, &scene.instances, &view, &target)
            })?
        };
        in_flight
            .push_back(queue.submit([encoder.finish(), hair_commands]).context("wgpu failed to submit the frame")?);
        recorded?;
    }
    Ok(colour.texture().clone())
}

fn create_attachment(
    device: &wgpu::Device,
    resolution: u32,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: resolution, height: resolution, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

fn download_image(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture) -> Result<RgbImage> {
    let resolution = texture.width();
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let row_bytes = resolution * size_of::<[f16; 4]>() as u32;
    let size = u64::from(row_bytes * resolution);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let texels: Vec<[f16; 4]> = bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..)?);
    let encode = |linear: f16| (255.0 * linear.to_f32().powf(1.0 / 2.2)) as u8;
    Ok(RgbImage::from_fn(resolution, resolution, |x, y| {
        let [red, green, blue, _] = texels[(y * resolution + x) as usize].map(encode);
        [red, green, blue].into()
    }))
}

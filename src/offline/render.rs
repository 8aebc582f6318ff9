//! Renders a scene's frames to memory or to image files.

use std::path::Path;
use std::sync::OnceLock;

use glam::UVec2;
use half::f16;

use super::error::{Result, ensure_argument};
use super::frame_path::expand_frame_path;
use super::image_io::{ImageFormat, download_image};
use super::runner::SceneRunner;
use super::sequence::FrameSequence;
use super::writer_pool::choose_writer_count;
use crate::gpu::{Headless, Readback, Recorder};
use crate::scene::Scene;
use crate::{Detail, MAX_IMAGE_SIZE, Raster, View};

/// How the scene's camera view is rendered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderSettings {
    /// Width and height in pixels, each from 1 to [`MAX_IMAGE_SIZE`](crate::MAX_IMAGE_SIZE).
    pub size: UVec2,
    /// The rasteriser. `None` selects mesh shaders where the device has them.
    pub raster: Option<Raster>,
    /// The level of detail.
    pub detail: Detail,
}

impl RenderSettings {
    /// Settings with the device's default rasteriser and automatic level of detail.
    pub fn new(size: UVec2) -> Self {
        Self { size, raster: None, detail: Detail::Auto }
    }
}

/// A rendered frame in CPU memory. Pixels are RGBA in row-major order, top row first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FramePixels {
    /// Width and height in pixels.
    pub size: UVec2,
    /// Linear RGB with premultiplied alpha, before exposure: the contents of an EXR file.
    pub linear: Vec<[f32; 4]>,
    /// Tone-mapped sRGB with straight alpha: the contents of a PNG file.
    pub display: Vec<[u8; 4]>,
}

/// Simulates `scene` from frame 0 to `frame` at `fps` frames per second, and renders that frame to memory.
///
/// `scene` must have been loaded on `device`. To render it again, make another with [`Scene::new`] from a clone of its
/// assets, which shares the grooms.
///
/// # Errors
/// If an argument is out of range, or the GPU fails.
pub fn render_frame(
    device: &mut Headless,
    scene: Scene,
    settings: &RenderSettings,
    frame: u32,
    fps: f64,
) -> Result<FramePixels> {
    let sequence = FrameSequence::new(frame..=frame, fps)?;
    let pixels = OnceLock::new();
    let store_pixels = |_, images: Vec<Vec<u32>>| {
        let linear: &[[f16; 4]] = bytemuck::cast_slice(&images[0]);
        pixels.get_or_init(|| FramePixels {
            size: settings.size,
            linear: linear.iter().map(|pixel| pixel.map(f16::to_f32)).collect(),
            display: bytemuck::cast_slice(&images[1]).to_vec(),
        });
        Ok(())
    };
    render_images(device, scene, settings, &sequence, &[ImageFormat::Exr, ImageFormat::Png], store_pixels, |_| {})?;
    Ok(pixels.into_inner().expect("the sequence has one output frame"))
}

/// Renders each frame of `sequence` to a PNG or EXR file. Each run of `#` in `output` becomes the frame number.
///
/// `scene` must have been loaded on `device`. `on_progress` is called after each submission to the GPU with the number
/// of frames submitted, up to [`FrameSequence::simulated_frame_count`].
///
/// # Errors
/// Before any frame is rendered: if `settings.size` is out of range, or `output` has another extension, gives two
/// frames the same file, or names one of the scene's inputs. After that: if the GPU or a write fails.
pub fn render_sequence(
    device: &mut Headless,
    scene: Scene,
    settings: &RenderSettings,
    sequence: &FrameSequence,
    output: &Path,
    on_progress: impl FnMut(u32),
) -> Result<()> {
    let format = ImageFormat::from_path(output)?;
    sequence.validate_output_paths(output, &scene.assets().list_source_files())?;
    let write_file =
        |frame, images: Vec<Vec<u32>>| format.write(&expand_frame_path(output, frame), settings.size, &images[0]);
    render_images(device, scene, settings, sequence, &[format], write_file, on_progress)
}

/// Calls `write` with each output frame's number and its uncompressed pixels for each of `formats`.
fn render_images(
    device: &mut Headless,
    scene: Scene,
    settings: &RenderSettings,
    sequence: &FrameSequence,
    formats: &[ImageFormat],
    write: impl Fn(u32, Vec<Vec<u32>>) -> Result<()> + Sync,
    on_progress: impl FnMut(u32),
) -> Result<()> {
    let RenderSettings { size, raster, detail } = *settings;
    let is_size_valid = size.min_element() >= 1 && size.max_element() <= MAX_IMAGE_SIZE;
    ensure_argument!(is_size_valid, "size must be from 1 to {} pixels on each axis, got {size}", MAX_IMAGE_SIZE);
    let view = View { raster, detail, ..scene.view(size) };
    let mut runner = SceneRunner::new(device.gpu(), scene)?;
    let record = |recorder: &mut Recorder, frame_time, buffers: Option<&[Readback<u32>]>| {
        let Some(buffers) = buffers else { return runner.advance(recorder, frame_time, &[(view, size)]) };
        let images = runner.record_frame(recorder, frame_time, &view, size)?;
        formats.iter().zip(buffers).try_for_each(|(format, buffer)| match format {
            ImageFormat::Exr => download_image(recorder, &images.linear, buffer),
            ImageFormat::Png => download_image(recorder, &images.display, buffer),
        })
    };
    let buffer_lengths: Vec<_> = formats.iter().map(|format| format.count_words(size)).collect();
    sequence.run(device, &buffer_lengths, choose_writer_count(), record, write, on_progress)
}

//! Writes a scene's simulated strands to groom files.

use std::path::Path;
use std::sync::OnceLock;

use glam::Vec3;
use parking_lot::Mutex;

use super::error::{OfflineError, Result, ensure_argument};
use super::frame_path::expand_frame_path;
use super::runner::SceneRunner;
use super::sequence::FrameSequence;
use super::writer_pool::choose_writer_count;
use crate::formats::{self, OutputFile, UsdAnimation};
use crate::gpu::{Headless, Readback, Recorder};
use crate::groom::Strands;
use crate::scene::Scene;

/// Diagnostics from [`export_sequence`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportReport {
    /// The strand attributes that the output format cannot store, such as `widths`.
    pub unsupported_attributes: Vec<&'static str>,
}

/// Simulates `scene` at full detail, and writes the strands of each frame of `sequence` in world space and input order.
///
/// Each run of `#` in `output` becomes the frame number. A USD file with no `#` holds all frames as time samples.
/// `scene` and `on_progress` are as in [`render_sequence`](super::render_sequence).
///
/// # Errors
/// Before any frame is simulated: if `scene` has no groom, or `output` has no writable format, gives two frames the
/// same file, or names one of the scene's inputs. After that: if the GPU or a write fails.
pub fn export_sequence(
    device: &mut Headless,
    scene: Scene,
    sequence: &FrameSequence,
    output: &Path,
    on_progress: impl FnMut(u32),
) -> Result<ExportReport> {
    formats::ensure_writable_format(output)?;
    let inputs = scene.assets().list_source_files();
    let parts: Vec<_> = (scene.instances.iter())
        .flat_map(|instance| instance.parts.iter().map(|part| (instance.transform.translation, part.groom.clone())))
        .collect();
    ensure_argument!(!parts.is_empty(), "scene must have at least one groom to export, got 0");
    let mut runner = SceneRunner::new(device.gpu(), scene)?;
    let point_counts = runner.point_counts();

    let unsupported_attributes = OnceLock::new();
    let merge_parts = |part_points: Vec<Vec<Vec3>>| -> Result<Strands> {
        let mut strands = Strands::default();
        for ((origin, groom), mut points) in parts.iter().zip(part_points) {
            points.iter_mut().for_each(|point| *point = (origin + point.as_dvec3()).as_vec3());
            strands.append(groom.to_strands(&points)?);
        }
        unsupported_attributes.get_or_init(|| formats::list_unsupported_attributes(output, &strands));
        Ok(strands)
    };
    let record = |recorder: &mut Recorder, frame_time, buffers: Option<&[Readback<Vec3>]>| {
        runner.advance(recorder, frame_time, &[])?;
        runner.export(recorder, buffers.unwrap_or_default())
    };

    if !sequence.is_single_frame() && UsdAnimation::supports_path(output) && expand_frame_path(output, 0) == output {
        OutputFile::ensure_not_an_input(output, inputs).map_err(OfflineError::OutputPath)?;
        let animation = Mutex::new(UsdAnimation::create(output, sequence.fps())?);
        let append_frame = |frame, points| Ok(animation.lock().push(frame, &merge_parts(points)?)?);
        // A single writer keeps the time samples in order.
        sequence.run(device, &point_counts, 1, record, append_frame, on_progress)?;
        animation.into_inner().finish()?;
    } else {
        sequence.validate_output_paths(output, &inputs)?;
        let write_file = |frame, points| Ok(formats::write(expand_frame_path(output, frame), &merge_parts(points)?)?);
        sequence.run(device, &point_counts, choose_writer_count(), record, write_file, on_progress)?;
    }
    Ok(ExportReport { unsupported_attributes: unsupported_attributes.into_inner().unwrap_or_default() })
}

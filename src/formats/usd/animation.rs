//! Writes a frame range as one time-sampled USD file.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use bytemuck::cast_slice;

use super::curves_layer::{TimeSamples, compute_bounds};
use super::write::write;
use crate::formats::error::{Result, invalid};
use crate::formats::format::{Format, UsdEncoding};
use crate::formats::{FormatError, FormatErrorKind, OutputFile};
use crate::geometry::Aabb;
use crate::groom::Strands;

/// Writes animated strands to one time-sampled USD file, in metres and Y up. Frames are buffered on disk, not in
/// memory, and the file is created atomically by [`finish`](Self::finish).
#[derive(Debug)]
pub struct UsdAnimation {
    path: PathBuf,
    file: OutputFile,
    encoding: UsdEncoding,
    first_frame: Option<Strands>,
    samples: TimeSamples,
}

impl UsdAnimation {
    /// Whether the extension of `path` is `.usd`, `.usda`, `.usdc` or `.usdz`. The comparison is case-insensitive.
    pub fn supports_path(path: impl AsRef<Path>) -> bool {
        matches!(Format::from_path(path.as_ref()), Some(Format::Usd(_)))
    }

    /// Starts a file whose time codes are frame numbers.
    ///
    /// # Errors
    /// If `path` has no USD extension, or the file cannot be written.
    pub fn create(path: impl AsRef<Path>, frames_per_second: f64) -> Result<Self, FormatError> {
        let path = path.as_ref();
        let create_file = || {
            let Some(Format::Usd(encoding)) = Format::from_path(path) else {
                return Err(invalid!("only .usd, .usda, .usdc and .usdz can store several frames"));
            };
            let file = OutputFile::create(path)?;
            let samples = TimeSamples {
                frames_per_second,
                frames: Vec::new(),
                bounds: None,
                arrays: file.create_scratch_file()?,
            };
            Ok(Self { path: path.to_owned(), file, encoding, first_frame: None, samples })
        };
        create_file().map_err(|error| error.with_path(path))
    }

    /// Adds a frame. Attributes other than the points are taken from the first frame.
    ///
    /// # Errors
    /// If `frame` is not greater than the previous one, the strands' point counts differ from the first frame's, or the
    /// disk is full.
    pub fn push(&mut self, frame: u32, strands: &Strands) -> Result<(), FormatError> {
        let TimeSamples { frames, bounds, arrays, .. } = &mut self.samples;
        let mut append_frame = || {
            if self.first_frame.get_or_insert_with(|| strands.clone()).ends != strands.ends {
                return Err(invalid!("frame {frame} must have the same strand and point counts as the first frame"));
            } else if let Some(previous) = frames.last().filter(|&&previous| previous >= frame) {
                return Err(invalid!("frame must be greater than the previous frame ({previous}), got {frame}"));
            }
            arrays.write_all(&(strands.points.len() as u64).to_le_bytes())?;
            arrays.write_all(cast_slice(&strands.points))?;
            frames.push(frame);
            *bounds = bounds.iter().copied().chain(compute_bounds(strands)).reduce(Aabb::union);
            Ok(())
        };
        append_frame().map_err(|error| error.with_path(&self.path))
    }

    /// Writes the file and renames it to its destination.
    ///
    /// # Errors
    /// If no frame was added, or the file cannot be written.
    pub fn finish(mut self) -> Result<(), FormatError> {
        let write_file = || {
            let first_frame = self.first_frame.ok_or_else(|| invalid!("has no frames"))?;
            self.samples.arrays.rewind()?;
            write(&mut self.file, self.encoding, &first_frame, Some(&self.samples))?;
            Ok(self.file.finish()?)
        };
        write_file().map_err(|error: FormatErrorKind| error.with_path(&self.path))
    }
}

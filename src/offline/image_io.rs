//! Image readback, and PNG and EXR output.

use std::error::Error;
use std::iter;
use std::path::Path;

use bytemuck::Pod;
use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use glam::UVec2;
use half::f16;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::error::{OfflineError, Result, ensure_argument};
use crate::formats::OutputFile;
use crate::gpu::{self, Readback, Recorder};

/// An image file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    /// Tone-mapped sRGB with straight alpha, from four bytes per pixel.
    Png,
    /// Linear RGB with premultiplied alpha, from four half floats per pixel.
    Exr,
}

impl ImageFormat {
    /// The format that the extension of `path` names, in any letter case.
    ///
    /// # Errors
    /// If the extension is neither `png` nor `exr`.
    pub fn from_path(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("exr") => Ok(Self::Exr),
            _ => Err(OfflineError::InvalidArgument(format!(
                "{}: an image file name must end in .png or .exr",
                path.display()
            ))),
        }
    }

    /// The number of 32-bit words in an uncompressed image of `size` pixels.
    pub fn count_words(self, size: UVec2) -> usize {
        size.x as usize * size.y as usize * if self == Self::Exr { 2 } else { 1 }
    }

    /// Writes an image file atomically. `words` holds the pixels in row-major order, top row first.
    ///
    /// # Errors
    /// If the length of `words` does not match `size`, or the file cannot be written.
    pub fn write(self, path: &Path, size: UVec2, words: &[u32]) -> Result<()> {
        let expected = self.count_words(size);
        ensure_argument!(
            words.len() == expected,
            "words must have length {expected} for size {size}, got {}",
            words.len()
        );
        self.encode_file(path, size, words).map_err(|error| {
            // The encoders repeat their source in their own message, so only the root cause is reported.
            let root_cause = iter::successors(error.source(), |&cause| cause.source()).last().unwrap_or(&*error);
            OfflineError::ImageFile { path: path.into(), cause: root_cause.to_string() }
        })
    }

    fn encode_file(self, path: &Path, size: UVec2, words: &[u32]) -> Result<(), Box<dyn Error>> {
        let mut file = OutputFile::create(path)?;
        match self {
            Self::Png => {
                let bytes = bytemuck::cast_slice(words);
                PngEncoder::new(&mut file).write_image(bytes, size.x, size.y, ExtendedColorType::Rgba8)?;
            }
            Self::Exr => {
                let pixels: &[[f16; 4]] = bytemuck::cast_slice(words);
                let width = size.x as usize;
                let channels = SpecificChannels::rgba(|Vec2(x, y)| <(_, _, _, _)>::from(pixels[y * width + x]));
                let image = Image::from_encoded_channels((width, size.y as usize), Encoding::SMALL_LOSSLESS, channels);
                image.write().to_unbuffered(&mut file)?;
            }
        }
        Ok(file.finish()?)
    }
}

/// Records a copy of `image` into `texels`, which the CPU can read once the frame has finished.
///
/// # Errors
/// As [`Recorder::pass`].
pub fn download_image<T: Pod>(recorder: &mut Recorder, image: &gpu::Image, texels: &Readback<T>) -> crate::Result<()> {
    recorder.pass("stage download", |pass| {
        pass.copy_image(image, texels.buffer());
        Ok(())
    })
}

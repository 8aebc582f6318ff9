//! Writes strands in any USD encoding, static or time-sampled.
//!
//! The `openusd` crate writes only what fits in memory, and Pixar's library finds no prims in its binary files.

use std::io::{self, Write};
use std::mem::ManuallyDrop;

use zip::write::{SimpleFileOptions, ZipWriter};

use super::curves_layer::{Layer, TimeSamples};
use super::write_usda::write_usda;
use super::write_usdc::write_usdc;
use crate::formats::OutputFile;
use crate::formats::error::{Result, invalid};
use crate::formats::format::UsdEncoding;
use crate::groom::Strands;

pub fn write(
    file: &mut OutputFile,
    encoding: UsdEncoding,
    strands: &Strands,
    samples: Option<&TimeSamples>,
) -> Result<()> {
    let layer = Layer::new(strands, samples);
    match encoding {
        UsdEncoding::Text => write_usda(file, &layer)?,
        UsdEncoding::Binary => write_usdc(file, &layer)?,
        UsdEncoding::Package => {
            let frame_count = samples.map_or(0, |samples| samples.frames.len());
            let estimated_size = strands.points.len() * (28 + 12 * frame_count) + 32 * strands.len();
            // Pixar's library does not read ZIP64.
            if estimated_size >= u32::MAX as usize {
                return Err(invalid!(
                    "would be about {estimated_size} bytes, over the 4 GB limit of .usdz: write a .usdc"
                ));
            }
            // If dropped after a failure, `ZipWriter` would retry and print to stderr.
            let mut package = ManuallyDrop::new(ZipWriter::new(file));
            let options = SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored);
            package.start_file("hair.usdc", options.with_alignment(64)).map_err(io::Error::from)?;
            write_usdc(&mut *package, &layer)?;
            package.flush()?;
            ManuallyDrop::into_inner(package).finish().map_err(io::Error::from)?;
        }
    }
    Ok(())
}

//! The zip archive of a `.usdz`.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipError;

use crate::formats::error::{Result, invalid};
use crate::formats::format::{Format, UsdEncoding};
use crate::formats::signature;

pub fn is_package(path: &Path) -> bool {
    Format::from_path(path) == Some(Format::Usd(UsdEncoding::Package))
}

pub fn open_archive(path: &Path) -> Result<ZipArchive<File>> {
    ZipArchive::new(File::open(path)?).or_else(|_| {
        let prefix = signature::read_prefix(path)?;
        signature::check_extension(path, &prefix)?;
        Err(match prefix.starts_with(b"PK") {
            true => {
                invalid!("is truncated or corrupt: the zip directory at the end of a .usdz is missing or unreadable")
            }
            false => invalid!("is not a USD package: a .usdz must be a zip archive"),
        })
    })
}

/// Reads the file `name` from the package at `path`.
pub fn read_entry(path: &Path, name: &str) -> Result<Vec<u8>> {
    if is_package(Path::new(name)) || name.ends_with(']') {
        return Err(invalid!("is a package within a package, which cannot be read: extract the outer one"));
    }
    let make_corrupt_error = || invalid!("is corrupt: its data does not match the package's zip directory");
    let mut package = open_archive(path)?;
    let package_size = fs::metadata(path)?.len();
    let entry = package.by_name(name).map_err(|error| match error {
        ZipError::FileNotFound => invalid!("is not in the package"),
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            invalid!("is encrypted or compressed: a .usdz must store its files unencrypted and uncompressed")
        }
        _ => make_corrupt_error(),
    })?;
    // The specification forbids compression. Some tools compress anyway, at ratios far below this limit.
    let max_size = 64 * package_size;
    let mut bytes = Vec::with_capacity(entry.size().min(package_size) as usize);
    entry.take(max_size).read_to_end(&mut bytes).map_err(|_| make_corrupt_error())?;
    if bytes.len() as u64 == max_size {
        return Err(invalid!("decompresses to {max_size} bytes or more: a .usdz must store its files uncompressed"));
    }
    Ok(bytes)
}

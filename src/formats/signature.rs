//! Detects a wrong extension from a file's signature (magic number).

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::error::{Result, invalid};

const EXPORT_CURVES_ADVICE: &str = "export the hair as Alembic or USD curves";
const SAVE_UTF_8_ADVICE: &str = "save it as UTF-8";

/// Each entry is a signature, the extensions that it is valid for, a description, and the advice for any other
/// extension.
const SIGNATURES: [(&[u8], &[&str], &str, &str); 14] = [
    (b"PXR-USDC", &["usdc", "usd"], "binary USD", "rename it to end in .usdc or .usd"),
    (b"#usda", &["usda", "usd"], "USD text", "rename it to end in .usda or .usd"),
    (b"PK\x03\x04", &["usdz"], "a zip archive", "rename it to end in .usdz if it is a USD package, or else extract it"),
    (b"Ogawa", &["abc"], "Alembic", "rename it to end in .abc"),
    (b"\x89HDF", &["abc"], "an HDF5 file", "rename it to end in .abc if it is Alembic"),
    (b"HAIR", &["hair"], "in the .hair format", "rename it to end in .hair"),
    (b"Kaydara FBX", &[], "an FBX file", EXPORT_CURVES_ADVICE),
    (b"glTF", &[], "binary glTF", EXPORT_CURVES_ADVICE),
    (b"BLENDER", &[], "a .blend file", EXPORT_CURVES_ADVICE),
    (b"\x1f\x8b\x08", &[], "compressed with gzip", "decompress it"),
    (b"\xff\xfe#\0", &[], "UTF-16 text", SAVE_UTF_8_ADVICE),
    (b"\xfe\xff\0#", &[], "UTF-16 text", SAVE_UTF_8_ADVICE),
    (b"version https://git-lfs", &[], "a Git LFS pointer", "run `git lfs pull`"),
    (b"<!DOCTYPE html", &[], "a web page", "download the file that it links to"),
];

/// Reads enough of a file's first bytes for [`check_extension`].
pub(super) fn read_prefix(path: &Path) -> io::Result<Vec<u8>> {
    let mut prefix = Vec::new();
    File::open(path)?.take(64).read_to_end(&mut prefix).map(|_| prefix)
}

/// Fails if `contents` starts with a known signature that is not valid for the extension of `path`.
pub(super) fn check_extension(path: &Path, contents: &[u8]) -> Result<()> {
    let contents = contents.strip_prefix("\u{feff}".as_bytes()).unwrap_or(contents);
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    match SIGNATURES.iter().find(|(signature, ..)| contents.starts_with(signature)) {
        Some((_, extensions, description, advice)) if !extensions.contains(&&*extension) => {
            Err(invalid!("is named .{extension}, but is {description}: {advice}"))
        }
        _ => Ok(()),
    }
}

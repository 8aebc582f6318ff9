//! Groom file readers and writers. Each reader returns curves as its format stores them, and `evaluate` tessellates
//! them into polylines.

mod alembic;
mod atomic_file;
mod binary_reader;
mod curves;
mod error;
mod evaluate;
mod format;
mod groom_file;
mod hair;
mod hair_salon;
mod hierarchy;
mod in_place;
mod nurbs;
mod obj;
mod parallel_format;
mod signature;
mod spline;
mod statistics;
mod tessellate;
mod tfx;
mod usd;

use std::fs;
use std::path::Path;

pub use atomic_file::OutputFile;
pub use error::{FormatError, FormatErrorKind};
use format::Format;
pub use groom_file::GroomFile;
pub use statistics::CurveStatistics;
pub use usd::UsdAnimation;

use crate::groom::Strands;

/// Whether `path` has an extension that [`read`] supports. The comparison is case-insensitive.
pub fn is_groom_file(path: impl AsRef<Path>) -> bool {
    Format::from_path(path.as_ref()).is_some()
}

/// Reads an `.abc`, `.usd`, `.usda`, `.usdc`, `.usdz`, `.hair`, `.tfx`, `.obj` or `.data` file at its first frame.
///
/// # Errors
/// If the file cannot be read, is corrupt, exceeds a size limit, or contains no usable curve.
pub fn read(path: impl AsRef<Path>) -> Result<GroomFile, FormatError> {
    let path = path.as_ref();
    let read_file = || {
        let format = Format::from_path(path).ok_or(FormatErrorKind::UnknownFormat)?;
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(FormatErrorKind::Invalid("is not a regular file".into()));
        } else if metadata.len() == 0 {
            return Err(FormatErrorKind::NoCurves("the file is empty"));
        }
        let contents = match format {
            Format::Alembic => alembic::read(path),
            Format::Hair => hair::read(path),
            Format::HairSalon => hair_salon::read(path),
            Format::Obj => obj::read(path),
            Format::Tfx => tfx::read(path),
            Format::Usd(_) => usd::read(path),
        };
        let file = contents.and_then(|mut contents| {
            contents.sources.insert(0, path.to_owned());
            evaluate::evaluate_contents(contents)
        });
        // Checked only after a failure: a format without a signature can match another's by chance.
        file.or_else(|error| signature::check_extension(path, &signature::read_prefix(path)?).and(Err(error)))
    };
    read_file().map_err(|error| error.with_path(path))
}

/// Writes `strands` atomically as `.hair`, `.tfx`, `.obj`, `.usd`, `.usda`, `.usdc` or `.usdz`.
///
/// # Errors
/// If `path` has another extension, the format cannot represent `strands`, or the file cannot be written.
///
/// # Panics
/// If an optional array of `strands` is shorter than its point count or strand count.
pub fn write(path: impl AsRef<Path>, strands: &Strands) -> Result<(), FormatError> {
    let path = path.as_ref();
    let write_file = || {
        let encode = select_encoder(path)?;
        let mut file = OutputFile::create(path)?;
        encode(&mut file, strands)?;
        Ok(file.finish()?)
    };
    write_file().map_err(|error: FormatErrorKind| error.with_path(path))
}

/// Checks that [`write()`] supports the extension of `path`, so that a caller can fail before doing any work.
///
/// # Errors
/// If it does not.
pub fn ensure_writable_format(path: impl AsRef<Path>) -> Result<(), FormatError> {
    select_encoder(path.as_ref()).map(drop).map_err(|error| error.with_path(path.as_ref()))
}

/// Labels of the attributes of `strands` that [`write()`] cannot store in the format of `path`.
pub fn list_unsupported_attributes(path: impl AsRef<Path>, strands: &Strands) -> Vec<&'static str> {
    let format = Format::from_path(path.as_ref());
    let is_obj = format == Some(Format::Obj);
    let is_tfx = format == Some(Format::Tfx);
    let is_usd = matches!(format, Some(Format::Usd(_)));
    let is_any_set = |flags: &Option<Vec<bool>>| flags.as_ref().is_some_and(|flags| flags.contains(&true));
    let attributes = [
        ("widths", strands.widths.is_some(), !is_obj),
        ("colours", strands.colours.is_some(), !is_obj),
        ("root UVs", strands.root_uvs.is_some(), is_usd || is_tfx),
        ("pins", is_any_set(&strands.pinned), is_tfx),
        ("guide flags", is_any_set(&strands.guides), is_usd),
        ("groups", strands.groups.iter().flatten().any(|&group| group != 0), is_usd),
        ("skin weights", strands.skins.is_some(), false),
    ];
    let unsupported = attributes.into_iter().filter(|&(_, is_present, is_supported)| is_present && !is_supported);
    unsupported.map(|(label, ..)| label).collect()
}

type Encoder = Box<dyn Fn(&mut OutputFile, &Strands) -> Result<(), FormatErrorKind>>;

fn select_encoder(path: &Path) -> Result<Encoder, FormatErrorKind> {
    Ok(match Format::from_path(path) {
        Some(Format::Hair) => Box::new(hair::write),
        Some(Format::Obj) => Box::new(obj::write),
        Some(Format::Tfx) => Box::new(tfx::write),
        Some(Format::Usd(encoding)) => Box::new(move |file, strands| usd::write(file, encoding, strands, None)),
        _ => return Err(FormatErrorKind::UnwritableFormat),
    })
}

//! The error type of offline rendering and export.

use std::io;
use std::path::PathBuf;

use crate::formats::FormatError;

/// A failure to render or export frames.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OfflineError {
    /// An argument is out of range. The message names it and its value.
    #[error("{0}")]
    InvalidArgument(String),
    /// An output path is one of the scene's input files, or cannot be resolved.
    #[error(transparent)]
    OutputPath(io::Error),
    /// An image file cannot be encoded or written.
    #[error("cannot write {}: {cause}", path.display())]
    ImageFile {
        /// The image file.
        path: PathBuf,
        /// The root cause, as text.
        cause: String,
    },
    /// A groom file cannot be written.
    #[error(transparent)]
    GroomFile(#[from] FormatError),
    /// Recording or submitting GPU work failed.
    #[error(transparent)]
    Gpu(#[from] crate::Error),
}

pub(super) type Result<T, E = OfflineError> = std::result::Result<T, E>;

/// Returns [`OfflineError::InvalidArgument`] with the formatted message unless the condition holds.
macro_rules! ensure_argument {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err($crate::offline::OfflineError::InvalidArgument(format!($($message)*)));
        }
    };
}
pub(super) use ensure_argument;

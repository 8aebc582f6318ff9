//! Groom file errors and size limits.

use std::io;
use std::path::{Path, PathBuf};

/// A failure to read or write a groom file.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct FormatError {
    /// The path of the file.
    pub path: PathBuf,
    /// The cause.
    pub kind: FormatErrorKind,
}

/// The cause of a [`FormatError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatErrorKind {
    /// An operating system error.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// No reader supports the extension.
    #[error("a groom's name must end in .abc, .usd, .usda, .usdc, .usdz, .hair, .tfx, .obj or .data")]
    UnknownFormat,
    /// No writer supports the extension.
    #[error("a groom can be written as .hair, .tfx, .obj, .usd, .usda, .usdc or .usdz")]
    UnwritableFormat,
    /// The file is valid but contains no curves. The string gives the likely reason.
    #[error("holds no curves: {0}")]
    NoCurves(&'static str),
    /// The contents violate the format's specification, or use an unsupported feature.
    #[error("{0}")]
    Invalid(String),
    /// The file exceeds a size limit.
    #[error("has more than {limit} {quantity}, which is the limit")]
    TooLarge {
        /// The quantity that exceeds its limit, such as `strands`.
        quantity: &'static str,
        /// The maximum allowed count.
        limit: usize,
    },
}

impl FormatErrorKind {
    pub(super) fn with_path(self, path: &Path) -> FormatError {
        FormatError { path: path.to_owned(), kind: self }
    }
}

pub(super) type Result<T, E = FormatErrorKind> = std::result::Result<T, E>;

/// A `FormatErrorKind::Invalid` with a formatted message.
macro_rules! invalid {
    ($($message:tt)*) => { $crate::formats::FormatErrorKind::Invalid(format!($($message)*)) };
}
pub(super) use invalid;

/// Quotes and escapes the first 40 characters of `text`, for use in a message.
pub(super) fn quote_excerpt(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

/// The maximum count of a quantity in one file.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    max: usize,
    /// A plural noun, for messages.
    quantity: &'static str,
}

impl Limit {
    pub const STRANDS: Self = Self::new(20_000_000, "strands");
    pub const POINTS: Self = Self::new(250_000_000, "points");
    pub const OBJECTS: Self = Self::new(1_000_000, "objects and instances");
    pub const NESTING: Self = Self::new(128, "levels of nesting");

    pub const fn new(max: usize, quantity: &'static str) -> Self {
        Self { max, quantity }
    }

    /// Returns `count` if it is within the limit.
    pub fn check(self, count: usize) -> Result<usize> {
        if count <= self.max {
            Ok(count)
        } else {
            Err(FormatErrorKind::TooLarge { quantity: self.quantity, limit: self.max })
        }
    }
}

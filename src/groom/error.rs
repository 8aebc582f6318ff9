//! The error type of growth and layout, and the limits that it reports.

use crate::settings::SettingError;

pub(super) const MAX_STRANDS: usize = 16_000_000;
/// The limit on a groom's total point count, with every strand padded to the maximum point count.
pub(super) const MAX_POINTS: usize = 1 << 29;

/// An invalid input to growth, layout or interpolation.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum LayoutError {
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error("no area to grow hair on: the mesh has zero area, or its density map is zero (black) everywhere")]
    NoGrowthArea,
    #[error("{0}")]
    InvalidMesh(String),
    #[error("the groom has no strands")]
    NoStrands,
    #[error("strand {0} has fewer than two points, or a point that is not finite")]
    InvalidStrand(usize),
    #[error("Strands::{field} must cover {expected} elements, got {actual}")]
    LengthMismatch { field: &'static str, expected: usize, actual: usize },
    #[error(
        "{strands} strands of {points} points exceed the limit of {MAX_STRANDS} strands or {MAX_POINTS} points in total"
    )]
    TooLarge { strands: usize, points: usize },
}

//! Input validation for strands.

use glam::Vec3;
use rayon::prelude::*;

use super::error::{MAX_POINTS, MAX_STRANDS};
use super::{LayoutError, Strands};

/// Checks array lengths, points and size limits. Returns the maximum point count of any strand.
pub(super) fn validate_strands(strands: &Strands) -> Result<usize, LayoutError> {
    let strand_count = strands.len();
    let point_count = strands.points.len();
    let lengths = [
        ("ends", Some(*strands.ends.last().ok_or(LayoutError::NoStrands)? as usize), point_count),
        ("widths", strands.widths.as_ref().map(Vec::len), point_count),
        ("colours", strands.colours.as_ref().map(Vec::len), point_count),
        ("pinned", strands.pinned.as_ref().map(Vec::len), point_count),
        ("root_uvs", strands.root_uvs.as_ref().map(Vec::len), strand_count),
        ("groups", strands.groups.as_ref().map(Vec::len), strand_count),
        ("skins", strands.skins.as_ref().map(Vec::len), strand_count),
        ("guides", strands.guides.as_ref().map(Vec::len), strand_count),
    ];
    for (field, actual, expected) in lengths {
        if let Some(actual) = actual.filter(|&actual| actual != expected) {
            return Err(LayoutError::LengthMismatch { field, expected, actual });
        }
    }
    let is_valid = |points: &[Vec3]| points.len() >= 2 && points.iter().all(|point| point.length_squared().is_finite());
    let is_invalid = |&strand: &usize| !strands.points.get(strands.range(strand)).is_some_and(is_valid);
    if let Some(strand) = (0..strand_count).into_par_iter().find_first(is_invalid) {
        return Err(LayoutError::InvalidStrand(strand));
    }
    let max_point_count = (0..strand_count).map(|strand| strands.range(strand).len()).max().unwrap_or(0);
    validate_size(strand_count, max_point_count).map(|()| max_point_count)
}

/// Checks a groom's size against `MAX_STRANDS` and `MAX_POINTS`.
pub(crate) fn validate_size(strand_count: usize, points_per_strand: usize) -> Result<(), LayoutError> {
    if strand_count <= MAX_STRANDS && strand_count * points_per_strand <= MAX_POINTS {
        Ok(())
    } else {
        Err(LayoutError::TooLarge { strands: strand_count, points: points_per_strand })
    }
}

//! Counts, bounds and width range of a file's curves, before tessellation.

use glam::{Affine3A, Vec3, Vec3A};
use rayon::prelude::*;
use serde::Serialize;

use super::curves::CurveSet;
use super::tessellate::is_usable_point;
use crate::groom::strands::{POINTS_PER_TASK, compute_mean_scale};

/// Statistics of the stored control points, after the file's transforms, and in metres and Y up where the format
/// defines them. Bezier handles, guides and unusable curves are included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CurveStatistics {
    /// The number of curves.
    pub strands: usize,
    /// The number of control points.
    pub points: usize,
    /// The minimum corner of the control points' bounding box.
    pub bounds_min: Vec3,
    /// The maximum corner of that box.
    pub bounds_max: Vec3,
    /// The minimum full width, if the file has widths.
    pub width_min: Option<f32>,
    /// The maximum full width, if the file has widths.
    pub width_max: Option<f32>,
}

impl CurveStatistics {
    pub(super) const EMPTY: Self = Self {
        strands: 0,
        points: 0,
        bounds_min: Vec3::INFINITY,
        bounds_max: Vec3::NEG_INFINITY,
        width_min: None,
        width_max: None,
    };

    pub(super) fn accumulate(&mut self, set: &CurveSet, transform: Affine3A) {
        self.strands += set.counts.len();
        self.points += set.points.len();

        // `Vec3A` rather than `Aabb`, so that the fold uses SIMD.
        let get_current_bounds = || (Vec3A::from(self.bounds_min), Vec3A::from(self.bounds_max));
        let merge = |a: (Vec3A, Vec3A), b: (Vec3A, Vec3A)| (a.0.min(b.0), a.1.max(b.1));
        let compute_bounds = |points: &[Vec3]| {
            let transformed = points.iter().map(|&point| transform.transform_point3a(point.into()));
            transformed
                .filter(|&point| is_usable_point(point))
                .map(|point| (point, point))
                .fold(get_current_bounds(), merge)
        };
        let (min, max) = set.points.par_chunks(POINTS_PER_TASK).map(compute_bounds).reduce(get_current_bounds, merge);
        (self.bounds_min, self.bounds_max) = (min.into(), max.into());

        let scale = compute_mean_scale(transform);
        let empty_range = (f32::INFINITY, f32::NEG_INFINITY);
        let merge =
            |a: (f32, f32), b: (f32, f32)| (if b.0 < a.0 { b.0 } else { a.0 }, if b.1 > a.1 { b.1 } else { a.1 });
        let compute_range = |widths: &[f32]| {
            let transformed = widths.iter().map(|width| width * scale);
            transformed.filter(|width| width.is_finite()).map(|width| (width, width)).fold(empty_range, merge)
        };
        let current_range = self.width_min.zip(self.width_max).unwrap_or(empty_range);
        let (min, max) = set.widths.par_chunks(POINTS_PER_TASK).map(compute_range).reduce(|| current_range, merge);
        (self.width_min, self.width_max) = (min <= max).then_some((min, max)).unzip();
    }
}

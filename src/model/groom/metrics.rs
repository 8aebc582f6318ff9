//! The point counts, extent and mean dimensions of a styled groom, computed on the CPU before the GPU bakes it.

use std::f32::consts::TAU;

use glam::Vec3;
use rayon::prelude::*;

use super::packing;
use crate::geometry::{Aabb, Polyline};
use crate::groom::style::{Shape, Style};
use crate::groom::{Layout, Root};

/// A spline through this many points per turn is circular to within 2%.
const POINTS_PER_TURN: f32 = 6.0;
/// Curls add segments up to this many per strand.
const MAX_SEGMENTS: usize = 255;
/// The maximum segment length, in metres, of a grown strand before it is cut and styled, so that it follows the body.
const MAX_BASE_SEGMENT_LENGTH: f32 = 0.012;
/// Means are estimated from at most this many strands.
const MAX_SAMPLED_STRANDS: usize = 2048;

pub(super) struct GroomMetrics {
    /// Points per strand before styling.
    pub base_point_count: usize,
    /// Points per strand after styling.
    pub point_count: usize,
    /// The maximum offset of a point from its root along any axis, in metres.
    pub extent: f32,
    /// Conservative, in bind space.
    pub bounds: Aabb,
    pub mean_width: f32,
    pub mean_length: f32,
}

impl GroomMetrics {
    pub fn new(layout: &Layout, style: &Style) -> Self {
        let roots = layout.roots();
        let samples = || (0..roots.len()).step_by(roots.len().div_ceil(MAX_SAMPLED_STRANDS));
        let sample_mean = |value: &dyn Fn(usize) -> f32| samples().map(value).sum::<f32>() / samples().len() as f32;
        let strand_length = |strand: usize| match &layout.imported {
            Some(imported) => Polyline::new(imported.points(strand)).length,
            None => estimate_cut_length(&roots[strand], &style.shape),
        };
        let max_length = samples().map(strand_length).fold(0.0, f32::max);
        let turns = style.compute_min_period().map_or(0.0, |period| max_length / period);
        let curl_segments = ((turns * POINTS_PER_TURN).ceil() as usize).min(MAX_SEGMENTS);
        let base_extent = compute_base_extent(layout, &style.shape);
        let base_segments = match &layout.imported {
            Some(imported) => imported.max_point_count - 1,
            None => ((base_extent / MAX_BASE_SEGMENT_LENGTH).ceil() as usize).clamp(7, 127),
        };
        let segments = match &layout.imported {
            Some(_) => curl_segments.max(1).next_multiple_of(base_segments),
            None => curl_segments.max(style.shape.segments as usize),
        };
        // A helix is √(1 + (2π radius / period)²) times as long as its axis.
        let helix_term = |radius: f32, period: f32| (TAU * radius / period).powi(2);
        let elongation_squared = 1.0
            + helix_term(style.curl.radius, style.curl.period)
            + 0.6 * helix_term(style.wave.amplitude, style.wave.period);
        let length_fraction =
            (1.0 - style.length_variation.amount / 3.0) * (1.0 - style.length_variation.per_lock / 2.0);
        // A file's marked guides have zero width and are not drawn.
        let drawn_fraction = sample_mean(&|strand| f32::from(roots[strand].width > 0.0)).max(1e-6);
        let strand_width = |strand: usize| packing::compute_mean_width(layout, style, strand) / drawn_fraction;
        Self {
            base_point_count: base_segments + 1,
            point_count: segments + 1,
            extent: (base_extent + style.compute_max_displacement()).max(1e-6),
            bounds: layout.reach_bounds(style).into(),
            mean_width: sample_mean(&strand_width).max(1e-7)
                * (1.0 - style.taper.amount * style.taper.ramp.iter().sum::<f32>() / 5.0).max(0.1),
            mean_length: sample_mean(&strand_length)
                * elongation_squared.sqrt()
                * length_fraction
                * (1.0 - 0.5 * style.shape.graduation.abs()),
        }
    }
}

/// As [`GroomMetrics::extent`], before styling.
fn compute_base_extent(layout: &Layout, shape: &Shape) -> f32 {
    let roots = layout.roots();
    let Some(imported) = &layout.imported else {
        return shape.length * roots.par_iter().map(|root| root.length).reduce(|| 0.0, f32::max);
    };
    let strand_extent =
        |points: &[Vec3]| points.iter().map(|&point| (point - points[0]).abs().max_element()).fold(0.0, f32::max);
    (0..roots.len()).into_par_iter().map(|strand| strand_extent(imported.points(strand))).reduce(|| 0.0, f32::max)
}

/// A grown strand's length after the cut. It exceeds the drop to the hem, because hair first runs over the head.
fn estimate_cut_length(root: &Root, shape: &Shape) -> f32 {
    let hem = shape.compute_min_cut_height(root).map(|height| height + shape.hem_slope.abs() * 0.5 * shape.length);
    hem.map_or(f32::MAX, |hem| 1.25 * (root.position.y - hem).max(0.0)).min(root.length * shape.length)
}

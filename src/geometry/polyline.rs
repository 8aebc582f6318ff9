//! Polylines, parameterised and resampled by arc length.

use std::ops::{Add, Mul};

use glam::Vec3;

/// A resampled polyline that is shorter than this fraction of the original aliases its curls.
const MIN_RESAMPLED_LENGTH_RATIO: f32 = 0.93;
const SMOOTHING_SAMPLES_PER_SEGMENT: usize = 16;

/// A value that can be interpolated linearly.
pub trait Interpolable: Copy + Send + Sync + Add<Output = Self> + Mul<f32, Output = Self> {}
impl<T: Copy + Send + Sync + Add<Output = T> + Mul<f32, Output = T>> Interpolable for T {}

/// A segment index, and the fraction of that segment from 0 to 1.
pub(crate) type SegmentLocation = (usize, f32);

/// Interpolates per-point `values` within a segment.
pub(crate) fn lerp_segment<T: Interpolable>(values: &[T], (segment, fraction): SegmentLocation) -> T {
    values[segment] * (1.0 - fraction) + values[segment + 1] * fraction
}

/// Points with their curve parameter `t`, which is normalised arc length.
pub(crate) struct Polyline<'a> {
    pub points: &'a [Vec3],
    /// `t` at each point, from 0 to 1. It is uniform if `length` is zero.
    pub parameters: Vec<f32>,
    pub length: f32,
}

impl<'a> Polyline<'a> {
    /// There must be at least two points.
    pub fn new(points: &'a [Vec3]) -> Self {
        let mut length = 0.0;
        let mut parameters = Vec::with_capacity(points.len());
        parameters.push(0.0);
        parameters.extend(points.windows(2).map(|pair| {
            length += pair[0].distance(pair[1]);
            length
        }));
        for (index, t) in parameters.iter_mut().enumerate() {
            *t = if length > 0.0 { *t / length } else { index as f32 / (points.len() - 1) as f32 };
        }
        Self { points, parameters, length }
    }

    /// The segment that contains the curve parameter `t`, and the fraction within it.
    pub fn locate(&self, t: f32) -> SegmentLocation {
        let segment = self.parameters.partition_point(|&start| start <= t).clamp(1, self.parameters.len() - 1) - 1;
        let span = self.parameters[segment + 1] - self.parameters[segment];
        (segment, if span > 0.0 { ((t - self.parameters[segment]) / span).clamp(0.0, 1.0) } else { 1.0 })
    }

    /// The position at the curve parameter `t`.
    pub fn evaluate(&self, t: f32) -> Vec3 {
        let (segment, fraction) = self.locate(t);
        self.points[segment].lerp(self.points[segment + 1], fraction)
    }

    /// The direction of the first segment of non-zero length, or +Y if there is none.
    pub fn start_tangent(&self) -> Vec3 {
        self.points.iter().find_map(|&point| (point - self.points[0]).try_normalize()).unwrap_or(Vec3::Y)
    }

    /// `segment_count + 1` points, evenly spaced by arc length.
    pub fn resample(&self, segment_count: usize) -> Vec<Vec3> {
        (0..=segment_count).map(|node| self.evaluate(node as f32 / segment_count as f32)).collect()
    }

    /// As [`resample`](Self::resample), but curls that would alias are low-pass filtered, which leaves their axis.
    pub fn resample_antialiased(&self, segment_count: usize) -> Vec<Vec3> {
        let nodes = self.resample(segment_count);
        if Polyline::new(&nodes).length >= MIN_RESAMPLED_LENGTH_RATIO * self.length {
            return nodes;
        }
        let mut filtered = self.resample(segment_count * SMOOTHING_SAMPLES_PER_SEGMENT);
        for _ in 0..3 {
            filtered = apply_box_filter(&filtered, SMOOTHING_SAMPLES_PER_SEGMENT);
        }
        Polyline::new(&filtered).resample(segment_count)
    }

    /// Subdivides the segments, in proportion to their lengths, to make `point_count` points that include the
    /// original ones. Returns the location of each.
    pub fn subdivide(&self, point_count: usize) -> impl Iterator<Item = SegmentLocation> {
        let last = self.points.len() - 2;
        let subdivide_segment = move |segment: usize| {
            let steps = self.subdivided_index(segment + 1, point_count) - self.subdivided_index(segment, point_count);
            (0..steps).map(move |step| (segment, step as f32 / steps as f32))
        };
        (0..=last).flat_map(subdivide_segment).chain([(last, 1.0)])
    }

    /// The index of the original `point` in the result of [`subdivide`](Self::subdivide).
    fn subdivided_index(&self, point: usize, point_count: usize) -> usize {
        point + (self.parameters[point] * (point_count - self.points.len()) as f32).round() as usize
    }
}

/// Averages over `radius` points to each side. The window narrows toward the end points, which do not move.
fn apply_box_filter(points: &[Vec3], radius: usize) -> Vec<Vec3> {
    let mut prefix_sums = vec![Vec3::ZERO];
    points.iter().for_each(|&point| prefix_sums.push(prefix_sums[prefix_sums.len() - 1] + (point - points[0])));
    let window_mean = |index: usize| {
        let radius = radius.min(index).min(points.len() - 1 - index);
        points[0] + (prefix_sums[index + radius + 1] - prefix_sums[index - radius]) / (2 * radius + 1) as f32
    };
    (0..points.len()).map(window_mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn make_helix(turns: f32) -> Vec<Vec3> {
        let evaluate = |t: f32| {
            let (sin, cos) = (t * turns * std::f32::consts::TAU).sin_cos();
            Vec3::new(0.004 * cos, -0.1 * t, 0.004 * sin)
        };
        (0..=400).map(|i| evaluate(i as f32 / 400.0)).collect()
    }

    #[test]
    fn antialiased_resampling_reduces_tight_curls_to_their_axis() {
        for turns in [8.0, 14.0, 15.0, 16.0, 31.0] {
            let points = make_helix(turns);
            let nodes = Polyline::new(&points).resample_antialiased(15);
            assert_eq!(nodes[0], points[0]);
            assert!(nodes[2..14].iter().all(|node| node.with_y(0.0).length() < 0.0005), "{turns} turns: {nodes:?}");
        }
    }

    #[test]
    fn antialiased_resampling_preserves_resolved_curls() {
        let nodes = Polyline::new(&make_helix(4.0)).resample_antialiased(32);
        assert!(nodes.iter().all(|node| (node.with_y(0.0).length() - 0.004).abs() < 1e-5));
    }

    #[test]
    fn subdivision_preserves_every_point() {
        let points = [0.0, 0.0, 0.1, 0.7, 0.7, 1.0].map(|x| Vec3::X * x);
        let polyline = Polyline::new(&points);
        for count in 6..40 {
            let actual: Vec<_> = polyline.subdivide(count).map(|(i, t)| points[i].lerp(points[i + 1], t)).collect();
            assert_eq!(actual.len(), count);
            assert!((0..6).all(|point| actual[polyline.subdivided_index(point, count)] == points[point]));
        }
    }
}

//! Converts cubic bases to Bezier spans, and flattens Bezier spans to polylines by adaptive subdivision.

use glam::{Vec3A, Vec4};

use super::curves::{Basis, Wrap};

/// One cubic Bezier span of a curve. The `w` component is the width.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub controls: [Vec4; 4],
    /// The curve parameter at the span's start and end: 0 at the root, 1 at the tip.
    pub t_range: [f32; 2],
}

/// The vertices of a flattened curve. The `w` component is the width.
#[derive(Default)]
pub(super) struct FlattenedCurve {
    pub points: Vec<Vec4>,
    /// The curve parameter of each vertex: 0 at the root, 1 at the tip.
    pub parameters: Vec<f32>,
}

impl FlattenedCurve {
    pub fn clear(&mut self) {
        self.points.clear();
        self.parameters.clear();
    }

    pub fn push(&mut self, point: Vec4, curve_t: f32) {
        self.points.push(point);
        self.parameters.push(curve_t);
    }
}

/// Appends the spans of a curve with a uniform basis, or none if its point count is invalid for `basis`.
pub(super) fn append_uniform_spans(basis: &Basis, wrap: Wrap, points: &mut Vec<Vec4>, spans: &mut Vec<Span>) {
    let stride = match basis {
        Basis::Power => 4,
        Basis::Bezier => 3,
        Basis::Hermite => 2,
        _ => 1,
    };
    let count = points.len();
    match wrap {
        _ if count < 2 => return,
        Wrap::Pinned if stride == 1 => {
            points.push(2.0 * points[count - 1] - points[count - 2]);
            points.insert(0, 2.0 * points[0] - points[1]);
        }
        Wrap::Periodic => close_periodic_curve(points, 4 - stride),
        _ => {}
    }
    if points.len() < 4 || !(points.len() - 4).is_multiple_of(stride) {
        return;
    }
    let span_fraction = 1.0 / ((points.len() - 4) / stride + 1) as f32;
    spans.extend(points.array_windows().step_by(stride).enumerate().map(|(index, &window)| Span {
        controls: to_bezier(basis, window),
        t_range: [index as f32 * span_fraction, (index + 1) as f32 * span_fraction],
    }));
}

/// Appends a periodic curve's first `overlap` points, except those that the exporter has already repeated: Maya repeats
/// all of them, and Blender the first.
pub(super) fn close_periodic_curve<T: Copy + Position>(points: &mut Vec<T>, overlap: usize) {
    let count = points.len();
    let is_repeated =
        |length: usize| (0..length).all(|i| points[i].position() == points[count - length + i].position());
    let repeated_count = (1..=overlap.min(count / 2)).rev().find(|&length| is_repeated(length)).unwrap_or(0);
    for index in repeated_count..overlap {
        points.push(points[index]);
    }
}

/// A control point that has a position and other data.
pub(super) trait Position {
    fn position(&self) -> Vec3A;
}

impl Position for Vec4 {
    fn position(&self) -> Vec3A {
        Vec3A::from_vec4(*self)
    }
}

fn to_bezier(basis: &Basis, [a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    const THIRD: f32 = 1.0 / 3.0;
    const SIXTH: f32 = 1.0 / 6.0;
    match basis {
        Basis::BSpline => {
            [b + (a - b + (c - b)) * SIXTH, b + (c - b) * THIRD, c + (b - c) * THIRD, c + (b - c + (d - c)) * SIXTH]
        }
        Basis::CatmullRom => [b, b + (c - a) * SIXTH, c - (d - b) * SIXTH, c],
        Basis::Hermite => [a, a + b * THIRD, c - d * THIRD, c],
        Basis::Power => [d, d + c * THIRD, d + (2.0 * c + b) * THIRD, a + b + c + d],
        _ => [a, b, c, d],
    }
}

impl Span {
    /// A tight lower bound on the arc length.
    pub fn estimate_length(&self) -> f32 {
        let [a, b, c, d] = self.controls.map(Vec3A::from_vec4);
        let midpoint = (a + 3.0 * (b + c) + d) * 0.125;
        a.distance(midpoint) + midpoint.distance(d)
    }

    /// Appends the polyline's vertices, except the span's start. The deviation from the span, multiplied per component
    /// by `inverse_tolerance`, is at most 1.
    pub fn flatten(&self, inverse_tolerance: Vec4, vertices: &mut FlattenedCurve) {
        self.subdivide(inverse_tolerance, 4, vertices);
    }

    fn subdivide(&self, inverse_tolerance: Vec4, remaining_depth: u32, vertices: &mut FlattenedCurve) {
        let [a, b, c, d] = self.controls;
        let [t_start, t_end] = self.t_range;
        let error = self.compute_squared_error(inverse_tolerance);
        if error <= 1.0 || remaining_depth == 0 {
            return vertices.push(d, t_end);
        }
        // The error is quadratic in a segment's length. The 10% margin avoids a second subdivision of most segments.
        let segment_count = ((1.1 * error.sqrt().sqrt()) as u32).clamp(1, 255) + 1;
        let linear = 3.0 * (b - a);
        let quadratic = 3.0 * (a - b + (c - b));
        let cubic = d - a + 3.0 * (b - c);
        let evaluate = |t: f32| a + (linear + (quadratic + cubic * t) * t) * t;

        // A chord over a fraction h of the span deviates by at most h² / 8 times the second derivative. If this bound
        // needs no more segments than the estimate, or about as many as subdividing a tight curl would give, use it and
        // skip the per-segment error test.
        let [first, last] = [quadratic, quadratic + 3.0 * cubic]
            .map(|half_second_derivative| (half_second_derivative * inverse_tolerance).length_squared());
        let bounded_count = ((0.25 * first.max(last).sqrt()).sqrt() as u32).saturating_add(1);
        if bounded_count <= segment_count || (segment_count > 4 && bounded_count < 2 * segment_count - 1) {
            let step = 1.0 / bounded_count as f32;
            let fractions = (1..bounded_count).map(|segment| segment as f32 * step);
            vertices.points.extend(fractions.clone().map(evaluate));
            vertices.parameters.extend(fractions.map(|t| t_start + (t_end - t_start) * t));
            return vertices.push(d, t_end);
        }

        let step = 1.0 / segment_count as f32;
        let mut previous = (a, linear * (step / 3.0), t_start);
        for segment in 1..=segment_count {
            let t = segment as f32 * step;
            let point = if segment == segment_count { d } else { evaluate(t) };
            let handle = (linear + (2.0 * quadratic + 3.0 * t * cubic) * t) * (step / 3.0);
            let curve_t = t_start + (t_end - t_start) * t;
            let (previous_point, previous_handle, previous_t) = previous;
            let controls = [previous_point, previous_point + previous_handle, point - handle, point];
            let subspan = Self { controls, t_range: [previous_t, curve_t] };
            if subspan.compute_squared_error(inverse_tolerance) <= 1.0 {
                vertices.push(point, curve_t);
            } else {
                subspan.subdivide(inverse_tolerance, remaining_depth - 1, vertices);
            }
            previous = (point, handle, curve_t);
        }
    }

    /// A cubic lies within three quarters of its handles' distance from its chord (Sederberg and Nishita 1990).
    #[inline]
    fn compute_squared_error(&self, inverse_tolerance: Vec4) -> f32 {
        let [a, b, c, d] = self.controls;
        let chord = (d - a) * inverse_tolerance;
        let inverse_length_squared = 1.0 / chord.length_squared().max(f32::MIN_POSITIVE);
        let squared_chord_distance = |handle: Vec4| {
            let offset = (handle - a) * inverse_tolerance;
            (offset - chord * (offset.dot(chord) * inverse_length_squared).clamp(0.0, 1.0)).length_squared()
        };
        0.5625 * squared_chord_distance(b).max(squared_chord_distance(c))
    }
}

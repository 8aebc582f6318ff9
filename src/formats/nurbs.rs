//! Approximates NURBS curves of order up to `MAX_ORDER` with cubic Bezier spans.

use glam::{DVec4, Vec3A, Vec4};

use super::curves::{Curve, Nurbs, Wrap};
use super::spline::{Position, Span, close_periodic_curve};

const MAX_ORDER: usize = 16;

/// A control point in homogeneous coordinates.
#[derive(Clone, Copy, Default)]
struct HomogeneousPoint {
    /// Position and width, multiplied by `weight`.
    scaled: DVec4,
    weight: f64,
}

impl Position for HomogeneousPoint {
    fn position(&self) -> Vec3A {
        Vec3A::from_vec4(self.scaled.as_vec4())
    }
}

/// Appends a curve's spans, or none if its order, knots or weights are invalid.
pub(super) fn append_spans(nurbs: &Nurbs, wrap: Wrap, curve: &Curve, points: &[Vec4], spans: &mut Vec<Span>) {
    let get_weight = |index: usize| nurbs.weights.get(curve.points.start + index).copied().unwrap_or(1.0);
    let weighted = points
        .iter()
        .enumerate()
        .map(|(i, point)| HomogeneousPoint { scaled: point.as_dvec4() * get_weight(i), weight: get_weight(i) });
    let mut points: Vec<_> = weighted.collect();
    let mut order = curve.knots.len() - points.len();
    if points.len() < 2 || !(2..=MAX_ORDER).contains(&order) {
        return;
    }
    let uniform_knots: Vec<f64>;
    let knots = match nurbs.knots.get(curve.knots.clone()) {
        Some(knots) => knots,
        None => {
            order = order.min(points.len());
            if wrap == Wrap::Periodic {
                close_periodic_curve(&mut points, order - 1);
            }
            let clamp = |knot: usize| if wrap == Wrap::Pinned { knot.clamp(order - 1, points.len()) } else { knot };
            uniform_knots = (0..points.len() + order).map(|knot| clamp(knot) as f64).collect();
            &uniform_knots
        }
    };
    // The two outermost knots have no effect, and exporters write arbitrary values for them.
    let is_ascending = knots[1..knots.len() - 1].is_sorted();
    if points.len() < order || !is_ascending || !points.iter().all(|point| point.weight > 0.0) {
        return;
    }
    let full_range = [knots[order - 1], knots[points.len()]];
    let trimmed = nurbs.ranges.get(curve.index).map(|range| [range[0].max(full_range[0]), range[1].min(full_range[1])]);
    let range = trimmed.filter(|range| range[0] < range[1]).unwrap_or(full_range);
    let is_cubic = order <= 4 && points.iter().all(|point| point.weight == points[0].weight);
    for (first, points) in points.windows(order).enumerate() {
        let knots = &knots[first + 1..first + 2 * order - 1];
        let start = knots[order - 2].max(range[0]);
        let end = knots[order - 1].min(range[1]);
        if start < end {
            KnotSpan { points, knots, range }.fit_cubics(start, end, if is_cubic { 0 } else { 6 }, spans);
        }
    }
}

/// The control points and knots that define a curve between two adjacent knots.
struct KnotSpan<'a> {
    points: &'a [HomogeneousPoint],
    knots: &'a [f64],
    range: [f64; 2],
}

impl KnotSpan<'_> {
    /// De Boor's algorithm.
    fn evaluate(&self, parameter: f64) -> DVec4 {
        let degree = self.points.len() - 1;
        let mut points = [HomogeneousPoint::default(); MAX_ORDER];
        points[..=degree].copy_from_slice(self.points);
        for level in 0..degree {
            for i in 0..degree - level {
                let (start, end) = (self.knots[i + level], self.knots[i + degree]);
                let t = (parameter - start) / (end - start);
                let [a, b] = [points[i], points[i + 1]];
                points[i] = HomogeneousPoint {
                    scaled: a.scaled.lerp(b.scaled, t),
                    weight: a.weight + (b.weight - a.weight) * t,
                };
            }
        }
        points[0].scaled / points[0].weight
    }

    /// Appends the cubic that interpolates four points of the curve. Bisects, up to `remaining_depth` times, while the
    /// cubic deviates from the curve between those points.
    fn fit_cubics(&self, start: f64, end: f64, remaining_depth: u32, spans: &mut Vec<Span>) {
        let evaluate_local = |t: f64| self.evaluate(start + (end - start) * t);
        let [p, q, r, s] = [0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0].map(evaluate_local);
        let b = (18.0 * q - 9.0 * r + 2.0 * s - 5.0 * p) / 6.0;
        let c = (18.0 * r - 9.0 * q + 2.0 * p - 5.0 * s) / 6.0;
        let exceeds_tolerance = |t: f64| {
            let u = 1.0 - t;
            let cubic = u * u * (u * p + 3.0 * t * b) + t * t * (3.0 * u * c + t * s);
            (cubic - evaluate_local(t)).truncate().length() > 5e-5 * (p.distance(q) + q.distance(r) + r.distance(s))
        };
        if remaining_depth > 0 && [0.125, 0.5, 0.875].into_iter().any(exceeds_tolerance) {
            let midpoint = start.midpoint(end);
            self.fit_cubics(start, midpoint, remaining_depth - 1, spans);
            return self.fit_cubics(midpoint, end, remaining_depth - 1, spans);
        }
        let t_range = [start, end].map(|knot| ((knot - self.range[0]) / (self.range[1] - self.range[0])) as f32);
        spans.push(Span { controls: [p, b, c, s].map(|point| point.as_vec4()), t_range });
    }
}

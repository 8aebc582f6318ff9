//! Signed distance functions (`sd_*`, approximate and negative inside), smooth CSG operators and shaping functions.
//! They are named as in shader code.

use glam::{Vec2, Vec3};

pub fn sd_ellipsoid(offset: Vec3, radii: Vec3) -> f32 {
    let scaled = offset / radii;
    let length = scaled.length();
    let gradient_length = (scaled / radii).length();
    if gradient_length > 0.0 { length * (length - 1.0) / gradient_length } else { -radii.min_element() }
}

/// A capsule whose radius varies linearly from one end to the other.
pub fn sd_round_cone(p: Vec3, (from, from_radius): (Vec3, f32), (to, to_radius): (Vec3, f32)) -> f32 {
    let length = from.distance(to);
    let axial = (p - from).dot(to - from) / length;
    let radial = (p.distance_squared(from) - axial * axial).max(0.0).sqrt();
    let sine = (to_radius - from_radius) / length;
    let t = ((axial + radial * sine / (1.0 - sine * sine).sqrt()) / length).clamp(0.0, 1.0);
    p.distance(from.lerp(to, t)) - lerp(from_radius, to_radius, t)
}

/// Cubic smooth minimum: the union, with a fillet of about `width` and continuous curvature.
pub fn smooth_union(a: f32, b: f32, width: f32) -> f32 {
    let overlap = (1.0 - (a - b).abs() / width).max(0.0);
    a.min(b) - overlap * overlap * overlap * width / 6.0
}

/// `a` minus `b`, with a rounded edge.
pub fn smooth_subtract(a: f32, b: f32, width: f32) -> f32 {
    -smooth_union(-a, b, width)
}

pub fn lerp(from: f32, to: f32, t: f32) -> f32 {
    from + (to - from) * t
}

/// Rises smoothly from 0 at `from` to 1 at `to`. `to` may be less than `from`.
pub fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The unnormalised triweight kernel (1 - x²)³: 1 at 0, and 0 outside ±1.
pub fn triweight(x: f32) -> f32 {
    let base = (1.0 - x * x).max(0.0);
    base * base * base
}

/// [`triweight`] over an ellipse.
pub fn elliptical_bump(p: Vec2, centre: [f32; 2], radii: [f32; 2]) -> f32 {
    triweight(((p - Vec2::from(centre)) / Vec2::from(radii)).length())
}

/// `|x|` with its corner rounded over about `width`.
pub fn smooth_abs(x: f32, width: f32) -> f32 {
    (x * x + width * width).sqrt() - width
}

/// A uniform cubic B-spline with control `values` at `first`, `first + step`, and so on. It is constant beyond its
/// ends.
pub fn evaluate_b_spline<T>(values: &[T], first: f32, step: f32, x: f32) -> T
where
    T: Copy + std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>,
{
    let knot_position = ((x - first) / step + 2.0).max(0.0);
    let span = knot_position as usize;
    let last = values.len() - 1;
    let t = knot_position - span as f32;
    let get_control = |offset: usize| values[(span + offset).saturating_sub(3).min(last)];
    let inner_weight = |t: f32| 4.0 + t * t * (3.0 * t - 6.0);
    let s = 1.0 - t;
    (get_control(0) * (s * s * s)
        + get_control(1) * inner_weight(t)
        + get_control(2) * inner_weight(s)
        + get_control(3) * (t * t * t))
        * (1.0 / 6.0)
}

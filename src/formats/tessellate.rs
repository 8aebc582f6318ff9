//! Tessellates one stored curve into a world-space strand, with its attributes.

use std::iter::repeat_n;
use std::ops::{Add, Mul};

use bytemuck::cast_slice;
use glam::{Affine3A, Vec3, Vec3A, Vec4};

use super::curves::{Basis, Curve, CurveSet, Scope, Wrap};
use super::nurbs;
use super::spline::{self, FlattenedCurve, Span};
use crate::groom::Strands;
use crate::groom::strands::{compute_mean_scale, estimate_mean};

/// Larger coordinates and widths are treated as corrupt. The fourth power of this still fits an `f32`.
const MAX_MAGNITUDE: f32 = 1e9;
/// Maximum distance between a polyline and its spline, in metres.
const TOLERANCE: f32 = 5e-5;
/// `TOLERANCE` is clamped to these fractions of the curve's length, so that grooms in any unit tessellate similarly.
const RELATIVE_TOLERANCE: [f32; 2] = [1e-4, 8e-4];
/// Maximum width error, as a fraction of the strand's maximum width.
const WIDTH_TOLERANCE: f32 = 0.05;

pub(super) fn is_usable_point(point: Vec3A) -> bool {
    point.abs().cmple(Vec3A::splat(MAX_MAGNITUDE)).all()
}

/// Whether every coordinate is within `MAX_MAGNITUDE`, and the points do not all coincide.
pub(super) fn is_usable_strand(points: &[Vec3]) -> bool {
    // No early exit, so that the compiler can vectorise the loop.
    let is_in_range = cast_slice::<_, f32>(points)
        .iter()
        .fold(true, |is_in_range, number| is_in_range & (number.abs() <= MAX_MAGNITUDE));
    is_in_range && points.iter().any(|&point| point != points[0])
}

/// A curve set with its world transform, and the scope of each attribute that it has.
pub(super) struct TransformedSet<'a> {
    pub curves: &'a CurveSet,
    pub transform: Affine3A,
    scale: f32,
    pub widths: Option<Scope>,
    pub colours: Option<Scope>,
    pub root_uvs: Option<Scope>,
    pub groups: Option<Scope>,
    pub guides: Option<Scope>,
}

impl<'a> TransformedSet<'a> {
    pub fn new(curves: &'a CurveSet, transform: Affine3A, warnings: &mut Vec<String>) -> Self {
        warnings.extend_from_slice(&curves.warnings);
        let last = curves.iter_curves().last().unwrap_or_default();
        let mut infer_scope = |value_count: usize, label: &str| {
            let scope = curves.infer_scope(value_count, &last);
            if scope.is_none() && value_count > 0 {
                warnings.push(format!(
                    "ignored the {value_count} {label} of {}: that count matches neither its curves nor its points",
                    curves.name
                ));
            }
            scope
        };
        Self {
            curves,
            transform,
            scale: compute_mean_scale(transform),
            widths: infer_scope(curves.widths.len(), "widths"),
            colours: infer_scope(curves.colours.len(), "colours"),
            root_uvs: infer_scope(curves.root_uvs.len(), "UVs"),
            groups: infer_scope(curves.groups.len(), "groups"),
            guides: infer_scope(curves.guides.len(), "guide flags"),
        }
    }

    /// Appends the per-strand attributes of `curve`.
    pub fn push_strand_attributes(&self, curve: &Curve, strands: &mut Strands) {
        let source = self.curves;
        strands.skins.iter_mut().for_each(|skins| skins.push(source.skins[curve.index]));
        push_root_value(&mut strands.groups, curve, &source.groups, self.groups);
        push_root_value(&mut strands.guides, curve, &source.guides, self.guides);
        push_root_value(&mut strands.root_uvs, curve, &source.root_uvs, self.root_uvs);
        if let Some(uv) = strands.root_uvs.as_mut().and_then(|uvs| uvs.last_mut()).filter(|uv| !uv.is_finite()) {
            *uv = glam::Vec2::ZERO;
        }
    }
}

/// The width and colour for sets that have none: the means over the first set that has them.
#[derive(Clone, Copy)]
pub(super) struct FallbackAttributes {
    width: f32,
    colour: Vec3,
}

impl FallbackAttributes {
    pub fn new(sets: &[TransformedSet]) -> Self {
        let set_with_widths = sets.iter().find(|set| set.widths.is_some()).filter(|_| sets.len() > 1);
        let set_with_colours = sets.iter().find(|set| set.colours.is_some()).filter(|_| sets.len() > 1);
        Self {
            width: set_with_widths.map_or(0.0, |set| estimate_mean(&set.curves.widths) * set.scale),
            colour: set_with_colours.map_or(Vec3::ZERO, |set| estimate_mean(&set.curves.colours)),
        }
    }
}

/// Linearly interpolates `values`, evenly spaced over `curve_t` in 0..=1. If `is_closed`, the first repeats at 1.
fn interpolate_values<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
    values: &[T],
    curve_t: f32,
    is_closed: bool,
) -> T {
    let position = curve_t * (values.len() - usize::from(!is_closed)) as f32;
    let index = (position as usize).min(values.len() - 1);
    let t = (position - index as f32).min(1.0);
    values[index] * (1.0 - t) + values.get(index + 1).copied().unwrap_or(values[usize::from(!is_closed) * index]) * t
}

/// Clamps to `0..=MAX_MAGNITUDE`. NaN becomes zero.
pub(super) fn clamp_attribute(value: f32) -> f32 {
    if value > 0.0 { value.min(MAX_MAGNITUDE) } else { 0.0 }
}

/// The output and scratch buffers of one parallel task.
pub(super) struct Tessellator {
    pub strands: Strands,
    fallback: FallbackAttributes,
    controls: Vec<Vec4>,
    spans: Vec<Span>,
    /// The vertices of the last spline.
    vertices: FlattenedCurve,
}

impl Tessellator {
    /// `strands` must be empty, with `Some` for each optional array to fill.
    pub fn new(strands: Strands, fallback: FallbackAttributes) -> Self {
        Self { strands, fallback, controls: Vec::new(), spans: Vec::new(), vertices: FlattenedCurve::default() }
    }

    /// Appends a curve, if it is usable.
    pub fn push(&mut self, set: &TransformedSet, curve: &Curve) {
        let start = self.strands.points.len();
        let is_linear = matches!(set.curves.basis, Basis::Linear);
        if is_linear {
            self.push_polyline(set, curve)
        } else {
            self.push_spline(set, curve)
        }

        let Self { strands, vertices, fallback, .. } = self;
        let points = &strands.points[start..];
        if !is_usable_strand(points) {
            strands.points.truncate(start);
            strands.widths.iter_mut().for_each(|widths| widths.truncate(start));
            return;
        }
        strands.ends.push(strands.points.len() as u32);
        strands
            .widths
            .iter_mut()
            .for_each(|widths| widths[start..].iter_mut().for_each(|width| *width = clamp_attribute(*width)));

        let source = set.curves;
        if let Some(colours) = &mut strands.colours {
            let values = set
                .colours
                .map_or(std::slice::from_ref(&fallback.colour), |scope| curve.slice_attribute(&source.colours, scope));
            let skips_end_points = set.colours == Some(Scope::Vertex)
                && matches!((&source.basis, source.wrap), (Basis::BSpline | Basis::CatmullRom, Wrap::Open));
            let values = if skips_end_points { &values[1..values.len() - 1] } else { values };
            let get_colour = |point: usize| match is_linear {
                true => values[point % values.len()],
                false => interpolate_values(values, vertices.parameters[point], source.wrap == Wrap::Periodic),
            };
            colours.extend((0..points.len()).map(|point| get_colour(point).map(clamp_attribute)));
        }
        strands.pinned.iter_mut().for_each(|pinned| pinned.extend(&source.pinned[curve.points.clone()]));
        set.push_strand_attributes(curve, strands);
    }

    fn push_polyline(&mut self, set: &TransformedSet, curve: &Curve) {
        let points = &set.curves.points[curve.points.clone()];
        let closing_point =
            points.first().filter(|&first| set.curves.wrap == Wrap::Periodic && points.last() != Some(first));
        self.strands
            .points
            .extend(points.iter().chain(closing_point).map(|&point| set.transform.transform_point3(point)));
        let Some(widths) = &mut self.strands.widths else { return };
        let count = points.len() + closing_point.iter().len();
        match set.widths.map(|scope| curve.slice_attribute(&set.curves.widths, scope)) {
            None => widths.extend(repeat_n(self.fallback.width, count)),
            Some([width]) => widths.extend(repeat_n(width * set.scale, count)),
            Some(values) => {
                widths.extend(values.iter().chain(closing_point.map(|_| &values[0])).map(|width| width * set.scale))
            }
        }
    }

    fn push_spline(&mut self, set: &TransformedSet, curve: &Curve) {
        self.build_spans(set, curve);
        self.vertices.clear();
        let Self { strands, spans, vertices, .. } = self;
        let controls = || spans.iter().flat_map(|span| span.controls);
        let length: f32 = spans.iter().map(Span::estimate_length).sum();
        if length <= 0.0 || !controls().all(|control| is_usable_point(Vec3A::from_vec4(control))) {
            return;
        }
        // Detail finer than a few ULPs of the coordinates is lost to rounding.
        let extent = controls().fold(Vec4::ZERO, |extent, control| extent.max(control.abs()));
        let min_tolerance = 8.0 * f32::EPSILON * extent.truncate().max_element() + 1e-12;
        let tolerance =
            TOLERANCE.clamp(RELATIVE_TOLERANCE[0] * length, RELATIVE_TOLERANCE[1] * length).max(min_tolerance);
        let inverse_tolerance = Vec3::splat(tolerance).extend(WIDTH_TOLERANCE * extent.w + 1e-12).recip();
        vertices.push(spans[0].controls[0], 0.0);
        // Exporters repeat end points to make a spline interpolate them, which can produce zero-length spans.
        let has_length =
            |span: &&Span| span.controls.iter().any(|control| control.truncate() != span.controls[0].truncate());
        for span in spans.iter().filter(has_length) {
            span.flatten(inverse_tolerance, vertices);
        }
        strands.points.extend(vertices.points.iter().map(|vertex| vertex.truncate()));
        strands.widths.iter_mut().for_each(|widths| widths.extend(vertices.points.iter().map(|vertex| vertex.w)));
    }

    /// Fills `spans` with the curve in world space.
    fn build_spans(&mut self, set: &TransformedSet, curve: &Curve) {
        let source = set.curves;
        let fallback = [self.fallback.width / set.scale];
        let widths = set.widths.map_or(&fallback[..], |scope| curve.slice_attribute(&source.widths, scope));
        let widths_use_basis = set.widths == Some(Scope::Vertex)
            && !source.widths_vary_linearly
            && !matches!(source.basis, Basis::Hermite | Basis::Power);
        let points = source.points[curve.points.clone()].iter().enumerate();
        self.controls.clear();
        self.controls.extend(
            points.map(|(i, point)| point.extend(if widths_use_basis { clamp_attribute(widths[i]) } else { 0.0 })),
        );
        self.spans.clear();
        match &source.basis {
            Basis::Nurbs(basis) => nurbs::append_spans(basis, source.wrap, curve, &self.controls, &mut self.spans),
            basis => spline::append_uniform_spans(basis, source.wrap, &mut self.controls, &mut self.spans),
        }
        let is_closed = source.wrap == Wrap::Periodic && widths.len() <= self.spans.len();
        for Span { controls, t_range } in &mut self.spans {
            if !widths_use_basis {
                let [first, last] =
                    t_range.map(|curve_t| clamp_attribute(interpolate_values(widths, curve_t, is_closed)));
                (0..4).for_each(|i| controls[i].w = first + (last - first) * (i as f32 / 3.0));
            }
            *controls = controls.map(|control| {
                set.transform.transform_point3a(Vec3A::from_vec4(control)).extend(control.w * set.scale)
            });
        }
    }
}

/// Appends the value that an attribute has at a curve's root.
fn push_root_value<T: Copy + Default>(roots: &mut Option<Vec<T>>, curve: &Curve, values: &[T], scope: Option<Scope>) {
    if let Some(roots) = roots {
        roots.push(scope.map_or(T::default(), |scope| curve.slice_attribute(values, scope)[0]));
    }
}

//! The format-independent curve representation that every reader produces.

use std::ops::Range;

use bytemuck::Pod;
use glam::{Vec2, Vec3};

use super::error::{Result, invalid};
use crate::geometry::Skin;

/// Curves with one basis and wrap mode. An empty attribute array is absent; otherwise its length determines its
/// [`Scope`].
#[derive(Default)]
pub(super) struct CurveSet {
    /// The name of the set in messages.
    pub name: String,
    pub points: Vec<Vec3>,
    /// The number of points in each curve.
    pub counts: Vec<u32>,
    pub basis: Basis,
    pub wrap: Wrap,
    pub widths: Vec<f32>,
    /// Whether widths are interpolated linearly between span ends, even if there is one per control point.
    pub widths_vary_linearly: bool,
    pub colours: Vec<Vec3>,
    pub pinned: Vec<bool>,
    pub root_uvs: Vec<Vec2>,
    pub groups: Vec<u32>,
    pub guides: Vec<bool>,
    pub skins: Vec<Skin>,
    /// One message for each ignored attribute.
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub(super) enum Basis {
    #[default]
    Linear,
    Bezier,
    BSpline,
    CatmullRom,
    /// Points alternate with tangents.
    Hermite,
    /// Four polynomial coefficients per span, the cubic one first.
    Power,
    Nurbs(Nurbs),
}

#[derive(Default)]
pub(super) struct Nurbs {
    /// Degree plus one, for each curve or for all.
    pub orders: Vec<u32>,
    /// The concatenated knot vectors, each of length point count + order. Uniform if empty.
    pub knots: Vec<f64>,
    /// One for each point, if the curves are rational.
    pub weights: Vec<f64>,
    /// The parameter range of each curve. The full range if empty.
    pub ranges: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Wrap {
    /// A B-spline or Catmull-Rom curve does not reach its first and last control point.
    #[default]
    Open,
    /// The curve interpolates its first and last control point.
    Pinned,
    /// The curve is closed. It becomes a strand that starts and ends at the same position.
    Periodic,
}

/// The rate of an attribute, in the terms of Alembic's geometry scope and USD's interpolation.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// One value per set.
    Constant,
    /// One value per curve.
    Uniform,
    /// One value per control point.
    Vertex,
    /// One value per span end.
    Varying,
}

/// The index ranges of one curve in its set's arrays.
#[derive(Clone, Default)]
pub(super) struct Curve {
    pub index: usize,
    pub points: Range<usize>,
    pub varying: Range<usize>,
    pub knots: Range<usize>,
}

impl Curve {
    pub fn slice_attribute<'a, T>(&self, values: &'a [T], scope: Scope) -> &'a [T] {
        match scope {
            Scope::Constant => values,
            Scope::Uniform => &values[self.index..=self.index],
            Scope::Vertex => &values[self.points.clone()],
            Scope::Varying => &values[self.varying.clone()],
        }
    }
}

impl Nurbs {
    pub fn get_order(&self, curve: usize) -> usize {
        *self.orders.get(curve).or(self.orders.first()).unwrap_or(&4) as usize
    }

    /// Restores the two outermost knots of each curve if the exporter omitted them, as Maya does, and clears `weights`
    /// if all are 1.
    pub fn normalise(&mut self, counts: &[u32]) {
        let inner_lengths =
            counts.iter().enumerate().map(|(i, &count)| (count as usize + self.get_order(i)).saturating_sub(2));
        if inner_lengths.clone().sum::<usize>() == self.knots.len() {
            let mut remaining = &self.knots[..];
            let knot_vectors = inner_lengths.filter_map(|length| remaining.split_off(..length));
            self.knots =
                knot_vectors.flat_map(|knots| [&0.0].into_iter().chain(knots).chain([&0.0])).copied().collect();
        }
        if self.weights.iter().all(|&weight| weight == 1.0) {
            self.weights.clear();
        }
    }
}

impl CurveSet {
    /// Reads the attributes common to Alembic and USD, each from the first of its conventional names that is present.
    /// `read_attribute` takes a name and the component count per element, and returns the flattened components.
    pub fn read_attributes(&mut self, mut read_attribute: impl FnMut(&str, usize) -> Result<Vec<f32>>) {
        let mut read_first = |names: &[&str], component_count: usize| {
            for name in names {
                match read_attribute(name, component_count) {
                    Ok(components) if components.is_empty() => {}
                    Ok(components) => return components,
                    Err(error) => self.warnings.push(format!("ignored {name} of {}, because it {error}", self.name)),
                }
            }
            Vec::new()
        };
        self.widths = read_first(&["groom_width", "widths", "width"], 1);
        self.colours = group_components(read_first(&["groom_color", "Cd", "displayColor"], 3));
        self.groups = read_first(&["groom_group_id"], 1).into_iter().map(|group| group as u32).collect();
        self.guides = read_first(&["groom_guide"], 1).into_iter().map(|guide| guide > 0.0).collect();
        let mut uvs = read_first(&["groom_root_uv", "surface_uv_coordinate"], 2);
        if uvs.is_empty() {
            // At any scope but uniform, these parameterise the strand, not the scalp.
            uvs =
                Some(read_first(&["st", "uv"], 2)).filter(|uvs| uvs.len() == 2 * self.counts.len()).unwrap_or_default();
        }
        self.root_uvs = group_components(uvs).into_iter().map(flip_v).collect();
    }

    pub fn get_order(&self, curve: usize) -> usize {
        match &self.basis {
            Basis::Nurbs(nurbs) => nurbs.get_order(curve),
            _ => 4,
        }
    }

    /// Fails if a point count or order is negative, or `counts` does not sum to `points.len()`.
    pub fn validate_counts(&self) -> Result<()> {
        // Alembic and USD store counts as signed integers.
        if let Some((index, count)) =
            self.counts.iter().map(|count| count.cast_signed()).enumerate().find(|&(_, count)| count < 0)
        {
            return Err(invalid!("{} has a negative point count ({count}) at index {index}", self.name));
        } else if let Basis::Nurbs(nurbs) = &self.basis
            && let Some(order) = nurbs.orders.iter().map(|order| order.cast_signed()).find(|&order| order < 0)
        {
            return Err(invalid!("{} has a negative order ({order})", self.name));
        }
        let expected = self.counts.iter().map(|&count| u64::from(count)).sum::<u64>();
        let actual = self.points.len();
        if expected != actual as u64 {
            return Err(invalid!("the point counts of {} sum to {expected}, but it has {actual} points", self.name));
        }
        Ok(())
    }

    pub fn iter_curves(&self) -> impl Iterator<Item = Curve> {
        self.counts.iter().enumerate().scan(Curve::default(), |previous, (index, &count)| {
            let count = count as usize;
            let order = self.get_order(index);
            let next_range = |range: &Range<usize>, length| range.end..range.end + length;
            *previous = Curve {
                index,
                points: next_range(&previous.points, count),
                varying: next_range(&previous.varying, self.count_varying_values(count, order)),
                knots: next_range(&previous.knots, count + order),
            };
            Some(previous.clone())
        })
    }

    /// Infers an attribute's scope from `value_count`, because exporters often omit or mislabel it. `last` is the set's
    /// last curve.
    pub fn infer_scope(&self, value_count: usize, last: &Curve) -> Option<Scope> {
        let lengths = [
            (1, Scope::Constant),
            (last.points.end, Scope::Vertex),
            (self.counts.len(), Scope::Uniform),
            (last.varying.end, Scope::Varying),
        ];
        lengths.into_iter().find(|&(length, _)| value_count > 0 && length == value_count).map(|(_, scope)| scope)
    }

    /// The number of values that a varying attribute has on one curve.
    fn count_varying_values(&self, point_count: usize, order: usize) -> usize {
        let count = match (&self.basis, self.wrap) {
            (Basis::Bezier, _) => point_count.div_ceil(3),
            (Basis::Hermite, _) => point_count / 2,
            (Basis::Power, _) => point_count / 4 + 1,
            (Basis::Linear, _) | (_, Wrap::Periodic) => point_count,
            // Pixar's library uses this count for pinned curves, although its documentation specifies one per control
            // point.
            _ => (point_count + 2).saturating_sub(order),
        };
        count.max(1)
    }
}

/// Groom files have V = 0 at the bottom of an image, and this crate's meshes at the top.
pub(super) fn flip_v(uv: Vec2) -> Vec2 {
    Vec2::new(uv.x, 1.0 - uv.y)
}

/// Reinterprets `components` as vectors, without a copy where possible. A trailing partial vector is dropped.
pub(super) fn group_components<T: Pod>(components: Vec<f32>) -> Vec<T> {
    bytemuck::try_cast_vec(components).unwrap_or_else(|(_, components)| {
        components.chunks_exact(size_of::<T>() / size_of::<f32>()).map(|group| bytemuck::cast_slice(group)[0]).collect()
    })
}

/// Expands an indexed attribute. `table` has `component_count` values per row, and `indices` selects a row per element.
pub(super) fn expand_indexed(table: &[f32], component_count: usize, indices: &[u32]) -> Result<Vec<f32>> {
    let mut values = Vec::with_capacity(indices.len() * component_count);
    for &index in indices {
        let row = table.get(index as usize * component_count..(index as usize + 1) * component_count);
        values.extend(row.ok_or_else(|| {
            invalid!("has the index {}, but only {} values", index.cast_signed(), table.len() / component_count)
        })?);
    }
    Ok(values)
}

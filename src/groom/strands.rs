//! Strands as polylines.

use std::ops::{Add, Mul, Range};

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use rayon::prelude::*;

use crate::geometry::Skin;

/// The minimum number of points in a parallel task, which amortises its scheduling.
pub(crate) const POINTS_PER_TASK: usize = 1 << 16;

/// Polylines in metres, Y up, each listed from root to tip. Strands may differ in point count.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Strands {
    /// All points, strand after strand.
    pub points: Vec<Vec3>,
    /// For each strand, the index one past its tip.
    pub ends: Vec<u32>,
    /// Full width at each point.
    pub widths: Option<Vec<f32>>,
    /// Linear RGB at each point.
    pub colours: Option<Vec<Vec3>>,
    /// Whether each point is pinned to the character.
    pub pinned: Option<Vec<bool>>,
    /// Each root's texture coordinate on the character, with (0, 0) at the image's top left.
    pub root_uvs: Option<Vec<Vec2>>,
    /// Each strand's group. Guides never blend across groups.
    pub groups: Option<Vec<u32>>,
    /// Whether each strand is one that the artist marked as a guide.
    pub guides: Option<Vec<bool>>,
    /// Each strand's skin weights, if the file has them.
    pub skins: Option<Vec<Skin>>,
    /// The joints that `skins` index. They match a character's by name.
    pub joint_names: Vec<String>,
}

impl Strands {
    /// The number of strands.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no strands.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// A strand's index range in the per-point arrays.
    pub fn range(&self, strand: usize) -> Range<usize> {
        let start = strand.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        start as usize..self.ends[strand] as usize
    }

    /// One strand's points.
    pub fn strand(&self, strand: usize) -> &[Vec3] {
        &self.points[self.range(strand)]
    }

    /// Appends a strand. The caller extends whichever optional arrays are present.
    pub fn push(&mut self, points: impl IntoIterator<Item = Vec3>) {
        self.points.extend(points);
        self.ends.push(self.points.len() as u32);
    }

    /// Appends all of `other`. If only one side has widths or colours, the other gets their mean; if only one has pins,
    /// groups or guides, the other gets none, or group 0. Root UVs and skins are kept only if both sides have them.
    pub fn append(&mut self, other: Self) {
        if self.is_empty() {
            *self = other;
            return;
        }
        let point_counts = [self.points.len(), other.points.len()];
        let strand_counts = [self.len(), other.len()];
        self.ends.extend(other.ends.iter().map(|end| point_counts[0] as u32 + end));
        self.points.extend(other.points);
        append_padded(&mut self.widths, other.widths, point_counts, estimate_mean);
        append_padded(&mut self.colours, other.colours, point_counts, estimate_mean);
        append_padded(&mut self.pinned, other.pinned, point_counts, |_| false);
        append_padded(&mut self.groups, other.groups, strand_counts, |_| 0);
        append_padded(&mut self.guides, other.guides, strand_counts, |_| false);
        self.root_uvs = concat_optional(self.root_uvs.take(), other.root_uvs);
        self.skins = concat_optional(self.skins.take(), other.skins.filter(|_| self.joint_names == other.joint_names));
    }

    /// Iterates over the strands' point slices.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Vec3]> {
        (0..self.len()).map(|strand| self.strand(strand))
    }

    /// The bounding box of all points as `(min, max)`, or `None` if there are none.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        let first = Vec3A::from(*self.points.first()?);
        let union = |a: (Vec3A, Vec3A), b: (Vec3A, Vec3A)| (a.0.min(b.0), a.1.max(b.1));
        let chunk_bounds =
            |points: &[Vec3]| points.iter().map(|&point| (point.into(), point.into())).fold((first, first), union);
        let (min, max) = self.points.par_chunks(POINTS_PER_TASK).map(chunk_bounds).reduce_with(union)?;
        Some((min.into(), max.into()))
    }

    /// Transforms the points, and scales the widths by the transform's mean scale.
    pub fn transform(&mut self, transform: Affine3A) {
        let scale = compute_mean_scale(transform);
        let points = self.points.par_iter_mut().with_min_len(POINTS_PER_TASK);
        points.for_each(|point| *point = transform.transform_point3(*point));
        if let Some(widths) = &mut self.widths {
            widths.par_iter_mut().with_min_len(POINTS_PER_TASK).for_each(|width| *width *= scale);
        }
    }
}

/// The uniform scale that changes volumes as `transform` does. It is positive for reflections too.
pub(crate) fn compute_mean_scale(transform: Affine3A) -> f32 {
    transform.as_daffine3().matrix3.determinant().abs().cbrt() as f32
}

/// The mean of about 1,000 evenly strided `values`, or zero if there are none.
pub(crate) fn estimate_mean<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>>(values: &[T]) -> T {
    // An odd stride does not alias with strands that have an even number of points.
    let samples = values.iter().step_by((values.len() / 1000) | 1);
    let weight = 1.0 / samples.len() as f32;
    samples.fold(T::default(), |sum, &value| sum + value * weight)
}

/// Appends the optional array `other` to `values`. `lengths` are their lengths, whether present or not. If only one is
/// present, `fill` computes from it the value that pads the other.
fn append_padded<T: Copy>(
    values: &mut Option<Vec<T>>,
    other: Option<Vec<T>>,
    lengths: [usize; 2],
    fill: impl Fn(&[T]) -> T,
) {
    match (values.as_mut(), other) {
        (Some(values), Some(other)) => values.extend(other),
        (Some(values), None) => values.resize(lengths[0] + lengths[1], fill(values)),
        (None, Some(other)) => *values = Some([vec![fill(&other); lengths[0]], other].concat()),
        (None, None) => {}
    }
}

/// Concatenates two optional arrays, or returns `None` if either is absent.
fn concat_optional<T>(values: Option<Vec<T>>, other: Option<Vec<T>>) -> Option<Vec<T>> {
    let mut values = values?;
    values.extend(other?);
    Some(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn append_pads_attributes_that_one_side_lacks() {
        let minimal = Strands { points: vec![Vec3::ZERO, Vec3::X], ends: vec![2], ..Strands::default() };
        let attributed = Strands {
            widths: Some(vec![3.0, 1.0]),
            guides: Some(vec![true]),
            root_uvs: Some(vec![Vec2::ONE]),
            ..minimal.clone()
        };
        let mut combined = Strands::default();
        [minimal.clone(), attributed, minimal].into_iter().for_each(|strands| combined.append(strands));
        assert_eq!(combined.ends, [2, 4, 6]);
        assert_eq!(combined.widths.unwrap(), [2.0, 2.0, 3.0, 1.0, 2.0, 2.0]);
        assert_eq!((combined.guides.unwrap(), combined.root_uvs), (vec![false, true, false], None));
    }
}

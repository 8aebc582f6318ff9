//! Axis-aligned bounding boxes.

use glam::Vec3;
use rayon::prelude::*;

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aabb {
    /// The corner with the minimum coordinates.
    pub min: Vec3,
    /// The corner with the maximum coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// The identity of [`union`](Self::union): `min` is +infinity and `max` is -infinity.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The box of one point.
    pub fn from_point(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    /// The box around `points`, or `None` if there are none.
    pub fn from_points(points: impl Iterator<Item = Vec3>) -> Option<Self> {
        points.map(Self::from_point).reduce(Self::union)
    }

    /// The box around `points`, computed in parallel. It is [`EMPTY`](Self::EMPTY) if there are none.
    pub(crate) fn from_par_points(points: impl ParallelIterator<Item = Vec3>) -> Self {
        points.map(Self::from_point).reduce(|| Self::EMPTY, Self::union)
    }

    /// The smallest box that contains both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box enlarged by `margin` on every side.
    pub(crate) fn expanded_by(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// `max - min`.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }
}

impl From<[Vec3; 2]> for Aabb {
    fn from([min, max]: [Vec3; 2]) -> Self {
        Self { min, max }
    }
}

impl From<Aabb> for [Vec3; 2] {
    fn from(aabb: Aabb) -> Self {
        [aabb.min, aabb.max]
    }
}

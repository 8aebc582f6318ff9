//! Bounding spheres.

use glam::Vec3;

use crate::geometry::Aabb;

#[derive(Clone, Copy, Default)]
pub(crate) struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

impl Sphere {
    /// A sphere around `points`, centred on their bounding box.
    pub fn from_points(points: impl Iterator<Item = Vec3> + Clone) -> Self {
        let bounds = Aabb::from_points(points.clone()).unwrap_or_default();
        let centre = bounds.min.midpoint(bounds.max);
        Self { centre, radius: points.map(|point| point.distance_squared(centre)).fold(0.0, f32::max).sqrt() }
    }

    /// The smallest sphere that contains both.
    pub fn union(self, other: Self) -> Self {
        let (large, small) = if self.radius >= other.radius { (self, other) } else { (other, self) };
        let distance = self.centre.distance(other.centre);
        let growth = (distance + small.radius - large.radius) / 2.0;
        if growth <= 0.0 {
            return large;
        }
        Self { centre: large.centre.lerp(small.centre, growth / distance), radius: large.radius + growth }
    }
}

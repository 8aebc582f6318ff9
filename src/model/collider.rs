//! Spheres and capsules on a character.

use glam::Vec3;

use crate::shaders::{ColliderData, NO_JOINT, SHAPE_CAPSULE, SHAPE_PIN};
use crate::{Error, Result};

/// A capsule in bind space, or a sphere if its ends coincide. Hair that penetrates it at rest may keep that depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    /// One end of its axis, in metres.
    pub start: Vec3,
    /// The other end.
    pub end: Vec3,
    /// In metres, greater than zero.
    pub radius: f32,
    /// The joint that moves it. With `None` it moves with the instance's transform.
    pub joint: Option<usize>,
    /// The coefficient of friction, zero or more.
    pub friction: f32,
    /// Whether it pins the hair that is inside it at rest, instead of colliding: a clip, a band or a hat.
    pub pins: bool,
}

impl Collider {
    /// A sphere that is attached to no joint.
    pub fn sphere(centre: Vec3, radius: f32) -> Self {
        Self::capsule(centre, centre, radius)
    }

    /// A capsule that is attached to no joint.
    pub fn capsule(start: Vec3, end: Vec3, radius: f32) -> Self {
        Self { start, end, radius, joint: None, friction: 0.2, pins: false }
    }

    pub(crate) fn to_shape(self) -> Result<ColliderData> {
        let is_finite = self.start.is_finite() && self.end.is_finite() && (self.radius + self.friction).is_finite();
        if !(is_finite && self.radius > 0.0 && self.friction >= 0.0) {
            let requirements = "finite values, radius > 0 and friction >= 0";
            return Err(Error::Invalid(format!("a collider must have {requirements}, got {self:?}")));
        }
        Ok(ColliderData {
            centre: self.start.midpoint(self.end),
            radius: self.radius,
            half_axis: (self.end - self.start) / 2.0,
            friction: self.friction,
            kind: if self.pins { SHAPE_PIN } else { SHAPE_CAPSULE },
            joint: self.joint.map_or(NO_JOINT, |joint| joint as u32),
        })
    }
}

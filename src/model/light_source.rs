//! The types of light source.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};

use crate::shaders::LightData;

/// The type, position and intensity of a light. Its size widens highlights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// A directional light.
    Sun {
        /// The direction from the scene to the light.
        toward: Vec3,
        /// On a surface perpendicular to the light.
        irradiance: Vec3,
        /// In radians.
        angular_radius: f32,
    },
    /// An omnidirectional spherical light.
    Point {
        /// In world space.
        position: DVec3,
        /// The irradiance at a distance of one metre.
        intensity: Vec3,
        /// In metres.
        radius: f32,
    },
    /// A spherical light that is limited to a cone.
    Spot {
        /// In world space.
        position: DVec3,
        /// The axis of the cone, pointing away from the light.
        direction: Vec3,
        /// The irradiance at a distance of one metre along the axis.
        intensity: Vec3,
        /// In metres.
        radius: f32,
        /// The angle from the axis at which the falloff starts, in radians.
        inner_angle: f32,
        /// The angle from the axis at which the falloff reaches zero, in radians.
        outer_angle: f32,
    },
}

impl Source {
    /// Converts to the shaders' representation, with positions relative to `origin`.
    pub(crate) fn to_data(self, origin: DVec3) -> LightData {
        let make_point_light = |position: DVec3, intensity, radius| LightData {
            position: (position - origin).as_vec3(),
            is_sun: 0,
            intensity,
            radius,
            cone_axis: Vec3::ZERO,
            cone_offset: 1.0,
        };
        match self {
            Self::Sun { toward, irradiance, angular_radius } => LightData {
                position: toward.normalize(),
                is_sun: 1,
                ..make_point_light(origin, irradiance, angular_radius)
            },
            Self::Point { position, intensity, radius } => make_point_light(position, intensity, radius),
            Self::Spot { position, direction, intensity, radius, inner_angle, outer_angle } => {
                let cos_outer = outer_angle.min(PI).cos();
                let slope = 1.0 / (inner_angle.min(PI).cos() - cos_outer).max(1e-4);
                LightData {
                    cone_axis: -direction.normalize() * slope,
                    cone_offset: -cos_outer * slope,
                    ..make_point_light(position, intensity, radius)
                }
            }
        }
    }
}

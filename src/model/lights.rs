//! The lights that a host supplies.

use glam::{DMat4, DVec3, Vec3};

use crate::gpu::ImageView;
use crate::{Environment, Error, Result, Source, shaders};

/// The maximum number of lights in a frame.
pub const MAX_LIGHTS: usize = shaders::MAX_LIGHTS as usize;

/// All lighting of the hair. Colours are linear RGB, and directions need not be normalised.
#[derive(Clone, Default)]
pub struct Lights {
    /// Up to [`MAX_LIGHTS`].
    pub lights: Vec<Light>,
    /// Light from all directions.
    pub environment: Environment,
}

/// One light, for which the hair is self-shadowed.
#[derive(Clone, Copy, Debug)]
pub struct Light {
    /// Its type, position and intensity.
    pub source: Source,
    /// The host's shadow map for this light. Without one, each instance's colliders shadow its hair.
    pub shadow_map: Option<ShadowMap>,
}

/// The depth of the host's scene from a light, without the hair. It does not shadow hair outside its frustum.
#[derive(Clone, Copy, Debug)]
pub struct ShadowMap {
    /// A sampled depth or float image.
    pub depth: ImageView,
    /// From world space to the map's Vulkan clip space.
    pub clip_from_world: DMat4,
    /// Whether depth 1 is nearest to the light.
    pub reversed_depth: bool,
}

impl From<Source> for Light {
    fn from(source: Source) -> Self {
        Self { source, shadow_map: None }
    }
}

impl Light {
    fn validate(&self) -> Result<()> {
        let source = self.source;
        let data = source.to_data(DVec3::ZERO);
        let message = if !(data.position + data.cone_axis + data.cone_offset).is_finite() {
            format!("Light::source must have a finite position and a finite, non-zero direction, got {source:?}")
        } else if !is_finite_and_non_negative(data.intensity) {
            let field = if data.is_sun != 0 { "irradiance" } else { "intensity" };
            format!("{field} must be finite and >= 0, got {}", data.intensity)
        } else if !is_finite_and_non_negative(Vec3::splat(data.radius)) {
            let field = if data.is_sun != 0 { "angular_radius" } else { "radius" };
            format!("{field} must be finite and >= 0, got {}", data.radius)
        } else if let Some(map) = self.shadow_map.filter(|map| !map.clip_from_world.inverse().is_finite()) {
            format!("ShadowMap::clip_from_world must be invertible, got {}", map.clip_from_world)
        } else {
            return Ok(());
        };
        Err(Error::Invalid(message))
    }
}

impl Lights {
    pub(crate) fn validate(&self) -> Result<()> {
        let reject = |message: String| Err(Error::Invalid(message));
        if self.lights.len() > MAX_LIGHTS {
            return reject(format!("Lights::lights must have at most {MAX_LIGHTS} lights, got {}", self.lights.len()));
        }
        for (index, light) in self.lights.iter().enumerate() {
            light.validate().map_err(Error::prefix_with_index("light", index))?;
        }
        let Environment { radiance, rotation, .. } = self.environment;
        if !is_finite_and_non_negative(radiance) {
            return reject(format!("Environment::radiance must be finite and >= 0, got {radiance}"));
        }
        if !rotation.is_normalized() {
            return reject(format!("Environment::rotation must be a unit quaternion, got {rotation}"));
        }
        Ok(())
    }
}

fn is_finite_and_non_negative(value: Vec3) -> bool {
    value.is_finite() && value.min_element() >= 0.0
}

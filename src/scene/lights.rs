//! Loads a scene's lights and environment map, and defines the default studio rig.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use image::metadata::Cicp;

use super::cache::Cache;
use super::error::SettingContext;
use super::{EnvironmentSettings, LightKind, LightSettings, SceneError, SceneFile, images};
use crate::gpu::Gpu;
use crate::shaders::MAX_SUN_COUNT;
use crate::{Environment, EnvironmentMap, Light, Lights, MAX_LIGHTS, Source};

impl SceneFile {
    /// Whether the scene has neither a light nor an environment, and is therefore lit by [`SceneFile::studio_rig`].
    pub fn has_studio_rig(&self) -> bool {
        self.lights.is_empty() && self.environment.is_none()
    }

    /// A warm key light, a cool rim light, and a uniform environment as fill light.
    pub fn studio_rig() -> (Vec<LightSettings>, EnvironmentSettings) {
        let make_sun = |toward, irradiance, colour| LightSettings {
            toward,
            irradiance,
            colour,
            angular_radius_degrees: 4.0,
            ..LightSettings::default()
        };
        let key_light = make_sun([-0.35, 0.55, 0.76], 3.0, [1.0, 0.95, 0.88]);
        let rim_light = make_sun([0.5, 0.45, -0.74], 2.5, [0.88, 0.94, 1.0]);
        (vec![key_light, rim_light], EnvironmentSettings { radiance: 0.3, ..EnvironmentSettings::default() })
    }
}

pub(super) fn load_lights(gpu: &Gpu, file: &SceneFile, cache: &mut Cache) -> Result<Lights, SceneError> {
    let (studio_lights, studio_environment) = SceneFile::studio_rig();
    let light_settings = if file.has_studio_rig() { &studio_lights } else { &file.lights };
    let environment_settings =
        if file.has_studio_rig() { Some(&studio_environment) } else { file.environment.as_ref() };
    let build = |(index, settings): (usize, &LightSettings)| {
        build_light(settings).map_err(|error| error.with_parent(index).with_parent("light"))
    };
    let mut lights: Vec<Light> = light_settings.iter().enumerate().map(build).collect::<Result<_, _>>()?;
    let mut environment = Environment { radiance: Vec3::ZERO, map: None, rotation: Quat::IDENTITY };
    if let Some(settings) = environment_settings {
        // At least one, so that a dominant sun is an error below and does not lose its shadows in silence.
        let max_sun_count = MAX_LIGHTS.saturating_sub(lights.len()).clamp(1, MAX_SUN_COUNT as usize);
        let map = settings.file.as_ref().map(|path| {
            cache.get_or_try_insert_with((path, max_sun_count), |dependencies| {
                dependencies.push(path.clone());
                read_environment_map(gpu, path, max_sun_count).map(Arc::new)
            })
        });
        environment = Environment {
            radiance: settings.radiance * Vec3::from(settings.colour),
            map: map.transpose().map_err(|error| error.with_parent("environment"))?,
            rotation: Quat::from_rotation_y(settings.rotation_degrees.to_radians()),
        };
        lights.extend(environment.suns().map(Light::from));
        if lights.len() > MAX_LIGHTS {
            let message = format!(
                "the map has a sun, which counts as a light: the scene has {} lights, and the limit is {MAX_LIGHTS}",
                lights.len()
            );
            return Err(message).with_key("file").map_err(|error| error.with_parent("environment"));
        }
    }
    Ok(Lights { lights, environment })
}

fn build_light(settings: &LightSettings) -> Result<Light, SceneError> {
    let colour = Vec3::from(settings.colour);
    let position = DVec3::from(settings.position);
    let intensity = settings.intensity * colour;
    let radius = settings.radius;
    let source = match settings.kind {
        LightKind::Sun => Source::Sun {
            toward: Vec3::from(settings.toward)
                .try_normalize()
                .ok_or_else(|| format!("must be a non-zero vector, not {:?}", settings.toward))
                .with_key("toward")?,
            irradiance: settings.irradiance * colour,
            angular_radius: settings.angular_radius_degrees.to_radians(),
        },
        LightKind::Point => Source::Point { position, intensity, radius },
        LightKind::Spot => {
            let direction = (DVec3::from(settings.target) - position)
                .as_vec3()
                .try_normalize()
                .ok_or_else(|| format!("must differ from `position`, but both are {:?}", settings.position))
                .with_key("target")?;
            let outer_angle = settings.cone_degrees.to_radians() / 2.0;
            let inner_angle = outer_angle * (1.0 - settings.softness);
            Source::Spot { position, direction, intensity, radius, inner_angle, outer_angle }
        }
    };
    Ok(source.into())
}

fn read_environment_map(gpu: &Gpu, path: &Path, max_sun_count: usize) -> Result<EnvironmentMap, SceneError> {
    let image = images::read_image(path).with_key("file")?;
    let is_linear = matches!(image.color(), image::ColorType::Rgb32F | image::ColorType::Rgba32F);
    let mut image = image.into_rgb32f();
    if !is_linear {
        image.apply_color_space(Cicp::SRGB_LINEAR, Default::default()).with_key("file")?;
    }
    Ok(EnvironmentMap::with_sun_limit(
        gpu,
        image.width(),
        image.height(),
        bytemuck::cast_slice(image.as_raw()),
        max_sun_count,
    )?)
}

//! Deferred shading of the characters, and the background.

use std::f32::consts::PI;
use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{DMat4, DVec3, Mat3, Vec2, Vec3};

use super::render_targets::{RenderTargets, bind_nearest};
use crate::gpu::{Binding, Filter, Recorder};
use crate::offline::shaders::{self, IRRADIANCE_MAP_SIZE, ShadeConstants, ShadePush, SurfaceLight};
use crate::{Camera, Environment, Light, Lights, Result, Source};

/// The environment's irradiance by normal, as an octahedral map.
type IrradianceMap = [Vec3; shaders::IRRADIANCE_MAP_TEXELS as usize];

/// What is drawn behind the characters and hair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Background {
    /// A grey radial gradient.
    Studio,
    /// The environment that lights the scene.
    Environment,
    /// Zero colour and alpha.
    Transparent,
}

#[derive(Default)]
pub struct ShadePass {
    /// The last environment and its irradiance, which is slow to compute.
    irradiance_cache: Option<(Environment, IrradianceMap)>,
}

impl ShadePass {
    /// Adds up to `LIGHTS_PER_DISPATCH` lights, from index `first_light`. At index 0 it also adds the environment.
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        targets: &RenderTargets,
        camera: &Camera,
        lights: &Lights,
        first_light: usize,
        background: Background,
    ) -> Result<()> {
        let environment = &lights.environment;
        let lights = &lights.lights[first_light..];
        let constants = ShadeConstants {
            eye_from_clip: camera.clip_from_eye().as_dmat4().inverse().as_mat4().to_cols_array(),
            environment_from_world: Mat3::from_quat(environment.rotation.inverse()),
            environment_scale: environment.radiance,
            irradiance_map: self.get_irradiance_map(environment),
            lights: std::array::from_fn(|index| {
                lights.get(index).map_or(SurfaceLight::zeroed(), |light| pack_light(light, camera.eye()))
            }),
            light_count: lights.len() as u32,
            background: match background {
                Background::Studio => shaders::BACKGROUND_STUDIO,
                Background::Environment if environment.map.is_some() => shaders::BACKGROUND_MAP,
                Background::Environment => shaders::BACKGROUND_UNIFORM,
                Background::Transparent => shaders::BACKGROUND_TRANSPARENT,
            },
            is_first_dispatch: u32::from(first_light == 0),
        };
        let push = ShadePush { constants: recorder.upload(&[constants])? };
        // Every binding needs an image, so absent maps get a render target as a dummy that is never read.
        let environment_map = environment.map.as_ref().map_or(&targets.shadow_masks[0], |map| map.image());
        let bind_shadow_map = |index: u32| {
            let map = lights.get(index as usize).and_then(|light| light.shadow_map);
            Binding::Sampled(4 + index, map.map_or(targets.depth.view(), |map| map.depth), Filter::Nearest)
        };
        recorder.pass("stage shade", |pass| {
            pass.bind_compute_images(&[
                bind_nearest(0, &targets.depth),
                bind_nearest(1, &targets.gbuffer),
                bind_nearest(2, &targets.shadow_masks[0]),
                bind_nearest(7, &targets.shadow_masks[1]),
                bind_nearest(8, &targets.shadow_masks[2]),
                Binding::Sampled(3, environment_map.view(), Filter::LinearRepeat),
                Binding::Storage(12, targets.colour.view()),
            ]);
            pass.bind_compute_images(&[0, 1, 2].map(bind_shadow_map));
            pass.dispatch(shaders::OFFLINE_SHADE, &push, targets.count_workgroups())
        })
    }

    fn get_irradiance_map(&mut self, environment: &Environment) -> IrradianceMap {
        let get_key = |environment: &Environment| (environment.map.as_ref().map(Arc::as_ptr), environment.rotation);
        self.irradiance_cache.take_if(|(cached, _)| get_key(cached) != get_key(environment));
        let compute_texel = |index: usize| {
            let normal = environment.rotation.inverse() * decode_octahedral_texel(index as u32);
            environment.map.as_ref().map_or(Vec3::splat(PI), |map| map.irradiance(normal))
        };
        self.irradiance_cache.get_or_insert_with(|| (environment.clone(), std::array::from_fn(compute_texel))).1
    }
}

/// The normal of texel `index` of an [`IrradianceMap`].
fn decode_octahedral_texel(index: u32) -> Vec3 {
    let texel = Vec2::new((index % IRRADIANCE_MAP_SIZE) as f32, (index / IRRADIANCE_MAP_SIZE) as f32);
    let encoded = 2.0 * texel / (IRRADIANCE_MAP_SIZE - 1) as f32 - 1.0;
    let z = 1.0 - encoded.abs().element_sum();
    (encoded + encoded.signum() * z.min(0.0)).extend(z).normalize()
}

/// Converts a light to its GPU form, relative to `eye`.
fn pack_light(light: &Light, eye: DVec3) -> SurfaceLight {
    let shadow_from_world = light.shadow_map.map_or(DMat4::ZERO, |map| map.clip_from_world);
    let pack_sphere_light = |position: DVec3, intensity, radius| SurfaceLight {
        shadow_from_eye: (shadow_from_world * DMat4::from_translation(eye)).as_mat4().to_cols_array(),
        position: (position - eye).as_vec3(),
        radius,
        intensity,
        cos_outer: -1.0,
        ..SurfaceLight::zeroed()
    };
    match light.source {
        Source::Sun { toward, irradiance, angular_radius } => SurfaceLight {
            position: toward.normalize(),
            is_sun: 1,
            ..pack_sphere_light(eye, irradiance, angular_radius)
        },
        Source::Point { position, intensity, radius } => pack_sphere_light(position, intensity, radius),
        Source::Spot { position, direction, intensity, radius, inner_angle, outer_angle } => {
            let [cos_inner, cos_outer] = [inner_angle, outer_angle].map(|angle| angle.min(PI).cos());
            let axis = direction.normalize();
            SurfaceLight { axis, cos_inner, cos_outer, ..pack_sphere_light(position, intensity, radius) }
        }
    }
}

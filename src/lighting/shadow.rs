//! The `shadows` pass: a distance field of the colliders, then a deep shadow map for each light and island.

use ash::vk;
use glam::{DMat4, UVec2};

use super::islands::Island;
use super::parts::Parts;
use super::volumes::LightingDispatch;
use crate::gpu::{Binding, Filter, Image, Recorder};
use crate::shaders::{self, HostShadowMap, LightingPush};
use crate::{Instance, Light, Result, ShadowMap};

#[derive(Default)]
pub(crate) struct ShadowPass {
    /// Bound for a light that has no shadow map from the host.
    dummy_depth: Option<Image>,
}

impl ShadowPass {
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        instances: &[Instance],
        parts: &Parts,
        lights: &[Light],
        dispatch: &LightingDispatch,
    ) -> Result<()> {
        let dummy_depth = match &self.dummy_depth {
            Some(image) => image,
            None => {
                let image =
                    recorder.gpu().image("dummy images", UVec2::ONE, vk::Format::R32_SFLOAT, Default::default())?;
                self.dummy_depth.insert(image)
            }
        };
        let brick_push = dispatch.brick_push;
        let mut light_dispatches = Vec::new();
        for (index, light) in (0..).zip(lights) {
            let mut push = LightingPush { jobs: dispatch.shadow_jobs, light: index, ..brick_push };
            if let Some(map) = &light.shadow_map {
                push.host_maps = recorder.upload(&build_host_maps(map, instances, &parts.islands))?;
                push.host_far_depth = f32::from(!map.reversed_depth);
            }
            light_dispatches.push((push, light.shadow_map.map_or(dummy_depth.view(), |map| map.depth)));
        }
        recorder.pass("shadows", |pass| {
            // For the next pass, which then needs no barrier of its own for it.
            dispatch.strand_maps.record_clear(pass)?;
            pass.dispatch(shaders::LIGHTING_COLLIDER_DISTANCE, &brick_push, brick_push.jobs.dispatch_size())?;
            // Only lights without a host shadow map read the collider distances in this pass.
            if lights.iter().any(|light| light.shadow_map.is_none()) {
                pass.barrier();
            }
            light_dispatches.iter().try_for_each(|(push, depth)| {
                pass.bind_compute_images(&[Binding::Sampled(0, *depth, Filter::Nearest)]);
                pass.dispatch(shaders::LIGHTING_SHADOW, push, push.jobs.dispatch_size())
            })
        })
    }
}

/// The matrices of `map` in each island's hair space.
fn build_host_maps(map: &ShadowMap, instances: &[Instance], islands: &[Island]) -> Vec<HostShadowMap> {
    let world_from_clip = map.clip_from_world.inverse();
    let build_map = |island: &Island| {
        let [origin, _] = instances[island.instance].get_origins();
        HostShadowMap {
            clip_from_hair: (map.clip_from_world * DMat4::from_translation(origin)).as_mat4().to_cols_array(),
            hair_from_clip: (DMat4::from_translation(-origin) * world_from_clip).as_mat4().to_cols_array(),
        }
    };
    islands.iter().map(build_map).collect()
}

//! A small deferred renderer that does a host engine's work around the hair: characters, their shadow maps, the
//! background and tone mapping. The names of its passes and allocations start with `stage`.

mod ambient_occlusion;
mod character;
mod gbuffer;
mod render_targets;
mod shade;
mod shadows;
#[cfg(test)]
mod tests;
mod tonemap;

use std::sync::Arc;

use glam::UVec2;

use super::shaders;
use crate::gpu::{Gpu, Image, Recorder};
use crate::scene::character::Character;
use crate::{Camera, Error, Hair, Instance, Lights, Result, Target, View};
use character::GpuCharacter;
pub use render_targets::OutputImages;
use render_targets::RenderTargets;
pub use shade::Background;
use shade::ShadePass;

/// In each frame call `cast_shadows`. Then for each view call `draw`, draw the hair, and call `tone_map`.
#[derive(Default)]
pub struct SceneRenderer {
    character: Option<GpuCharacter>,
    shadow_maps: Vec<Image>,
    shade_pass: ShadePass,
    targets: Option<RenderTargets>,
    /// The angle that a pixel subtends in the last view drawn, in radians.
    pixel_angle: f32,
}

impl SceneRenderer {
    /// As [`Hair::compile_pipelines`], for this renderer's compute shaders.
    pub fn compile_pipelines(gpu: &Gpu) -> Result<()> {
        gpu.compile(shaders::OFFLINE_COMPUTE_SHADERS.iter().copied())
    }

    /// Sets the character to draw at each instance, and renders a shadow map of it for each light. Call it after
    /// [`Hair::simulate`]. Each instance's surface must be that character's mesh.
    pub fn cast_shadows(
        &mut self,
        recorder: &mut Recorder,
        character: Option<&Arc<Character>>,
        instances: &[Instance],
        lights: &mut Lights,
    ) -> Result<()> {
        let cached = self.character.take();
        let Some(source) = character else { return Ok(()) };
        let character = self.character.insert(match cached.filter(|cached| Arc::ptr_eq(&cached.source, source)) {
            Some(cached) => cached,
            None => GpuCharacter::new(recorder.gpu(), source)?,
        });
        character.update_instances(recorder, instances)?;
        shadows::render_shadow_maps(recorder, character, &mut self.shadow_maps, lights)
    }

    /// Draws the characters and the background for a camera from [`Camera::look_at`], after [`Hair::light`].
    #[expect(clippy::too_many_arguments, reason = "the shadow mask needs the hair, its instances and its lights")]
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        hair: &mut Hair,
        instances: &[Instance],
        lights: &Lights,
        camera: &Camera,
        size: UVec2,
        background: Background,
    ) -> Result<Target> {
        let targets = &*match self.targets.take().filter(|targets| targets.size() == size) {
            Some(targets) => self.targets.insert(targets),
            None => self.targets.insert(RenderTargets::new(recorder.gpu(), size)?),
        };
        self.pixel_angle = 2.0 / (camera.projection.y_axis.y.abs() * size.y as f32);

        gbuffer::render_gbuffer(recorder, targets, self.character.as_ref(), camera, self.pixel_angle)?;

        let scene_depth = self.character.is_some().then(|| targets.depth.view());
        let light_count = if scene_depth.is_some() { lights.lights.len() } else { 0 };
        for first_light in (0..light_count.max(1)).step_by(shaders::LIGHTS_PER_DISPATCH as usize) {
            if let Some(depth) = scene_depth {
                let masks = targets.shadow_masks.each_ref().map(Image::view);
                let masks = &masks[..(light_count - first_light).clamp(1, masks.len())];
                hair.coloured_shadow(recorder, instances, &View::new(*camera), depth, first_light, masks)?;
            }
            self.shade_pass.record(recorder, targets, camera, lights, first_light, background)?;
        }
        Ok(Target { scene_depth, ..Target::new(targets.colour.view()) })
    }

    /// Resolves and tone maps the last view drawn. Each stop of exposure doubles the radiance.
    pub fn tone_map(&self, recorder: &mut Recorder, exposure_stops: f32) -> Result<&OutputImages> {
        let targets = (self.targets.as_ref())
            .ok_or_else(|| Error::Invalid("SceneRenderer::draw must be called before tone_map".into()))?;
        tonemap::record_tone_map(recorder, targets, self.pixel_angle, exposure_stops.exp2())?;
        Ok(&targets.output)
    }
}

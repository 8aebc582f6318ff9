//! Rasterises the characters into a multisampled G-buffer, and resolves it to one sample per pixel.

use ash::vk;

use super::character::{GpuCharacter, compute_clip_from_world};
use super::render_targets::{GBUFFER_FORMAT, RenderTargets, attach_cleared, bind_nearest};
use crate::gpu::{Binding, Graphics, Recorder};
use crate::offline::shaders::{self, ResolvePush};
use crate::{Camera, Result};

/// Writes `targets.depth` and `targets.gbuffer`. `pixel_angle` is in radians.
pub fn render_gbuffer(
    recorder: &mut Recorder,
    targets: &RenderTargets,
    character: Option<&GpuCharacter>,
    camera: &Camera,
    pixel_angle: f32,
) -> Result<()> {
    let pipeline = Graphics {
        shaders: [Some(shaders::OFFLINE_CHARACTER_VERT), Some(shaders::OFFLINE_CHARACTER_FRAG), None],
        colour: Some(GBUFFER_FORMAT),
        depth: Some(vk::CompareOp::GREATER),
        multisampled: true,
        ..Graphics::default()
    };
    recorder.pass("stage figures", |pass| {
        pass.render(
            targets.size(),
            attach_cleared(&targets.msaa_gbuffer),
            attach_cleared(&targets.msaa_depth),
            || {
                character
                    .map_or(Ok(()), |character| character.draw(pass, compute_clip_from_world(camera), |_| pipeline))
            },
        )?;
        pass.barrier();
        pass.bind_compute_images(&[
            bind_nearest(0, &targets.msaa_depth),
            bind_nearest(1, &targets.msaa_gbuffer),
            Binding::Storage(12, targets.depth.view()),
            Binding::Storage(13, targets.gbuffer.view()),
        ]);
        let push = ResolvePush { pixel_angle, exposure: 1.0 };
        pass.dispatch(shaders::OFFLINE_RESOLVE_GBUFFER, &push, targets.count_workgroups())
    })
}

//! Anti-aliases the characters' edges, then tone maps.

use super::render_targets::{RenderTargets, bind_nearest};
use crate::Result;
use crate::gpu::{Binding, Recorder};
use crate::offline::shaders::{self, ResolvePush};

/// Writes `targets.output`. `pixel_angle` is in radians, and `exposure` is a linear factor.
pub fn record_tone_map(
    recorder: &mut Recorder,
    targets: &RenderTargets,
    pixel_angle: f32,
    exposure: f32,
) -> Result<()> {
    recorder.pass("stage finish", |pass| {
        pass.bind_compute_images(&[
            bind_nearest(0, &targets.msaa_depth),
            bind_nearest(1, &targets.depth),
            bind_nearest(2, &targets.colour),
            Binding::Storage(12, targets.output.linear.view()),
            Binding::Storage(13, targets.output.display.view()),
        ]);
        pass.dispatch(shaders::OFFLINE_TONEMAP, &ResolvePush { pixel_angle, exposure }, targets.count_workgroups())
    })
}

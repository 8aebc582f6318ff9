//! The `depth order` pass: rasterises the near islands into deep opacity maps from the eye, and builds Hi-Z from those.

use super::draw_list::DrawList;
use super::view_resources::ViewConstants;
use crate::Result;
use crate::gpu::Recorder;
use crate::shaders::{self, ViewPush};

/// Call it after the `visibility` pass, whose maps cull the strands.
pub(super) fn record(recorder: &mut Recorder, constants: &ViewConstants, draw_list: &DrawList) -> Result<()> {
    let raster_pushes =
        [true, false].map(|finds_fronts| constants.for_strand_map(recorder, draw_list.strand_jobs, finds_fronts));
    let quad_push = ViewPush { jobs: draw_list.quad_jobs, ..constants.push };
    let specialisation = constants.specialisation.as_words();
    recorder.pass("depth order", |pass| {
        pass.bind_compute_images(&constants.scene_depth);
        for push in raster_pushes {
            let push = push?;
            pass.dispatch_specialised(
                shaders::RENDER_STRAND_OPACITY,
                specialisation,
                &push,
                push.jobs.dispatch_size(),
            )?;
            pass.barrier();
        }
        pass.dispatch_specialised(
            shaders::RENDER_STRAND_HIZ,
            specialisation,
            &quad_push,
            quad_push.jobs.dispatch_size(),
        )
    })
}

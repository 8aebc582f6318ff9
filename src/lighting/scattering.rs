//! The `scattering` pass: injects direct light into each brick, then gathers sky visibility and in-scattered radiance.

use super::density::DensityGrids;
use super::volumes::LightingDispatch;
use crate::Result;
use crate::gpu::Recorder;
use crate::shaders::{self, GATHER_BRICKS_PER_GROUP, JobTable, LightingPush};

pub(crate) fn record(recorder: &mut Recorder, grids: &DensityGrids, dispatch: &LightingDispatch) -> Result<()> {
    let LightingDispatch { brick_push, light_count, .. } = *dispatch;
    let gather_push = LightingPush { jobs: grids.upload_brick_jobs(recorder, GATHER_BRICKS_PER_GROUP)?, ..brick_push };
    let count_groups =
        |jobs: JobTable, source_count: u32| [jobs.dispatch_size()[0], jobs.dispatch_size()[1], source_count];
    recorder.pass("scattering", |pass| {
        pass.dispatch(shaders::LIGHTING_INJECT_LIGHT, &brick_push, count_groups(brick_push.jobs, light_count))?;
        pass.barrier();
        // The sky is one more source.
        pass.dispatch(shaders::LIGHTING_GATHER, &gather_push, count_groups(gather_push.jobs, light_count + 1))
    })
}

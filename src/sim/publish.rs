//! The `sim publish` pass: interpolates the guides to the frame's time, and packs their nodes for rendering.

use super::job_tables::JobTables;
use super::kernel::Kernel;
use crate::Result;
use crate::gpu::Recorder;
use crate::shaders::{self, PartJob, SimPush};

pub(super) fn record(recorder: &mut Recorder, tables: &JobTables, push: SimPush) -> Result<()> {
    let kernel = Kernel::for_parts(recorder, tables, shaders::SIM_PUBLISH, |part, _| part.guide_count)?;
    if kernel.is_empty() {
        return Ok(());
    }
    let needs_blending = |part: &PartJob| part.lod_fade > 0.0 || tables.get_instance(part).step_blend != 1.0;
    let kernel = kernel.specialise(tables.parts.iter().any(needs_blending));
    recorder.pass("sim publish", |pass| kernel.dispatch(pass, push))
}

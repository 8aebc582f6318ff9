//! The `sim pose` pass: skins the meshes, poses the collision shapes, and attaches guide roots to the skin.

use super::job_tables::{JobTables, thread_count_if};
use super::kernel::Kernel;
use crate::Result;
use crate::gpu::{Address, Recorder};
use crate::shaders::{self, SimPush};

pub(super) fn record(recorder: &mut Recorder, tables: &JobTables, push: SimPush) -> Result<()> {
    let pose = Kernel::for_instances(recorder, tables, shaders::SIM_POSE, |instance| {
        instance.vertex_count.max(instance.shape_count)
    })?;
    let roots = Kernel::for_parts(recorder, tables, shaders::SIM_ROOTS, |part, _| {
        thread_count_if(part.roots_now != Address::default(), part.guide_count)
    })?;
    if pose.is_empty() {
        return Ok(());
    }
    recorder.pass("sim pose", |pass| {
        pose.dispatch(pass, push)?;
        roots.dispatch_after_barrier(pass, push)
    })
}

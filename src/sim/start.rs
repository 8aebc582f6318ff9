//! The `sim start` pass: the one-off tasks of new, changed, teleported and waking parts.

use super::job_tables::{JobTables, count_splat_threads, thread_count_if};
use super::kernel::Kernel;
use crate::Result;
use crate::gpu::{Address, Recorder};
use crate::shaders::{self, CONTACT_GRID_CELL_COUNT, SimPush};
use crate::shaders::{TASK_ASSIGN_LOD_PARENTS, TASK_RESET, TASK_SOLVE_REST_STATE, TASK_TELEPORT, TASK_WAKE};

pub(super) fn record(recorder: &mut Recorder, tables: &JobTables, push: SimPush) -> Result<()> {
    if tables.parts.iter().all(|part| part.tasks == 0) {
        return Ok(());
    }
    let splat = Kernel::for_parts(recorder, tables, shaders::SIM_SPLAT, |part, _| {
        thread_count_if(part.tasks & TASK_SOLVE_REST_STATE != 0, count_splat_threads(part))
    })?;
    let gather = Kernel::for_instances(recorder, tables, shaders::SIM_GATHER, |instance| {
        thread_count_if(instance.tasks != 0 && instance.grid != Address::default(), CONTACT_GRID_CELL_COUNT)
    })?;
    let make_guide_kernel = |shader, task: u32| {
        Kernel::for_parts(recorder, tables, shader, |part, _| thread_count_if(part.tasks & task != 0, part.guide_count))
            .map(|kernel| (kernel, task))
    };
    let kernels = [
        (splat, TASK_SOLVE_REST_STATE),
        (gather, TASK_SOLVE_REST_STATE),
        make_guide_kernel(shaders::SIM_REST_STATE, TASK_SOLVE_REST_STATE)?,
        make_guide_kernel(shaders::SIM_LOD_PARENTS, TASK_ASSIGN_LOD_PARENTS)?,
        make_guide_kernel(shaders::SIM_INIT_GUIDES, TASK_RESET)?,
        make_guide_kernel(shaders::SIM_INIT_GUIDES, TASK_TELEPORT)?,
        make_guide_kernel(shaders::SIM_INIT_GUIDES, TASK_WAKE)?,
    ];
    recorder.pass("sim start", |pass| {
        kernels.iter().try_for_each(|&(ref kernel, task)| {
            // With step = 1 the rest-pose grid uses the buffer of sums that the frame's first step does not.
            let step = (task == TASK_SOLVE_REST_STATE).into();
            kernel.dispatch_after_barrier(pass, SimPush { task, step, ..push })
        })
    })
}

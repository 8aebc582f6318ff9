//! The `sim step` pass: the time steps of the rod and Verlet solvers, and the contact grid between them.

use std::iter::repeat;

use super::job_tables::{JobTables, count_splat_threads, count_stepped_guides, thread_count_if};
use super::kernel::Kernel;
use crate::Result;
use crate::gpu::Recorder;
use crate::shaders::{self, CONTACT_GRID_CELL_COUNT, PartJob, SOLVER_ROD, SOLVER_VERLET, SimPush};

/// A step samples the grid that the previous step built, so the kernels of one phase need no barrier between them.
pub(super) fn record(recorder: &mut Recorder, tables: &JobTables, push: SimPush) -> Result<()> {
    let step_count = tables.instances.iter().map(|instance| instance.step_count).max().unwrap_or(0);
    if step_count == 0 {
        return Ok(());
    }
    let is_basic = |part: &PartJob| part.solver != SOLVER_VERLET || part.volume == 0.0 && part.has_pins == 0;
    let verlet = Kernel::for_parts(recorder, tables, shaders::SIM_VERLET, |part, instance| {
        count_stepped_guides(part, instance, SOLVER_VERLET)
    })?;
    let loads = Kernel::for_parts(recorder, tables, shaders::SIM_LOADS, |part, instance| {
        count_stepped_guides(part, instance, SOLVER_ROD) * part.segment_count
    })?;
    let splat = Kernel::for_parts(recorder, tables, shaders::SIM_SPLAT, |part, instance| {
        thread_count_if(instance.grid_step_count > 0, count_splat_threads(part))
    })?;
    let rod = Kernel::for_parts(recorder, tables, shaders::SIM_ROD, |part, instance| {
        count_stepped_guides(part, instance, SOLVER_ROD)
    })?;
    let gather = Kernel::for_instances(recorder, tables, shaders::SIM_GATHER, |instance| {
        thread_count_if(instance.grid_step_count > 0, CONTACT_GRID_CELL_COUNT)
    })?;
    let first_phase = [verlet.specialise(tables.parts.iter().all(is_basic)), loads, splat];
    let second_phase = [rod, gather];
    let phases = [&first_phase[..], &second_phase].into_iter().filter(|phase| !phase.iter().all(Kernel::is_empty));
    recorder.pass("sim step", |pass| {
        for (index, (step, phase)) in (0..step_count).flat_map(|step| repeat(step).zip(phases.clone())).enumerate() {
            if index > 0 {
                pass.barrier();
            }
            phase.iter().try_for_each(|kernel| kernel.dispatch(pass, SimPush { step, ..push }))?;
        }
        Ok(())
    })
}

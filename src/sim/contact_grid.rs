//! Allocates, positions and schedules an instance's contact grid, through which strands interact. See sim/grid.glsl.

use crate::geometry::Aabb;
use crate::gpu::Gpu;
use crate::model::state::ContactGrid;
use crate::shaders::{CONTACT_GRID_CELL_COUNT, CONTACT_GRID_SIZE, InstanceJob, TASK_SOLVE_REST_STATE};
use crate::{Part, Result, Solver};

/// The period of the grid, as a multiple of the extent of the hair at rest.
const EXTENT_FACTOR: f32 = 1.25;
/// Minimum cell size, in mean segment lengths. Smaller cells would leave gaps between the nodes of a guide.
const MIN_CELL_SIZE_PER_SEGMENT: f32 = 0.8;

pub(super) fn uses_contact_grid(part: &Part) -> bool {
    part.physics.solver != Solver::None && part.physics.volume > 0.0
}

pub(super) fn allocate_contact_grid(gpu: &Gpu) -> Result<ContactGrid> {
    let cell_count = CONTACT_GRID_CELL_COUNT as usize;
    Ok(ContactGrid {
        sums: gpu.buffer("contact grid", 4 * cell_count)?,
        cells: gpu.buffer("contact grid", cell_count)?,
        parity: 0,
        cell_size: 1.0,
        is_current: false,
    })
}

/// Attaches the grid to the part with the greatest total strand length, and writes its transform to `job`.
pub(super) fn attach_grid(grid: &mut ContactGrid, parts: &[Part], job: &mut InstanceJob, is_teleport: bool) {
    let parts = parts.iter().filter(|part| uses_contact_grid(part));
    let total_length = |part: &Part| part.groom.strand_count() as f32 * part.groom.mean_length();
    let main_part = parts.clone().max_by(|a, b| total_length(a).total_cmp(&total_length(b)));
    let Some(Part { groom, state: Some(state), .. }) = main_part else { return };
    let solves_rest_state = job.tasks & TASK_SOLVE_REST_STATE != 0;
    if solves_rest_state {
        let bounds = parts.map(|part| Aabb::from(part.groom.bounds())).reduce(Aabb::union).unwrap_or_default();
        let segment_length = groom.mean_length() / groom.data().guide_segments as f32;
        let cell_size = EXTENT_FACTOR * bounds.size().max_element() / CONTACT_GRID_SIZE as f32;
        grid.cell_size = cell_size.max(MIN_CELL_SIZE_PER_SEGMENT * segment_length).max(1e-5);
    }
    job.grid_now = state.anchors[0];
    job.grid_before = state.anchors[usize::from(!is_teleport)];
    job.grid_pivot = state.pivot();
    job.grid_cell_size = grid.cell_size;
    job.grid_sums = grid.sums.address();
    job.grid = grid.cells.address();
    job.grid_parity = grid.parity + u32::from(solves_rest_state);
}

/// Chooses the steps of `job` that use the grid. With `is_coarse_lod` none does: so few guides would give a noisy
/// density, and hair-to-hair contact is not visible at that distance.
pub(super) fn schedule_grid_steps(grid: &mut ContactGrid, job: &mut InstanceJob, is_coarse_lod: bool) {
    job.grid_step_count = if is_coarse_lod { 0 } else { job.step_count };
    grid.is_current |= job.tasks & TASK_SOLVE_REST_STATE != 0;
    job.first_grid_step = (!grid.is_current).into();
    if job.step_count > 0 {
        grid.is_current = !is_coarse_lod;
    }
    grid.parity = (job.grid_parity + job.grid_step_count) % 2;
}

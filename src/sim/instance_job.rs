//! Advances an instance by one frame, and builds its row of the job tables.

use bytemuck::{Pod, Zeroable};

use super::contact_grid::{attach_grid, schedule_grid_steps};
use super::job_tables::JobTables;
use super::part_job::{InstanceFrame, advance_part};
use super::schedule::schedule_steps;
use crate::gpu::{Address, Recorder};
use crate::model::state::{InstanceState, SimulationId};
use crate::shaders::{InstanceJob, TASK_SOLVE_REST_STATE};
use crate::{Instance, Result, World};

/// Advances the state of a prepared instance by `seconds`, and appends its jobs to `tables`.
pub(super) fn advance_instance(
    recorder: &Recorder,
    instance: &mut Instance,
    world: &World,
    seconds: f32,
    tables: &mut JobTables,
) -> Result<()> {
    let gpu = recorder.gpu();
    instance.state.simulation_id = SimulationId::generate();
    instance.state.simulated_frame = Some((gpu.clone(), gpu.frame()));
    let is_teleport = schedule_steps(instance, seconds, &mut tables.steps);
    let is_first_frame = !std::mem::replace(&mut instance.state.has_started, true);
    let mut job = build_instance_job(recorder, instance, world, is_teleport, tables)?;

    let state = &mut instance.state;
    state.has_previous_vertices = !is_first_frame;
    if let Some(grid) = &mut state.contact_grid {
        attach_grid(grid, &instance.parts, &mut job, is_teleport);
    }
    let frame = InstanceFrame {
        job: &job,
        instance_index: tables.instances.len() as u32,
        simulation_id: state.simulation_id,
        buffer_generation: state.buffer_generation,
        seconds,
        pixels_per_metre: instance.pixels_per_metre,
        has_pins: instance.colliders.iter().any(|collider| collider.pins),
        is_teleport,
        is_first_frame,
    };
    let mut is_coarse_lod = false;
    for part in &mut instance.parts {
        if let Some(part_job) = part.state.as_mut().and_then(|state| advance_part(state, &part.groom, &frame)) {
            is_coarse_lod |= part_job.lod_level > 1 && part_job.volume > 0.0;
            tables.parts.push(part_job);
            tables.grooms.push(part.groom.data());
        }
    }
    if let Some(grid) = &mut state.contact_grid {
        schedule_grid_steps(grid, &mut job, is_coarse_lod);
    }
    tables.instances.push(job);
    Ok(())
}

/// Swaps the ping-pong buffers and uploads the instance's arrays. The job has no contact grid yet.
fn build_instance_job(
    recorder: &Recorder,
    instance: &mut Instance,
    world: &World,
    is_teleport: bool,
    tables: &mut JobTables,
) -> Result<InstanceJob> {
    let Instance { state, pose, transform, seed, parts, .. } = instance;
    let origin = transform.translation;
    let own_shape_count = state.shapes.len();
    state.shapes.extend(world.obstacle.iter().map(|obstacle| obstacle.to_shape(origin)));
    let shapes = upload_array(recorder, state, &state.shapes);
    let shape_count = state.shapes.len() as u32;
    state.shapes.truncate(own_shape_count);
    tables.winds.clear();
    tables.winds.extend(world.wind.iter().map(|wind| wind.to_data(origin, state.clock.elapsed_seconds, *seed)));

    state.ping_pong_index ^= 1;
    let previous_shape_count = std::mem::replace(&mut state.posed_shape_count, shape_count);
    let solves_rest_state = std::mem::take(&mut state.is_rest_state_stale)
        || parts.iter().flat_map(|part| &part.state).any(|state| state.has_task(TASK_SOLVE_REST_STATE));
    Ok(InstanceJob {
        transform: transform.matrix3.as_mat3(),
        joint_count: pose.joints.len() as u32,
        morph_count: pose.morph_weights.len() as u32,
        host_stride: pose.vertices.map_or(0, |vertices| vertices.stride / 4),
        surface: state.get_surface_address(),
        joints: upload_array(recorder, state, &pose.joints)?,
        morph_weights: upload_array(recorder, state, &pose.morph_weights)?,
        host_vertices: pose.vertices.map(|vertices| vertices.address).unwrap_or_default(),
        vertices: state.get_ping_pong_address(&state.vertices, 0),
        normals: state.get_ping_pong_address(&state.normals, 0),
        shapes: shapes?,
        shapes_before: state.get_ping_pong_address(&state.posed_shapes, 1),
        shapes_now: state.get_ping_pong_address(&state.posed_shapes, 0),
        steps: upload_array(recorder, state, &tables.steps)?,
        winds: upload_array(recorder, state, &tables.winds)?,
        reset_count: state.reset_count.as_ref().map(|readback| readback.buffer().address()).unwrap_or_default(),
        gravity: world.gravity.into(),
        step_seconds: state.clock.step_seconds as f32,
        style_gravity: state.style_gravity,
        vertex_count: state.vertices.as_ref().map_or(0, |buffer| buffer.len() as u32 / 2),
        shape_count,
        previous_shape_count: if is_teleport { 0 } else { previous_shape_count },
        wind_count: tables.winds.len() as u32,
        step_count: tables.steps.len() as u32,
        tasks: if solves_rest_state { TASK_SOLVE_REST_STATE } else { 0 },
        step_blend: state.clock.step_blend(),
        grid_cell_size: 1.0,
        ..InstanceJob::zeroed()
    })
}

/// Returns the instance's dummy address if `array` is empty.
fn upload_array<T: Pod>(recorder: &Recorder, state: &InstanceState, array: &[T]) -> Result<Address> {
    if array.is_empty() { Ok(state.get_dummy_address()) } else { recorder.upload(array) }
}

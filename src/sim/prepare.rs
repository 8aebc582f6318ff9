//! Validates an instance and allocates its buffers. No time passes here, so an error loses no simulation state.

use std::sync::Arc;

use glam::Vec3;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::contact_grid::{allocate_contact_grid, uses_contact_grid};
use crate::gpu::{Buffer, Gpu};
use crate::model::state::{InstanceState, PartState, RootBindingCache, SimulationId};
use crate::shaders::{MAX_SHAPES, TASK_SOLVE_REST_STATE};
use crate::{Collider, Error, Instance, Part, Result, Surface, World};

/// Extra capacity of the shape buffer, so that adding an obstacle seldom reallocates it.
const SPARE_SHAPE_COUNT: usize = 8;

pub(super) fn prepare_instance(
    gpu: &Gpu,
    instance: &mut Instance,
    world: &World,
    root_bindings: &mut RootBindingCache,
) -> Result<()> {
    let style_gravity = instance.style_gravity.unwrap_or(world.gravity.into());
    validate_fields(instance, style_gravity)?;
    update_colliders(gpu, &mut instance.state, &instance.surface, &instance.colliders)?;
    validate_pose(instance)?;

    let state = &mut instance.state;
    reserve_buffers(gpu, state, world.obstacle.len(), instance.parts.iter().any(uses_contact_grid))?;
    state.is_rest_state_stale |= state.style_gravity != style_gravity || state.part_count != instance.parts.len();
    state.style_gravity = style_gravity;
    state.part_count = instance.parts.len();
    instance.parts.iter_mut().enumerate().try_for_each(|(index, part)| {
        prepare_part(gpu, part, instance.surface.as_ref(), state.simulation_id, root_bindings)
            .map_err(Error::prefix_with_index("part", index))
    })
}

/// Clones `settings` if every value is within the range of its schema.
pub(super) fn clone_validated<T>(settings: &T) -> Result<T>
where
    T: Clone + JsonSchema + Serialize + DeserializeOwned + PartialEq + 'static,
{
    crate::settings::check(settings).map_err(|error| Error::Invalid(error.to_string()))?;
    Ok(settings.clone())
}

fn validate_fields(instance: &Instance, style_gravity: Vec3) -> Result<()> {
    if !instance.transform.is_finite() {
        return Err(Error::Invalid(format!("Instance::transform must be finite, got {}", instance.transform)));
    }
    if !style_gravity.is_finite() {
        return Err(Error::Invalid(format!("Instance::style_gravity must be finite, got {style_gravity}")));
    }
    if instance.pixels_per_metre.is_nan() {
        return Err(Error::Invalid("Instance::pixels_per_metre must not be NaN".into()));
    }
    Ok(())
}

fn validate_pose(instance: &Instance) -> Result<()> {
    let part_joint_counts = instance.parts.iter().filter_map(|part| part.joint).map(|joint| joint.saturating_add(1));
    let joint_count = part_joint_counts.fold(instance.state.required_joint_count, usize::max);
    let morph_count = instance.surface.as_ref().map_or(0, |surface| surface.mesh.morphs.len());
    instance.pose.validate(joint_count, morph_count)?;
    if instance.pose.vertices.is_some() && instance.surface.is_none() {
        return Err(Error::Invalid("Pose::vertices requires Instance::surface, which is None".into()));
    }
    Ok(())
}

/// Rebuilds the list of collision shapes if `surface` or `colliders` changed.
fn update_colliders(
    gpu: &Gpu,
    state: &mut InstanceState,
    surface: &Option<Arc<Surface>>,
    colliders: &[Collider],
) -> Result<()> {
    let is_new_surface = state.surface.as_ref().map(Arc::as_ptr) != surface.as_ref().map(Arc::as_ptr);
    if !is_new_surface && state.colliders == colliders {
        return Ok(());
    }
    let regions = surface.iter().flat_map(|surface| &surface.sdf_regions).map(|&region| Ok(region));
    let shapes: Vec<_> = regions.chain(colliders.iter().copied().map(Collider::to_shape)).collect::<Result<_>>()?;
    if is_new_surface {
        let allocate = |surface: &Arc<Surface>| gpu.buffer("posed surface", 2 * surface.mesh.positions.len());
        // Allocate both before replacing either, so that a failure leaves the state consistent.
        let vertices = surface.as_ref().map(allocate).transpose()?;
        let normals = surface.as_ref().map(allocate).transpose()?;
        state.vertices = vertices;
        state.normals = normals;
        state.buffer_generation += 1;
        state.has_started = false;
    }
    if shapes.len() != state.shapes.len() {
        state.posed_shape_count = 0;
    }
    let joint_counts = colliders.iter().filter_map(|collider| collider.joint).map(|joint| joint.saturating_add(1));
    state.required_joint_count =
        joint_counts.chain(surface.as_ref().map(|surface| surface.joint_count)).max().unwrap_or(0);
    state.shapes = shapes;
    state.surface = surface.clone();
    state.colliders = colliders.into();
    state.is_rest_state_stale = true;
    Ok(())
}

fn reserve_buffers(gpu: &Gpu, state: &mut InstanceState, obstacle_count: usize, needs_grid: bool) -> Result<()> {
    let shape_count = state.shapes.len() + obstacle_count;
    if shape_count > MAX_SHAPES as usize {
        return Err(Error::Invalid(format!(
            "Instance::colliders, World::obstacle and the joints of the distance field must total at most \
             {MAX_SHAPES} shapes, got {shape_count}"
        )));
    }
    if 2 * shape_count >= state.posed_shapes.as_ref().map_or(0, Buffer::len) {
        state.posed_shapes = Some(gpu.buffer("colliders", 2 * (shape_count + SPARE_SHAPE_COUNT))?);
        state.buffer_generation += 1;
        state.posed_shape_count = 0;
    }
    if !needs_grid {
        state.contact_grid = None;
    } else if state.contact_grid.is_none() {
        state.contact_grid = Some(allocate_contact_grid(gpu)?);
    }
    if state.reset_count.is_none() {
        state.reset_count = Some(gpu.readback("guide resets", 1)?);
    }
    Ok(())
}

/// Validates the part's settings and allocates its guides. A part that was not simulated in the instance's last frame,
/// `simulation_id`, restarts from its rest shape.
fn prepare_part(
    gpu: &Gpu,
    part: &mut Part,
    surface: Option<&Arc<Surface>>,
    simulation_id: SimulationId,
    root_bindings: &mut RootBindingCache,
) -> Result<()> {
    let layout = part.groom.layout();
    let surface = surface.filter(|_| layout.is_bound && part.joint.is_none());
    if let Some(state) = &part.state
        && state.root_binding.matches_layout(layout)
        && state.physics.guides() != part.physics.guides()
    {
        return Err(Error::Invalid(format!(
            "guide_ratio, segments, guide_blend and guides_from_file are fixed in the groom's Layout, but changed \
             from {:?} to {:?}; create a new Layout from Physics::guides and a Groom from that",
            state.physics.guides(),
            part.physics.guides()
        )));
    }
    if let Some(state) = &mut part.state
        && state.simulation_id == simulation_id
        && state.root_binding.matches(layout, surface)
        && state.physics.solver == part.physics.solver
    {
        if state.physics != part.physics || !state.matches_groom(&part.groom) {
            state.physics = clone_validated(&part.physics)?;
            state.groom = Arc::downgrade(&part.groom);
            state.tasks |= TASK_SOLVE_REST_STATE;
            state.has_lod_parents = false;
        }
        return Ok(());
    }
    let physics = clone_validated(&part.physics)?;
    let root_binding = root_bindings.get_or_create(layout, surface)?;
    part.state = Some(PartState::new(gpu, &part.groom, physics, root_binding, simulation_id)?);
    Ok(())
}

//! One character's hair: its pose and its grooms.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::pose::compute_max_scale;
use super::state::{InstanceState, PartState, Sphere};
use crate::geometry::Aabb;
use crate::gpu::Address;
use crate::shaders::{Motion, TASK_RESET};
use crate::{Collider, Error, Groom, Material, Physics, Pose, PosedSurface, Result, Surface};

/// One character's hair. Any field may change between frames.
pub struct Instance {
    /// From bind space to the world. It may scale and mirror.
    pub transform: DAffine3,
    /// The character's joints and morph weights, which apply before `transform`.
    pub pose: Pose,
    /// The mesh that the grooms were bound to. Without it they move rigidly with `transform`, or with [`Part::joint`].
    pub surface: Option<Arc<Surface>>,
    /// Spheres and capsules that the hair collides with or is pinned to, in addition to the surface's distance field.
    pub colliders: Vec<Collider>,
    /// Its grooms.
    pub parts: Vec<Part>,
    /// Its projected size, which sets the level of detail of simulation and lighting. Zero is not visible, and infinity
    /// is full detail. [`choose_detail`](crate::choose_detail) sets it.
    pub pixels_per_metre: f32,
    /// Offsets the phase of the wind, so that instances with different seeds get different gusts.
    pub seed: u32,
    /// The gravity, in bind space, under which the grooms were styled. `None` uses the world's. Set it if
    /// `transform` changes the up axis.
    pub style_gravity: Option<Vec3>,
    pub(crate) state: InstanceState,
}

/// One groom on an instance. It resets to its rest shape if it is moved to another instance or omitted for a frame.
pub struct Part {
    /// The strands.
    pub groom: Arc<Groom>,
    /// How they move. The settings in [`Physics::guides`] are fixed in the groom's layout: to change them without
    /// replacing `groom` is an error.
    pub physics: Physics,
    /// How they scatter light.
    pub material: Material,
    /// A joint that moves the whole groom rigidly, instead of the surface.
    pub joint: Option<usize>,
    pub(crate) state: Option<PartState>,
}

impl Part {
    /// A groom at rest.
    pub fn new(groom: Arc<Groom>, physics: Physics, material: Material) -> Self {
        Self { groom, physics, material, joint: None, state: None }
    }

    /// Bounds the part in any simulated state, before the instance's transform.
    fn compute_bounds(&self, pose: &Pose) -> Sphere {
        // The factor allows for curls that straighten, and for `extent` being half the edge of a box.
        let margin = 1.2 * self.groom.data().extent.max(self.groom.mean_length());
        if let Some(state) = &self.state
            && state.root_binding.matches_layout(self.groom.layout())
        {
            return state.root_binding.compute_posed_bounds(pose, self.joint, margin);
        }
        let Aabb { min, max } = self.groom.bounds().into();
        let centre = min.midpoint(max);
        let joint_offsets = pose.joints.iter().map(|joint| joint.transform_point3(centre).distance(centre));
        Sphere { centre, radius: min.distance(max) / 2.0 + margin + joint_offsets.fold(0.0, f32::max) }
    }
}

impl Instance {
    /// An instance at the origin, in its bind pose and in full detail.
    pub fn new(parts: Vec<Part>) -> Self {
        Self {
            transform: DAffine3::IDENTITY,
            pose: Pose::default(),
            surface: None,
            colliders: Vec::new(),
            parts,
            pixels_per_metre: f32::INFINITY,
            seed: 0,
            style_gravity: None,
            state: InstanceState::default(),
        }
    }

    /// Moves the hair to the next pose in its current shape, without inertia. An implausibly large change of speed is
    /// detected as a teleport without this call.
    pub fn teleport(&mut self) {
        self.state.is_teleport_requested = true;
    }

    /// Resets the hair to its rest shape in the next frame, as if the instance were new.
    pub fn reset(&mut self) {
        self.state.has_started = false;
        self.parts.iter_mut().flat_map(|part| &mut part.state).for_each(|state| state.tasks |= TASK_RESET);
    }

    /// The number of times that a guide became non-finite and was reset, in the frames that the GPU has finished.
    pub fn guide_resets(&self) -> u32 {
        self.state.reset_count.as_ref().map_or(0, |readback| readback.read()[0])
    }

    /// The surface as the last [`Hair::simulate`](crate::Hair::simulate) posed it, for the host to draw.
    pub fn posed(&self) -> Option<PosedSurface> {
        let state = &self.state;
        let halves =
            [0, state.has_previous_vertices.into()].map(|age| state.get_ping_pong_address(&state.vertices, age));
        let [positions, previous_positions] = state.select_frame_pair(halves);
        let [origin, previous_origin] = self.get_origins();
        let normals = state.get_ping_pong_address(&state.normals, 0);
        state.vertices.is_some().then_some(PosedSurface {
            positions,
            previous_positions,
            normals,
            origin,
            previous_origin,
        })
    }

    /// The centre, in the world, and the radius of a sphere that bounds the hair in any simulated state.
    pub fn bounding_sphere(&self) -> (DVec3, f32) {
        self.compute_bounding_sphere(self.parts.iter())
    }

    /// As [`Self::bounding_sphere`], for some of its parts.
    pub(crate) fn compute_bounding_sphere<'a>(&self, parts: impl Iterator<Item = &'a Part>) -> (DVec3, f32) {
        let spheres = parts.map(|part| part.compute_bounds(&self.pose));
        let Sphere { centre, radius } = spheres.reduce(Sphere::union).unwrap_or_default();
        let scale = compute_max_scale(self.transform.matrix3.as_mat3());
        (self.transform.transform_point3(centre.as_dvec3()), radius * scale)
    }

    /// The `PosedShape`s of the last simulated frame, the `SurfaceData` that they refer to, and the shape count.
    pub(crate) fn get_posed_shapes(&self) -> (Address, Address, u32) {
        let state = &self.state;
        (state.get_ping_pong_address(&state.posed_shapes, 0), state.get_surface_address(), state.posed_shape_count)
    }

    /// The origin of hair space in the world, in this frame and the previous one.
    pub(crate) fn get_origins(&self) -> [DVec3; 2] {
        self.state.select_frame_pair(self.state.origins)
    }

    /// A part's motion in this frame and the previous one. Fails if it has not been simulated yet.
    pub(crate) fn get_motions(&self, part_index: usize) -> Result<[Motion; 2]> {
        let part = &self.parts[part_index];
        let is_current = |state: &&PartState| {
            state.simulation_id == self.state.simulation_id
                && state.buffer_generation == self.state.buffer_generation
                && state.matches_groom(&part.groom)
        };
        let motions = part.state.as_ref().filter(is_current).and_then(|state| state.motions);
        motions
            .map(|motions| self.state.select_frame_pair(motions))
            .ok_or_else(|| Error::Invalid("call Hair::simulate after adding, moving or changing a part".into()))
    }
}

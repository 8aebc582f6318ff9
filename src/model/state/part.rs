//! The simulation state of one part.

use std::sync::{Arc, Weak};

use bytemuck::Zeroable;
use glam::{Affine3A, UVec4, Vec3};

use super::guide_arrays::GuideArrays;
use super::lod::SimulationLod;
use super::root_binding::RootBinding;
use super::simulation_id::SimulationId;
use super::teleport::TeleportDetector;
use crate::gpu::{Buffer, Gpu};
use crate::shaders::{Motion, Similarity, TASK_RESET, TASK_SOLVE_REST_STATE};
use crate::{Groom, Physics, Result};

pub(crate) struct PartState {
    pub root_binding: Arc<RootBinding>,
    /// The groom and settings that were last validated.
    pub groom: Weak<Groom>,
    pub physics: Physics,
    /// Owns the memory of `arrays`.
    _buffer: Buffer<UVec4>,
    pub arrays: GuideArrays,
    /// The `TASK_` flags for the next frame.
    pub tasks: u32,
    pub has_lod_parents: bool,
    /// The scale at which the rest state was solved.
    pub rest_state_scale: f32,
    /// The similarity nearest to `rigid_motion`, in this frame and the previous one.
    pub anchors: [Similarity; 2],
    /// From bind space to hair space, by the part's anchor joint.
    pub rigid_motion: Affine3A,
    pub teleport_detector: TeleportDetector,
    /// Whether the roots follow mesh vertices instead of `rigid_motion`.
    pub is_deformable: bool,
    pub lod: SimulationLod,
    /// The slot of the last step in the ring buffer of positions.
    pub newest_slot: u32,
    /// Of the last simulated frame and the one before it.
    pub motions: Option<[Motion; 2]>,
    /// The frame in which the part was last simulated.
    pub simulation_id: SimulationId,
    /// The generation of the instance's buffers that `motions` points into.
    pub buffer_generation: u64,
}

impl PartState {
    /// Allocates the state of a part that starts from its rest shape. `physics` must be valid.
    pub fn new(
        gpu: &Gpu,
        groom: &Arc<Groom>,
        physics: Physics,
        root_binding: Arc<RootBinding>,
        simulation_id: SimulationId,
    ) -> Result<Self> {
        let (arrays, buffer) = GuideArrays::allocate(gpu, groom, physics.solver, root_binding.is_on_surface())?;
        Ok(Self {
            root_binding,
            groom: Arc::downgrade(groom),
            physics,
            _buffer: buffer,
            arrays,
            tasks: TASK_SOLVE_REST_STATE | TASK_RESET,
            has_lod_parents: false,
            rest_state_scale: 0.0,
            anchors: [Similarity::zeroed(); 2],
            rigid_motion: Affine3A::IDENTITY,
            teleport_detector: TeleportDetector::default(),
            is_deformable: false,
            lod: SimulationLod::default(),
            newest_slot: 0,
            motions: None,
            simulation_id,
            buffer_generation: 0,
        })
    }

    pub fn has_task(&self, task: u32) -> bool {
        self.tasks & task != 0
    }

    pub fn matches_groom(&self, groom: &Arc<Groom>) -> bool {
        self.groom.as_ptr() == Arc::as_ptr(groom)
    }

    /// The pivot of `anchors`, in bind space.
    pub fn pivot(&self) -> Vec3 {
        self.root_binding.rest_bounds.centre
    }
}

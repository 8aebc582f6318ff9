//! The simulation state of one instance: its clock, posed mesh, collision shapes and contact grid.

use std::sync::Arc;

use glam::{DVec3, UVec4, Vec3};

use super::clock::Clock;
use super::simulation_id::SimulationId;
use super::teleport::TeleportDetector;
use crate::gpu::{Address, Buffer, Gpu, Readback};
use crate::shaders::{ColliderData, PosedShape};
use crate::{Collider, Surface};

#[derive(Default)]
pub(crate) struct InstanceState {
    pub is_teleport_requested: bool,
    /// The last simulated frame.
    pub simulation_id: SimulationId,
    /// The device and its frame number at the last simulation.
    pub simulated_frame: Option<(Gpu, u64)>,
    /// The origin of hair space in the last simulated frame and the one before it.
    pub origins: [DVec3; 2],
    /// Incremented whenever a buffer that a part's `Motion` points into is replaced.
    pub buffer_generation: u64,
    pub has_started: bool,
    pub was_asleep: bool,
    pub clock: Clock,
    pub teleport_detector: TeleportDetector,

    // The inputs of the parts' rest state. A change to any sets `is_rest_state_stale`.
    pub surface: Option<Arc<Surface>>,
    pub colliders: Vec<Collider>,
    pub style_gravity: Vec3,
    pub part_count: usize,
    pub is_rest_state_stale: bool,

    /// The surface's SDF regions, then the colliders. The world's obstacles are appended during the upload.
    pub shapes: Vec<ColliderData>,
    /// The number of joints that the surface and the colliders refer to.
    pub required_joint_count: usize,
    /// The number of valid shapes in the current half of `posed_shapes`.
    pub posed_shape_count: u32,

    // Ping-pong buffers, with one half for this frame and one for the previous frame.
    pub posed_shapes: Option<Buffer<PosedShape>>,
    pub vertices: Option<Buffer<Vec3>>,
    pub normals: Option<Buffer<Vec3>>,
    /// The half of this frame: 0 or 1.
    pub ping_pong_index: usize,
    pub has_previous_vertices: bool,

    pub contact_grid: Option<ContactGrid>,
    /// Counts the guides that were reset because they were not finite.
    pub reset_count: Option<Readback<u32>>,
}

/// The density and velocity grid for hair-to-hair contact. See sim/grid.glsl.
pub(crate) struct ContactGrid {
    /// Two ping-pong buffers of fixed-point sums.
    pub sums: Buffer<u64>,
    pub cells: Buffer<UVec4>,
    /// The buffer of `sums` that the next step accumulates into: 0 or 1.
    pub parity: u32,
    /// In bind space.
    pub cell_size: f32,
    /// Whether `cells` holds the hair of the last step.
    pub is_current: bool,
}

impl InstanceState {
    /// Maps the values of the last two simulated frames to those of this frame and the previous one. In a frame that
    /// is not simulated, both are the newest value.
    pub fn select_frame_pair<T: Copy>(&self, [newest, older]: [T; 2]) -> [T; 2] {
        let is_simulated = self.simulated_frame.as_ref().is_some_and(|(gpu, frame)| gpu.frame() == *frame);
        [newest, if is_simulated { older } else { newest }]
    }

    /// The half of `buffer` for this frame (`age` = 0) or the previous one (`age` = 1). Null without a buffer.
    pub fn get_ping_pong_address<T>(&self, buffer: &Option<Buffer<T>>, age: usize) -> Address {
        let half = self.ping_pong_index ^ age;
        buffer.as_ref().map(|buffer| buffer.address_of(half * buffer.len() / 2)).unwrap_or_default()
    }

    /// A valid address for an empty table. Lavapipe executes a load from a uniform address even when no lane is active.
    pub fn get_dummy_address(&self) -> Address {
        self.get_ping_pong_address(&self.posed_shapes, 0)
    }

    /// The address of the `SurfaceData`, or the dummy address without a surface.
    pub fn get_surface_address(&self) -> Address {
        self.surface.as_ref().map_or(self.get_dummy_address(), |surface| surface.data)
    }
}

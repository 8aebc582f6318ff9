//! The GPU arrays of one part's guides, suballocated from one buffer.

use glam::{Quat, UVec2, UVec4, Vec3};

use crate::gpu::{Address, Buffer, Gpu};
use crate::shaders::{HISTORY_LENGTH, Similarity};
use crate::{Groom, Result, Solver};

/// Alignment of each array, in bytes.
const ARRAY_ALIGNMENT: u64 = 256;

/// `PartJob` in sim/job.h describes each array.
pub(crate) struct GuideArrays {
    pub rest: Address,
    pub hinges: Address,
    pub positions: Address,
    pub root_rotations: Address,
    pub rotations: Address,
    pub proximity: Address,
    pub lod_parents: Address,
    /// Of this frame and the previous one.
    pub roots: [Address; 2],
    /// Of this frame and the previous one.
    pub motion: [Address; 2],
}

impl GuideArrays {
    /// Returns the arrays and the buffer that they point into.
    pub fn allocate(gpu: &Gpu, groom: &Groom, solver: Solver, is_on_surface: bool) -> Result<(Self, Buffer<UVec4>)> {
        let (_, byte_count) = Self::compute_layout(Address::default(), groom, solver, is_on_surface);
        let buffer = gpu.buffer("guide motion", byte_count as usize / size_of::<UVec4>())?;
        let (arrays, _) = Self::compute_layout(buffer.address(), groom, solver, is_on_surface);
        Ok((arrays, buffer))
    }

    /// Returns the arrays, starting at `base`, and their total size in bytes.
    fn compute_layout(base: Address, groom: &Groom, solver: Solver, is_on_surface: bool) -> (Self, u64) {
        let guide_count = u64::from(groom.guide_count());
        let node_count = guide_count * u64::from(groom.data().guide_segments + 1);
        let is_simulated = u64::from(solver != Solver::None);
        let is_rod = u64::from(solver == Solver::Rod);
        let history_length = u64::from(HISTORY_LENGTH);
        let mut byte_count = 0;
        let mut suballocate = |element_count: u64, element_size: usize| {
            let address = base.offset(byte_count);
            byte_count += (element_count * element_size as u64).next_multiple_of(ARRAY_ALIGNMENT);
            address
        };
        let arrays = Self {
            rest: suballocate(node_count, size_of::<UVec4>()),
            hinges: suballocate(is_rod * node_count, size_of::<UVec2>()),
            positions: suballocate(is_simulated * node_count * history_length, size_of::<Vec3>()),
            root_rotations: suballocate(is_simulated * guide_count * history_length, size_of::<Quat>()),
            rotations: suballocate(is_rod * node_count, size_of::<Quat>()),
            proximity: suballocate(is_simulated * node_count, size_of::<u32>()),
            lod_parents: suballocate(is_simulated * guide_count, size_of::<u32>()),
            roots: [(); 2].map(|()| suballocate(u64::from(is_on_surface) * guide_count, size_of::<Similarity>())),
            motion: [(); 2].map(|()| suballocate(node_count, size_of::<UVec4>())),
        };
        (arrays, byte_count)
    }
}

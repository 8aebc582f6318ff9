//! The memory of a frame's deep opacity maps of strands, for lights or for a view.

use glam::{UVec2, UVec4};

use crate::Result;
use crate::gpu::{Address, Buffer, Gpu, Pass};
use crate::job_table::compute_dispatch_size;
use crate::shaders::{self, OPACITY_GROUP_SIZE, OPACITY_LAYER_COUNT, OpacityPoolPush, PartData, StrandOpacityMap};

/// The pool counts in words of 16 bytes.
const WORD_SIZE: u64 = size_of::<UVec4>() as u64;
const LAYER_WORDS_PER_QUAD: u32 = OPACITY_LAYER_COUNT / 2;
const FRONTS_PER_WORD: u32 = 4;

/// The layers of all maps, then their fronts, then any further words.
#[derive(Default)]
pub(crate) struct OpacityPool {
    buffer: Option<Buffer<UVec4>>,
}

/// The part of an [`OpacityPool`] that one frame or view uses.
#[derive(Clone, Copy, Default)]
pub(crate) struct OpacityAllocation {
    address: Address,
    quad_count: u32,
    extra_word_count: u32,
}

impl OpacityPool {
    pub fn reserve(&mut self, gpu: &Gpu, quad_count: u32, extra_word_count: u32) -> Result<OpacityAllocation> {
        let mut allocation = OpacityAllocation { address: Address::default(), quad_count, extra_word_count };
        if quad_count > 0 {
            let word_count = allocation.count_words() as usize;
            allocation.address = gpu.reserve_amortised(&mut self.buffer, "deep opacity maps", word_count)?.address();
        }
        Ok(allocation)
    }
}

impl OpacityAllocation {
    pub fn is_empty(&self) -> bool {
        self.quad_count == 0
    }

    /// The map of `size` quads that starts at `first_quad`.
    pub fn get_map(&self, first_quad: u32, size: UVec2) -> StrandOpacityMap {
        let fronts = self.get_word_address(self.quad_count * LAYER_WORDS_PER_QUAD).0;
        StrandOpacityMap {
            fronts: Address(fronts + u64::from(first_quad) * size_of::<u32>() as u64),
            layers: self.get_word_address(first_quad * LAYER_WORDS_PER_QUAD),
            size,
        }
    }

    /// The address of one of the further words.
    pub fn get_extra_address(&self, index: u32) -> Address {
        self.get_word_address(self.count_words() - self.extra_word_count + index)
    }

    pub fn record_clear(&self, pass: &Pass) -> Result<()> {
        self.dispatch(pass, shaders::LIGHTING_OPACITY_CLEAR, self.count_words())
    }

    /// Replaces the layers of every map by their running sums.
    pub fn record_integration(&self, pass: &Pass) -> Result<()> {
        self.dispatch(pass, shaders::LIGHTING_OPACITY_INTEGRATE, self.quad_count)
    }

    fn dispatch(&self, pass: &Pass, shader: &'static crate::gpu::Shader, count: u32) -> Result<()> {
        let push = OpacityPoolPush { words: self.address, count, padding: 0 };
        pass.dispatch(shader, &push, compute_dispatch_size(count.div_ceil(OPACITY_GROUP_SIZE)))
    }

    fn count_words(&self) -> u32 {
        self.quad_count * LAYER_WORDS_PER_QUAD + self.quad_count.div_ceil(FRONTS_PER_WORD) + self.extra_word_count
    }

    fn get_word_address(&self, index: u32) -> Address {
        Address(self.address.0 + u64::from(index) * WORD_SIZE)
    }
}

/// The workgroups that rasterise a near part. Each loops, because the GPU chooses the segment count.
pub(crate) fn count_raster_groups(part: &PartData) -> u32 {
    const POINTS_PER_STRAND: u32 = 8;
    (part.groom.strand_count.saturating_mul(POINTS_PER_STRAND)).div_ceil(OPACITY_GROUP_SIZE)
}

//! The `density` pass: voxelises each island's hair into a grid, which shadows, scattering and transparency read.

use super::parts::Parts;
use crate::Result;
use crate::gpu::{Address, Buffer, Recorder};
use crate::shaders::{
    self, BRICK_POOL_CAPACITY, Brick, CELLS_PER_BRICK, DENSITY_GROUP_SIZE, DISTANT_GATHER_DIRECTIONS,
    DISTANT_GRID_LEVEL, DISTANT_MAX_SPLAT_WIDTH, DensityGrid, DensityPush, FULL_DETAIL_BRICK_POOL_CAPACITY,
    GridAllocation, JobTable, MAX_GATHER_DIRECTIONS, MAX_GRID_BRICKS, MAX_SPLAT_WIDTH, MIN_GRID_BRICKS,
    MIN_GRID_LEVEL_BIAS,
};

/// The density grids of all islands, in one pool of bricks.
#[derive(Default)]
pub(crate) struct DensityGrids {
    /// Each island's range of the pool, after [`Self::record`].
    pub allocations: Vec<GridAllocation>,
    /// The capacity of the pool, in bricks.
    pub brick_capacity: u32,
    /// The address of `grids` while they are up to date.
    built_address: Option<Address>,
    grids: Option<Buffer<DensityGrid>>,
    cells: Option<Buffer<[u16; CELLS_PER_BRICK as usize]>>,
    brick_sums: Option<Buffer<[u64; 2]>>,
    colour_sums: Option<Buffer<u64>>,
    bricks: Option<Buffer<Brick>>,
}

impl DensityGrids {
    /// Marks the grids as out of date.
    pub fn invalidate(&mut self) {
        self.built_address = None;
    }

    /// Whether the pass has been recorded since [`Self::invalidate`].
    pub fn is_built(&self) -> bool {
        self.built_address.is_some()
    }

    /// The address of one `DensityGrid` per island, or null unless [`Self::is_built`].
    pub fn address(&self) -> Address {
        self.built_address.unwrap_or_default()
    }

    /// Allocates each island's bricks, and records the pass.
    pub fn record(&mut self, recorder: &mut Recorder, parts: &Parts) -> Result<()> {
        self.allocate_bricks(parts);
        let capacity = self.brick_capacity as usize;
        let gpu = recorder.gpu();
        let cells = gpu.reserve(&mut self.cells, "density", capacity)?;
        let brick_sums = gpu.reserve(&mut self.brick_sums, "density", capacity)?;
        // The sample count grows with the square of the resolution.
        let splat_group_counts = parts.table.iter().map(|part| {
            let brick_count = self.allocations[part.island as usize].brick_count;
            ((brick_count as f32).powf(2.0 / 3.0) as u32).min(part.groom.strand_count.div_ceil(4))
        });
        let splat_push = DensityPush {
            jobs: JobTable::upload(recorder, splat_group_counts)?,
            parts: parts.address,
            allocations: recorder.upload(&self.allocations)?,
            grids: gpu.reserve(&mut self.grids, "density", parts.islands.len())?.address(),
            cells: cells.address(),
            brick_sums: brick_sums.address(),
            colour_sums: gpu.reserve(&mut self.colour_sums, "density", capacity)?.address(),
            bricks: gpu.reserve(&mut self.bricks, "density", capacity)?.address(),
        };
        let brick_push = DensityPush { jobs: self.upload_brick_jobs(recorder, DENSITY_GROUP_SIZE)?, ..splat_push };
        recorder.pass("density", |pass| {
            pass.dispatch(shaders::LIGHTING_DENSITY_FIT, &splat_push, [parts.islands.len() as u32, 1, 1])?;
            pass.dispatch(shaders::LIGHTING_DENSITY_CLEAR, &brick_push, brick_push.jobs.dispatch_size())?;
            pass.barrier();
            pass.dispatch(shaders::LIGHTING_DENSITY_SPLAT, &splat_push, splat_push.jobs.dispatch_size())?;
            pass.barrier();
            pass.dispatch(shaders::LIGHTING_DENSITY_BRICKS, &brick_push, brick_push.jobs.dispatch_size())
        })?;
        self.built_address = Some(splat_push.grids);
        Ok(())
    }

    /// Uploads one job per island, with enough workgroups for all its bricks.
    pub(super) fn upload_brick_jobs(&self, recorder: &Recorder, bricks_per_group: u32) -> Result<JobTable> {
        JobTable::upload(recorder, self.allocations.iter().map(|grid| grid.brick_count.div_ceil(bricks_per_group)))
    }

    /// Sizes the pool, and divides it among the islands in proportion to their volume in pixels.
    fn allocate_bricks(&mut self, parts: &Parts) {
        let island_count = parts.islands.len() as u32;
        let is_full_detail = parts.islands.iter().all(|island| island.pixels_per_metre.is_infinite());
        let budget = if is_full_detail { FULL_DETAIL_BRICK_POOL_CAPACITY } else { BRICK_POOL_CAPACITY };
        let capacity = island_count.saturating_mul(MAX_GRID_BRICKS).min(budget.max(2 * island_count * MIN_GRID_BRICKS));
        // Brick counts are powers of two, so that a grid keeps its cells during small camera movements.
        let levels: Vec<i32> = parts
            .islands
            .iter()
            .map(|island| (3.0 * (island.pixels_per_metre * island.bounding_sphere.1).clamp(1.0, 1e4).log2()) as i32)
            .collect();
        let count_bricks =
            |level: i32| (1 << level.clamp(0, 32)).clamp(u64::from(MIN_GRID_BRICKS), u64::from(MAX_GRID_BRICKS));
        let fits_pool =
            |bias: &i32| levels.iter().map(|level| count_bricks(level - bias)).sum::<u64>() <= capacity.into();
        let biases: [i32; 48] = std::array::from_fn(|index| index as i32 + MIN_GRID_LEVEL_BIAS);
        let bias = biases[biases.partition_point(|bias| !fits_pool(bias))];

        self.brick_capacity = capacity;
        self.allocations.clear();
        let mut first_brick = 0;
        for (island, level) in parts.islands.iter().zip(levels) {
            let is_distant = level < DISTANT_GRID_LEVEL;
            let allocation = GridAllocation {
                first_part: island.parts.start as u32,
                part_count: island.parts.len() as u32,
                first_brick,
                brick_count: count_bricks(level - bias) as u32,
                max_strand_width: if is_distant { DISTANT_MAX_SPLAT_WIDTH } else { MAX_SPLAT_WIDTH },
                direction_count: if is_distant { DISTANT_GATHER_DIRECTIONS } else { MAX_GATHER_DIRECTIONS },
            };
            first_brick += allocation.brick_count;
            self.allocations.push(allocation);
        }
    }
}

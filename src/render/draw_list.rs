//! Frustum culling of islands, level of detail (LOD) for each part, and the buffer sizes that follow from them.

use bytemuck::Zeroable;
use glam::{FloatExt, UVec2, UVec3, Vec2};

use crate::gpu::{Address, Recorder};
use crate::lighting::density::DensityGrids;
use crate::lighting::islands::Island;
use crate::lighting::opacity_pool::{OpacityAllocation, OpacityPool, count_raster_groups};
use crate::lighting::parts::Parts;
use crate::shaders::{
    CLUMP_THICKNESS, CLUSTER_SIZE, Draw, GroomData, JobTable, LOD_FADE_END, LOD_MIN_STRAND_COUNT,
    LOD_SQRT_STRAND_COUNT, LOD_TARGET_COVERAGE, MAX_STRANDS_PER_PERIOD, MAX_VIEW_OPACITY_QUADS, MIN_OPACITY_MAP_SIZE,
    MIN_PHASE_CLUSTER_COUNT, MIN_WEIGHT_SCALE, NEAR_LOD_SQRT_STRAND_COUNT, OPACITY_TILES_PER_BRICK, OPAQUE_WIDTH_START,
    OpacityMap, REFERENCE_DEPTH_COMPLEXITY, SCREEN_GROUP_SIZE, ViewStrandMap, VisibleIsland,
};
use crate::{DebugView, Detail, Instance, Result, View};

/// A keep fraction so large that no strand is pruned, however occluded.
const KEEP_ALL: f32 = 1e6;

/// Capacity of the colour buffer: per strand, and per point beyond those of straight hair. At full detail it is per point.
/// A view with more rungs shades them inline, which is slower.
const COLOURS_PER_STRAND: f32 = 2.4;
const COLOURS_PER_POINT: f32 = 0.4;
const STRAIGHT_POINT_COUNT: u32 = 17;
const FULL_DETAIL_COLOURS_PER_POINT: f32 = 1.5;
const MAX_COLOUR_COUNT: f32 = 16e6;

/// Opaque hair is drawn in phases of increasing size, so that each occludes most of the next. They end at these ranks, out
/// of [`MAX_STRANDS_PER_PERIOD`].
const PHASE_ENDS: [u32; 3] = [1, 4, MAX_STRANDS_PER_PERIOD];

/// One stage of progressive occlusion culling. A transparent view has one.
pub(super) struct OcclusionPhase {
    /// For each draw, its clusters.
    pub clusters: JobTable,
    /// See `ViewData::phase`.
    pub ranks: UVec2,
}

/// The strands that a draw can select: the `strands_per_period` of lowest rank in each run of `2^period_bits`.
struct StrandSubset {
    period_bits: u32,
    period_count: u32,
    strands_per_period: u32,
}

pub(super) struct DrawList {
    pub visible_islands: Address,
    pub visible_island_count: u32,
    pub draws: Address,
    /// The islands' density grids, where the view needs them.
    pub grids: Address,
    /// The tiles of all deep opacity maps, and the workgroups of each map.
    pub tile_count: u32,
    pub tiles: JobTable,
    /// Whether any near island has a second coarse map, without its own hair.
    pub has_others_maps: bool,
    /// The near islands' deep opacity maps of strands.
    pub strand_maps: OpacityAllocation,
    /// For each draw, the workgroups that rasterise it into those.
    pub strand_jobs: JobTable,
    /// For each visible island, the workgroups over the quads of its map.
    pub quad_jobs: JobTable,
    /// Empty if no strand is in the frustum.
    pub phases: Vec<OcclusionPhase>,
    /// An upper bound for every phase.
    pub cluster_count: u32,
    /// Capacity for rung colours, in addition to that for the image size.
    pub colour_count: u32,
    /// From 0, where all strands are too thin to occlude one another, to 1.
    pub opaque_fraction: f32,
    pub weight_scale: f32,
}

impl DrawList {
    pub fn new(
        recorder: &mut Recorder,
        instances: &[Instance],
        parts: &Parts,
        density_grids: &DensityGrids,
        pool: &mut OpacityPool,
        view: &View,
        size: UVec2,
    ) -> Result<DrawList> {
        let has_grids = !view.opaque && !parts.table.is_empty();
        let grids = if has_grids { density_grids.address() } else { Address::default() };
        let camera = &view.camera;
        let draws_guides = view.debug == Some(DebugView::Guides);
        let previous_eye = view.previous_camera.unwrap_or(*camera).eye();

        let frustum = camera.frustum(size);
        let project =
            |(index, island): (usize, &Island)| Some((index, frustum.project_sphere(island.bounding_sphere)?));
        let mut projections: Vec<_> = parts.islands.iter().enumerate().filter_map(project).collect();
        projections.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        let clamp_rectangle = |rectangle: [Vec2; 2]| rectangle.map(|corner| corner.clamp(Vec2::ZERO, size.as_vec2()));
        let mut strand_maps: Vec<_> = (projections.iter())
            .map(|(index, projected)| match parts.islands[*index].compute_view_weight(projected.pixels_per_metre) {
                weight if weight > 0.0 && has_grids && !draws_guides => {
                    ViewStrandMap::new(clamp_rectangle(projected.rectangle), weight)
                }
                _ => ViewStrandMap::zeroed(),
            })
            .collect();
        let allocation = pool.reserve(
            recorder.gpu(),
            strand_maps.iter().map(|strands| strands.map.size.element_product()).sum(),
            0,
        )?;
        let mut first_quad = 0;
        for strands in &mut strand_maps {
            strands.map = allocation.get_map(first_quad, strands.map.size);
            first_quad += strands.map.size.element_product();
        }
        let has_others_maps = projections.len() > 1 && !allocation.is_empty();

        let mut visible_islands = Vec::with_capacity(projections.len());
        let mut draws = Vec::with_capacity(parts.table.len());
        let mut subsets = Vec::with_capacity(parts.table.len());
        let mut tile_count = 0;
        let mut max_width = 0.0_f32;
        let mut depth_complexity = REFERENCE_DEPTH_COMPLEXITY;
        let mut colour_count = 0.0;
        for ((index, projected), strand_map) in projections.into_iter().zip(strand_maps) {
            let island = &parts.islands[index];
            let [origin, previous_origin] = instances[island.instance].get_origins();
            let origin = (origin - camera.eye()).as_vec3();
            let previous_origin = (previous_origin - previous_eye).as_vec3();
            let [min, max]: [Vec2; 2] = projected.rectangle;
            let brick_count = if has_grids { density_grids.allocations[index].brick_count } else { 0 };
            let mut map = OpacityMap::new(clamp_rectangle(projected.rectangle), brick_count, tile_count, island.size);
            tile_count += map.size.element_product();
            if has_others_maps && strand_map.weight > 0.0 {
                map.first_others_tile = tile_count;
                tile_count += map.size.element_product();
            }
            let rectangle = [min.x, min.y, max.x, max.y];
            visible_islands.push(VisibleIsland {
                rectangle,
                origin,
                island: index as u32,
                map,
                strand_map,
                padding: UVec2::ZERO,
            });

            for part_index in island.parts.clone() {
                let data = &parts.table[part_index];
                let pixels_per_metre = projected.pixels_per_metre;
                let groom = &data.groom;
                let width = data.mean_width * data.motion.scale * pixels_per_metre;
                max_width = max_width.max(width);
                let area = parts.strand_lengths[part_index] * data.mean_width;
                depth_complexity = depth_complexity.max(area * (data.motion.scale / island.bounding_sphere.1).powi(2));
                let is_pruned = view.detail == Detail::Auto && !draws_guides;
                let keep_fraction = if is_pruned {
                    compute_keep_fraction(width, groom.strand_count as f32, strand_map.weight)
                } else {
                    KEEP_ALL
                };
                let subset = StrandSubset::new(
                    if draws_guides { groom.guide_count } else { groom.strand_count },
                    LOD_FADE_END * keep_fraction,
                );
                let packed_subset = subset.strands_per_period << 8 | subset.period_bits;
                draws.push(Draw {
                    origin,
                    pixels_per_metre,
                    previous_origin,
                    keep_fraction,
                    map,
                    strand_map,
                    island_size: island.size,
                    padding: UVec3::ZERO,
                    part: part_index as u32,
                    subset: packed_subset,
                });
                colour_count += subset.estimate_colour_count(groom, is_pruned);
                subsets.push(subset);
            }
        }
        let cluster_count = subsets.iter().map(|subset| subset.count_clusters([0, MAX_STRANDS_PER_PERIOD])).sum();
        Ok(DrawList {
            visible_islands: recorder.upload(&visible_islands)?,
            opaque_fraction: (max_width / OPAQUE_WIDTH_START - 1.0).clamp(0.0, 1.0),
            weight_scale: (REFERENCE_DEPTH_COMPLEXITY / depth_complexity).max(MIN_WEIGHT_SCALE),
            visible_island_count: visible_islands.len() as u32,
            draws: recorder.upload(&draws)?,
            grids,
            tile_count: if has_grids { tile_count } else { 0 },
            tiles: JobTable::upload(
                recorder,
                visible_islands.iter().map(|visible| count_screen_groups(visible.map.size)),
            )?,
            has_others_maps,
            strand_maps: allocation,
            strand_jobs: JobTable::upload(
                recorder,
                draws.iter().map(|draw| match draw.strand_map.weight > 0.0 {
                    true => count_raster_groups(&parts.table[draw.part as usize]),
                    false => 0,
                }),
            )?,
            quad_jobs: JobTable::upload(
                recorder,
                visible_islands.iter().map(|visible| count_screen_groups(visible.strand_map.map.size)),
            )?,
            phases: OcclusionPhase::upload_all(recorder, &subsets, cluster_count, view.opaque)?,
            cluster_count,
            colour_count: colour_count.min(MAX_COLOUR_COUNT) as u32,
        })
    }
}

/// The keep fraction of unoccluded strands that are `width` pixels wide.
fn compute_keep_fraction(width: f32, strand_count: f32, near_weight: f32) -> f32 {
    let sqrt_count = LOD_SQRT_STRAND_COUNT.lerp(NEAR_LOD_SQRT_STRAND_COUNT, near_weight);
    let unclamped_count = strand_count * width / LOD_TARGET_COVERAGE;
    unclamped_count.max((unclamped_count * sqrt_count).sqrt()).max(LOD_MIN_STRAND_COUNT) / strand_count
}

impl StrandSubset {
    /// The smallest subset that holds all strands whose rank is below `max_rank`.
    fn new(strand_count: u32, max_rank: f32) -> Self {
        let period_bits = MAX_STRANDS_PER_PERIOD.ilog2() + (max_rank.recip() as u32).max(1).ilog2();
        let strands_per_period = ((max_rank * (1 << period_bits) as f32).ceil() as u32).min(MAX_STRANDS_PER_PERIOD);
        Self { period_bits, period_count: strand_count.div_ceil(1 << period_bits), strands_per_period }
    }

    fn estimate_colour_count(&self, groom: &GroomData, is_pruned: bool) -> f32 {
        let per_strand = match is_pruned {
            true => {
                COLOURS_PER_STRAND + COLOURS_PER_POINT * groom.point_count.saturating_sub(STRAIGHT_POINT_COUNT) as f32
            }
            false => FULL_DETAIL_COLOURS_PER_POINT * groom.point_count as f32,
        };
        // Stochastic LOD prunes occluded strands first, so more of the selected ones is visible.
        (2 * self.period_count * self.strands_per_period).min(groom.strand_count) as f32 * per_strand
    }

    /// For the phase between `ends`. See `get_phase_ranks` in cluster.glsl.
    fn count_clusters(&self, ends: [u32; 2]) -> u32 {
        let [from, to] = ends.map(|end| (self.strands_per_period * end).div_ceil(MAX_STRANDS_PER_PERIOD));
        (self.period_count * (to - from)).div_ceil(CLUSTER_SIZE)
    }
}

impl OcclusionPhase {
    fn upload_all(
        recorder: &Recorder,
        subsets: &[StrandSubset],
        cluster_count: u32,
        is_opaque: bool,
    ) -> Result<Vec<OcclusionPhase>> {
        let is_needed = |end: &u32| {
            cluster_count > 0
                && (*end == MAX_STRANDS_PER_PERIOD
                    || is_opaque && cluster_count / (MAX_STRANDS_PER_PERIOD / end) >= MIN_PHASE_CLUSTER_COUNT)
        };
        let mut start = 0;
        let phase = |end: u32| {
            let ends = [std::mem::replace(&mut start, end), end];
            let clusters = JobTable::upload(recorder, subsets.iter().map(|subset| subset.count_clusters(ends)))?;
            Ok(OcclusionPhase { clusters, ranks: ends.into() })
        };
        PHASE_ENDS.into_iter().filter(is_needed).map(phase).collect()
    }
}

impl OpacityMap {
    /// `rectangle` is in pixels, and `brick_count` is that of the island's density grid.
    fn new(rectangle: [Vec2; 2], brick_count: u32, first_tile: u32, island_size: f32) -> Self {
        let corner = rectangle[0].floor();
        let pixels = (rectangle[1] - corner).max(Vec2::ONE);
        let resolution = (OPACITY_TILES_PER_BRICK * (brick_count as f32).cbrt()).max(MIN_OPACITY_MAP_SIZE);
        let tiles_per_pixel = (resolution / pixels.element_product().sqrt()).min(1.0);
        Self {
            corner,
            tiles_per_pixel,
            first_tile,
            first_others_tile: 0,
            clump_thickness: CLUMP_THICKNESS * island_size,
            size: (pixels * tiles_per_pixel).ceil().as_uvec2(),
        }
    }
}

impl ViewStrandMap {
    /// A map over `rectangle`, in pixels, with no memory yet. Its texels are whole pixels, and fixed on the screen.
    fn new(rectangle: [Vec2; 2], weight: f32) -> Self {
        let area = (rectangle[1] - rectangle[0]).element_product();
        let texel_pixels = (area / (4.0 * MAX_VIEW_OPACITY_QUADS)).sqrt().ceil().max(1.0);
        let first_quad = (rectangle[0] / (2.0 * texel_pixels)).floor();
        let mut strands = Self {
            corner: 2.0 * texel_pixels * first_quad,
            texels_per_pixel: texel_pixels.recip(),
            weight,
            ..Zeroable::zeroed()
        };
        strands.map.size = ((rectangle[1] / (2.0 * texel_pixels)).ceil() - first_quad).max(Vec2::ONE).as_uvec2();
        strands
    }
}

/// The workgroups that cover a map of `size` tiles or quads.
fn count_screen_groups(size: UVec2) -> u32 {
    size.map(|count| count.div_ceil(SCREEN_GROUP_SIZE)).element_product()
}

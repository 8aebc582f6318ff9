//! The deep shadow maps and lighting volumes that the `shadows` and `scattering` passes fill.

use glam::{UVec2, UVec4, Vec3};

use super::density::DensityGrids;
use super::islands::Island;
use super::opacity_pool::{OpacityAllocation, OpacityPool};
use super::parts::Parts;
use super::strand_shadows;
use crate::gpu::{Address, Buffer, Recorder};
use crate::shaders::{
    FORWARD_SCATTERING_FRACTION, GridAllocation, JobTable, LIGHTING_GROUP_SIZE, LightingData, LightingIsland,
    LightingPush, MAX_GRID_BRICKS, MEAN_CHORD, MaterialData, SHADOW_TEXELS_PER_BRICK, SHADOW_TILE_SIZE,
    ShadowProjection,
};
use crate::{Instance, Light, Result};

/// The buffers that `LightingData` describes.
#[derive(Default)]
pub(crate) struct LightingBuffers {
    shadow_projections: Option<Buffer<ShadowProjection>>,
    shadow_texels: Option<Buffer<[UVec4; 2]>>,
    strand_maps: OpacityPool,
    colour_volume: Option<Buffer<UVec2>>,
    medium_volume: Option<Buffer<UVec4>>,
    ambient_volume: Option<Buffer<UVec4>>,
    light_volumes: Option<Buffer<UVec4>>,
    gather_volumes: Option<Buffer<u32>>,
    collider_distances: Option<Buffer<f32>>,
}

/// One frame's dispatches over the [`LightingBuffers`].
pub(crate) struct LightingDispatch {
    /// For the shaders with one invocation per brick. Its `lighting` is the address of the complete `LightingData`.
    pub brick_push: LightingPush,
    /// One workgroup per tile of each island's deep shadow map.
    pub shadow_jobs: JobTable,
    pub strand_maps: OpacityAllocation,
    pub light_count: u32,
}

impl LightingBuffers {
    /// Sizes the buffers for `grids`, which must be built, and uploads `unshadowed` with their addresses added.
    pub fn reserve(
        &mut self,
        recorder: &Recorder,
        instances: &[Instance],
        parts: &Parts,
        grids: &DensityGrids,
        lights: &[Light],
        unshadowed: LightingData,
    ) -> Result<LightingDispatch> {
        let gpu = recorder.gpu();
        let island_table = build_island_table(instances, parts, grids);
        let texel_count = island_table.last().map_or(0, |last| last.first_texel + last.shadow_resolution.pow(2));
        let brick_count = grids.brick_capacity as usize;
        let light_count = unshadowed.light_count as usize;
        let map_count = light_count * parts.islands.len();
        let (strand_shadows, strand_maps) =
            strand_shadows::allocate_maps(recorder, &mut self.strand_maps, &parts.islands, &island_table, lights)?;
        let data = LightingData {
            grids: grids.address(),
            strand_shadows,
            colour_volume: gpu.reserve(&mut self.colour_volume, "scattering", brick_count)?.address(),
            islands: recorder.upload(&island_table)?,
            shadow_projections: gpu.reserve(&mut self.shadow_projections, "shadow maps", map_count)?.address(),
            shadow_texels: gpu
                .reserve(&mut self.shadow_texels, "shadow maps", light_count * texel_count as usize)?
                .address(),
            medium_volume: gpu.reserve(&mut self.medium_volume, "scattering", brick_count)?.address(),
            ambient_volume: gpu.reserve(&mut self.ambient_volume, "scattering", brick_count)?.address(),
            light_volumes: gpu.reserve(&mut self.light_volumes, "scattering", light_count * brick_count)?.address(),
            gather_volumes: gpu
                .reserve(&mut self.gather_volumes, "scattering", (light_count + 1) * brick_count)?
                .address(),
            collider_distances: gpu.reserve(&mut self.collider_distances, "scattering", brick_count)?.address(),
            brick_count: grids.brick_capacity,
            texel_count,
            ..unshadowed
        };
        let tile_counts = island_table.iter().map(|island| (island.shadow_resolution / SHADOW_TILE_SIZE).pow(2));
        Ok(LightingDispatch {
            brick_push: LightingPush {
                jobs: grids.upload_brick_jobs(recorder, LIGHTING_GROUP_SIZE)?,
                lighting: recorder.upload(&[data])?,
                host_maps: Address::default(),
                light: 0,
                host_far_depth: 0.0,
            },
            shadow_jobs: JobTable::upload(recorder, tile_counts)?,
            strand_maps,
            light_count: data.light_count,
        })
    }
}

fn build_island_table(instances: &[Instance], parts: &Parts, grids: &DensityGrids) -> Vec<LightingIsland> {
    let first_origin = instances[0].get_origins()[0];
    let mut next_texel = 0;
    let build_row = |(island, allocation): (&Island, &GridAllocation)| {
        let instance = &instances[island.instance];
        let brick_count = allocation.brick_count as f32;
        let shadow_resolution =
            ((brick_count.cbrt() * SHADOW_TEXELS_PER_BRICK) as u32).next_multiple_of(SHADOW_TILE_SIZE);
        let largest_part = parts.table[allocation.first_part as usize..][..allocation.part_count as usize]
            .iter()
            .max_by_key(|part| part.groom.strand_count);
        let (shapes, surface, shape_count) = instance.get_posed_shapes();
        let first_texel = next_texel;
        next_texel += shadow_resolution.pow(2);
        let relative_resolution = (brick_count / MAX_GRID_BRICKS as f32).cbrt();
        let fibre_transmittance = largest_part.map_or(Vec3::ZERO, |part| compute_fibre_transmittance(&part.material));
        LightingIsland {
            shapes,
            surface,
            shape_count,
            first_texel,
            shadow_resolution,
            opacity: 1.0 - FORWARD_SCATTERING_FRACTION * fibre_transmittance.y,
            origin: (instance.get_origins()[0] - first_origin).as_vec3(),
            log_resolution: relative_resolution.ln(),
            direction_count: allocation.direction_count,
            fibre_transmittance,
        }
    };
    parts.islands.iter().zip(&grids.allocations).map(build_row).collect()
}

/// The mean transmittance of one chord through a fibre.
fn compute_fibre_transmittance(material: &MaterialData) -> Vec3 {
    let sqrt_absorption = material.sqrt_absorption * material.sqrt_absorption_scale;
    (-MEAN_CHORD * sqrt_absorption * sqrt_absorption).exp().lerp(Vec3::ONE, material.grey_fraction)
}

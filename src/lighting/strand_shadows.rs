//! The `strand shadows` pass: rasterises the near islands into a deep opacity map for each light.

use bytemuck::Zeroable;
use glam::UVec2;

use super::islands::Island;
use super::opacity_pool::{OpacityAllocation, OpacityPool, count_raster_groups};
use super::parts::Parts;
use crate::gpu::{Address, Recorder};
use crate::shaders::{
    self, JobTable, LightingIsland, MAX_STRAND_SHADOW_SCALE, MAX_STRAND_SHADOW_TEXEL_PIXELS,
    MIN_STRAND_SHADOW_RESOLUTION, MIN_STRAND_SHADOW_TEXEL_PIXELS, STRAND_SHADOW_TEXEL_COUNT, StrandShadowMap,
    StrandShadowPush,
};
use crate::{Light, Result};

/// The edge of a deep shadow map, which is fitted to the projected grid, over its island's size: a typical value.
const SHADOW_MAP_SIZE_RATIO: f32 = 1.5;

/// Sizes the maps. Returns the address of a `StrandShadowMap` for each island and light, and their memory.
pub(super) fn allocate_maps(
    recorder: &Recorder,
    pool: &mut OpacityPool,
    islands: &[Island],
    island_table: &[LightingIsland],
    lights: &[Light],
) -> Result<(Address, OpacityAllocation)> {
    let mut maps = vec![StrandShadowMap::zeroed(); islands.len() * lights.len()];
    // For each map in use: its index, first quad and first colour texel.
    let mut offsets = Vec::new();
    let mut quad_count = 0;
    let mut colour_count = 0;
    for (island_index, island) in islands.iter().enumerate().filter(|(_, island)| island.near_weight > 0.0) {
        let resolution = island_table[island_index].shadow_resolution;
        let irradiances: Vec<f32> = lights.iter().map(|light| estimate_irradiance(light, island)).collect();
        let max_irradiance = irradiances.iter().copied().fold(0.0, f32::max);
        for (light_index, irradiance) in irradiances.into_iter().enumerate().filter(|(_, value)| *value > 0.0) {
            let texel_count = SHADOW_MAP_SIZE_RATIO
                * choose_texel_count(island)
                * (irradiance / max_irradiance).sqrt().max(MIN_STRAND_SHADOW_RESOLUTION);
            // An integer, so that the texels stay fixed in hair space when the deep shadow map moves by one of its own.
            let scale = (texel_count / resolution as f32).round().clamp(1.0, MAX_STRAND_SHADOW_SCALE);
            let index = island_index * lights.len() + light_index;
            maps[index].map.size = UVec2::splat(resolution * scale as u32 / 2);
            maps[index].scale = scale;
            maps[index].weight = island.near_weight;
            offsets.push((index, quad_count, colour_count));
            quad_count += maps[index].map.size.element_product();
            colour_count += resolution.pow(2);
        }
    }
    let allocation = pool.reserve(recorder.gpu(), quad_count, colour_count)?;
    for (index, first_quad, first_colour) in offsets {
        maps[index].map = allocation.get_map(first_quad, maps[index].map.size);
        maps[index].colours = allocation.get_extra_address(first_colour);
    }
    Ok((recorder.upload(&maps)?, allocation))
}

/// Call it after the `shadows` pass, whose deep shadow maps cull the strands and place the layers.
pub(crate) fn record(
    recorder: &mut Recorder,
    parts: &Parts,
    lighting: Address,
    light_count: u32,
    allocation: OpacityAllocation,
) -> Result<()> {
    let group_counts = parts.table.iter().map(|part| match parts.islands[part.island as usize].near_weight > 0.0 {
        true => count_raster_groups(part),
        false => 0,
    });
    let jobs = JobTable::upload(recorder, group_counts)?;
    let [columns, rows, _] = jobs.dispatch_size();
    recorder.pass("strand shadows", |pass| {
        for finds_fronts in [1, 0] {
            let push = StrandShadowPush { jobs, lighting, parts: parts.address, finds_fronts, padding: 0 };
            pass.dispatch(shaders::LIGHTING_STRAND_SHADOWS, &push, [columns, rows, light_count])?;
            pass.barrier();
        }
        allocation.record_integration(pass)
    })
}

/// The texels across an island for its strongest light.
fn choose_texel_count(island: &Island) -> f32 {
    let pixels = island.size * island.pixels_per_metre;
    match pixels.is_finite() {
        true => STRAND_SHADOW_TEXEL_COUNT
            .clamp(pixels / MAX_STRAND_SHADOW_TEXEL_PIXELS, pixels / MIN_STRAND_SHADOW_TEXEL_PIXELS),
        false => STRAND_SHADOW_TEXEL_COUNT,
    }
}

/// The unshadowed irradiance around an island. It is zero only if the light cannot reach its bounding sphere.
fn estimate_irradiance(light: &Light, island: &Island) -> f32 {
    let (centre, radius) = island.bounding_sphere;
    let data = light.source.to_data(centre);
    if data.is_sun != 0 {
        return data.intensity.max_element();
    }
    let distance = data.position.length();
    // The spot factor toward the point of the sphere that is nearest to the cone's axis.
    let cone = match distance > radius && data.cone_axis != glam::Vec3::ZERO {
        true => {
            let angle = (data.cone_axis.angle_between(data.position) - (radius / distance).asin()).max(0.0);
            (data.cone_axis.length() * angle.cos() + data.cone_offset).clamp(0.0, 1.0)
        }
        false => 1.0,
    };
    data.intensity.max_element() * (cone / distance.max(0.5 * island.size)).powi(2)
}

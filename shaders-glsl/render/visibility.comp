#version 460
// Builds coarse deep opacity maps by marching the density grids from the eye, one ray per tile, and the far islands'
// part of the Hi-Z buffer. Workgroups with z = 1 leave out a near island's own hair.

#include "lib/prelude.glsl"
#include "lib/jobs.glsl"
#include "render/cluster.glsl"
#include "render/hiz.glsl"

layout(local_size_x = SCREEN_GROUP_SIZE, local_size_y = SCREEN_GROUP_SIZE) in;

// The distance at which a ray leaves an island's padded grid, or zero if it misses.
float compute_exit_distance(VisibleIsland visible, vec3 origin, vec3 ray) {
    DensityGrid grid = push.view.at[0].grids.at[visible.island];
    vec3 margin = GRID_MARGIN_FRACTION * get_grid_extent(grid);
    vec2 inside = clip_to_box(grid.origin - margin, get_grid_extent(grid) + 2.0 * margin, origin - visible.origin, ray);
    return inside.x < inside.y ? inside.y : 0.0;
}

void main() {
    if (gl_GlobalInvocationID == uvec3(0)) clear_indirect_args();
    Job job = find_job(push.jobs);
    ViewData view = push.view.at[0];
    if (gl_WorkGroupID == uvec3(0)) {
        for (uint i = gl_LocalInvocationIndex; i < view.exponent_count; i += SCREEN_GROUP_SIZE * SCREEN_GROUP_SIZE) view.exponents.at[i] = 0;
    }
    OpacityMap map = view.visible_islands.at[job.index].map;
    bool skips_own_hair = gl_WorkGroupID.z != 0;
    if (skips_own_hair && map.first_others_tile == 0) return;
    uint group_columns = div_ceil(map.size.x, SCREEN_GROUP_SIZE);
    uvec2 tile = uvec2(job.group % group_columns, job.group / group_columns) * SCREEN_GROUP_SIZE + gl_LocalInvocationID.xy;
    if (job.groups == 0 || any(greaterThanEqual(tile, map.size))) return;
    float tile_size = 1.0 / map.tiles_per_pixel;
    vec2 pixel = map.corner + (vec2(tile) + 0.5) * tile_size;

    vec4 near = view.eye_from_clip * vec4(2.0 * pixel / vec2(push.size) - 1.0, max(push.depth_sign, 0.0), 1.0);
    vec3 start = near.xyz / near.w;
    vec3 ray = view.is_orthographic != 0 ? view.forward : normalize(start);
    float cosine = dot(ray, view.forward);
    float near_distance = dot(start, view.forward);
    vec3 origin = start - ray * (near_distance / cosine);

    // Strands sample neighbouring tiles, and cover pixels beside their centre line.
    float max_view_z = HAS_SCENE_DEPTH ? find_max_scene_view_z(pixel, 2.0 * tile_size + 1.0) : INFINITE_DISTANCE;
    float cell_size = 0.0, exit_distance = compute_exit_distance(view.visible_islands.at[job.index], origin, ray);
    OpacityRay opacity = make_empty_ray();
    float marched_distance = 0.0;
    for (uint i = 0; exit_distance > 0.0 && i < view.visible_island_count; i++) {
        VisibleIsland visible = view.visible_islands.at[i];
        if (!contains_pixel(visible, pixel) || (skips_own_hair && i == job.index)) continue;
        DensityGrid grid = view.grids.at[visible.island];
        vec2 interval = clip_to_grid(grid, origin - visible.origin, ray);
        interval.x = max(interval.x, near_distance / cosine);
        interval.y = min(min(interval.y, (max_view_z + 4.0 * grid.cell_size) / cosine), min(exit_distance, opacity.distances[OPACITY_SAMPLE_COUNT - 1]));
        if (!(interval.x < interval.y)) continue;
        // Islands are sorted from near to far, but their grids may overlap.
        bool overlaps = interval.x < marched_distance && opacity.optical_depth > 0.0;
        OpacityRay island_opacity = overlaps ? make_empty_ray() : opacity;
        march_grid(grid, origin - visible.origin, ray, interval, skips_own_hair ? MAX_OTHERS_CELL_OPTICAL_DEPTH : MAX_CELL_OPTICAL_DEPTH, island_opacity);
        if (!overlaps) opacity = island_opacity;
        else if (island_opacity.optical_depth > 0.0) opacity = merge_rays(opacity, island_opacity, map.clump_thickness);
        marched_distance = max(marched_distance, interval.y);
        cell_size = max(cell_size, grid.cell_size);
    }
    float last_sample_z = opacity.distances[OPACITY_SAMPLE_COUNT - 1] * cosine;
    [[unroll]] for (uint k = 0; k < OPACITY_SAMPLE_COUNT; k++) opacity.distances[k] = min(opacity.distances[k] * cosine, max_view_z + 0.1 * cell_size * k);
    push.opacity_maps.at[(skips_own_hair ? map.first_others_tile : map.first_tile) + tile.y * map.size.x + tile.x] = pack_opacity_samples(opacity);
    if (view.visible_islands.at[job.index].strand_map.weight > 0.0) return;

    // The grid blurs dense hair by about a cell, so the Hi-Z value is dilated by as much.
    if (view.is_full_detail == 0 && DEBUG != DEBUG_GUIDES) max_view_z = min(max_view_z, last_sample_z + cell_size);
    float blur = cell_size / compute_pixel_size(opacity.distances[0]);
    extend_hiz(pixel, max(min(blur, 2.0 * push.hiz_tile_size), max(tile_size, 0.25 * push.hiz_tile_size)), max_view_z);
}

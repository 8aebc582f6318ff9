#version 460
// Builds one light's deep shadow map of each island, by ray marching the island's density grid.

#include "lib/prelude.glsl"
#include "lib/jobs.glsl"
#include "lighting/density.glsl"
#include "lighting/deep_shadow.glsl"
#include "lighting/half_table.glsl"

layout(local_size_x = SHADOW_TILE_SIZE, local_size_y = SHADOW_TILE_SIZE) in;
layout(binding = 0) uniform sampler2D host_depth;
PUSH(LightingPush);

// Bounds the loop if a grid is degenerate.
const float MAX_SHADOW_RAY_CELLS = 4096.0;

// Each ray's encoded sample distances. They are indexed dynamically, which registers cannot be.
shared uint distance_codes[SHADOW_SAMPLE_COUNT][SHADOW_TILE_SIZE * SHADOW_TILE_SIZE];

ShadowProjection fit_projection(DensityGrid grid, LightData light, LightingIsland island) {
    vec3 half_size = 0.5 * get_grid_extent(grid), centre = grid.origin + half_size;
    vec3 forward = light.is_sun != 0 ? -light.position : normalize_or(centre - light.position, vec3(0.0, -1.0, 0.0));
    vec3 right = normalize_or(vec3(forward.z, 0.0, -forward.x), vec3(1.0, 0.0, 0.0)), up = cross(forward, right);
    vec3 light_space_extent = half_size * mat3(abs(right), abs(up), abs(forward));
    // Less a border for snapping and filtering.
    float half_resolution = 0.5 * float(island.shadow_resolution) - 1.5;
    float half_width = max(light_space_extent.x, light_space_extent.y);
    ShadowProjection projection =
        ShadowProjection(right, 0.0, up, 0.0, forward, island.shadow_resolution,
                         vec2(island.shadow_resolution / 2), island.first_texel, grid.cell_size);
    float texel_size;
    if (light.is_sun != 0) {
        // Texel snapping: size and position are quantised, so that shadows are stable while the grid's box changes.
        const float STEPS = SHADOW_TEXEL_SIZES_PER_OCTAVE;
        texel_size = grid.cell_size *
                     exp2(1.0 / STEPS * max(ceil(STEPS * log2(half_width / (half_resolution * grid.cell_size))), 0.0));
        projection.centre -= round(centre * mat2x3(right, up) / texel_size);
        projection.near = dot(centre, forward) - light_space_extent.z;
        projection.range = 2.0 * light_space_extent.z;
    } else {
        float distance = length(centre - light.position), near = distance - light_space_extent.z;
        // The whole sphere of directions projects to a disc of radius 2.
        texel_size = (near > 0.0 ? min(half_width / near, 2.0) : 2.0) / half_resolution;
        projection.near = max(near, 0.0);
        projection.range = distance + length(half_size) - projection.near;
    }
    projection.right /= texel_size;
    projection.up /= texel_size;
    return projection;
}

// The distance along a ray to the occluder in the host's shadow map, which is sampled at `distance` along the ray.
float find_host_occluder(HostShadowMap map, vec3 origin, vec3 ray, float distance) {
    vec4 clip = map.clip_from_hair * vec4(origin + distance * ray, 1.0);
    if (!(max(abs(clip.x), abs(clip.y)) < clip.w)) return INFINITE_DISTANCE;
    float depth = textureLod(host_depth, 0.5 + 0.5 * clip.xy / clip.w, 0.0).x;
    vec4 occluder = map.hair_from_clip * vec4(clip.xy / clip.w, depth, 1.0);
    return depth == push.host_far_depth ? INFINITE_DISTANCE : dot(occluder.xyz / occluder.w - origin, ray);
}

// The distance along a ray to the island's colliders within `interval`, by sphere tracing.
float trace_colliders(LightingData lighting, DensityGrid grid, vec3 origin, vec3 ray, vec2 interval) {
    float brick_size = 4.0 * grid.cell_size;
    float distance = interval.x;
    for (uint step = 0; step < MAX_COLLIDER_TRACE_STEPS && distance < interval.y; step++) {
        TrilinearStencil stencil =
            make_trilinear_stencil((origin + distance * ray - grid.origin) / brick_size - 0.5, grid.size);
        float clearance = 0.0;
        [[unroll]] for (uint corner = 0; corner < 8; corner++) {
            clearance += get_corner_weight(stencil, corner) *
                         lighting.collider_distances.at[grid.first_brick + get_corner_index(stencil, corner)];
        }
        if (clearance < 0.0) return distance + clearance * brick_size;
        distance += max(clearance, MIN_COLLIDER_TRACE_STEP) * brick_size;
    }
    return INFINITE_DISTANCE;
}

uint encode_distance(ShadowProjection projection, float distance) {
    return uint(saturate((distance - projection.near) / projection.range) * MAX_SHADOW_DISTANCE_CODE);
}

// Fills this ray's `distance_codes`, and returns its total optical depth.
float march_shadow_ray(DensityGrid grid, ShadowProjection projection, vec3 origin, vec3 ray, vec2 interval) {
    uint lane = gl_LocalInvocationIndex;
    uint sample_index = 0;
    float optical_depth = 0.0;
    float threshold = get_shadow_sample_optical_depth(0.0);
    float last_hair_distance = interval.x;
    // Steps lie at integer cell counts from the ray's origin, independent of where the box begins.
    float first_cell = 4.0 * floor(interval.x / (4.0 * grid.cell_size));
    float cell_count = min(interval.y / grid.cell_size - first_cell, MAX_SHADOW_RAY_CELLS);
    vec3 entry = (origin - grid.origin) / grid.cell_size + first_cell * ray;
    for (float cell = 0.0; cell < cell_count && sample_index < SHADOW_SAMPLE_COUNT; cell += 4.0) {
        vec4 increments = sample_optical_depth4(grid, entry + cell * ray, ray, 0.0);
        if (increments == vec4(0.0)) continue;
        [[unroll]] for (uint i = 0; i < 4; i++) {
            float start = (first_cell + cell + i) * grid.cell_size;
            for (; optical_depth + increments[i] > threshold && sample_index < SHADOW_SAMPLE_COUNT;
                 threshold = get_shadow_sample_optical_depth(++sample_index)) {
                distance_codes[sample_index][lane] =
                    encode_distance(projection, start + (threshold - optical_depth) / increments[i] * grid.cell_size);
            }
            optical_depth += increments[i];
            last_hair_distance =
                mix(last_hair_distance, start + grid.cell_size, saturate(SHADOW_LAST_HAIR_SENSITIVITY * increments[i]));
        }
    }
    uint end_code = max(encode_distance(projection, last_hair_distance),
                        sample_index > 0 ? distance_codes[sample_index - 1][lane] : 0);
    for (; sample_index < SHADOW_SAMPLE_COUNT; sample_index++) distance_codes[sample_index][lane] = end_code;
    return optical_depth;
}

void main() {
    Job job = find_job(push.jobs);
    if (job.groups == 0) return;
    LightingData lighting = push.lighting.at[0];
    DensityGrid grid = lighting.grids.at[job.index];
    LightingIsland island = lighting.islands.at[job.index];
    LightData light = lighting.lights.at[job.index * lighting.light_count + push.light];
    ShadowProjection projection = fit_projection(grid, light, island);
    uint tiles_per_row = island.shadow_resolution / SHADOW_TILE_SIZE;
    uint lane = gl_LocalInvocationIndex;
    uvec2 texel =
        uvec2(job.group % tiles_per_row, job.group / tiles_per_row) * SHADOW_TILE_SIZE + gl_LocalInvocationID.xy;
    if (texel == uvec2(0)) lighting.shadow_projections.at[job.index * lighting.light_count + push.light] = projection;

    vec3 origin = mat2x3(projection.right, projection.up) * (vec2(texel) - projection.centre) /
                  dot(projection.right, projection.right);
    vec3 ray = projection.forward;
    if (light.is_sun == 0) {
        // The inverse Lambert projection. The haversine is that of the angle from `forward`.
        float haversine = min(0.25 * dot(origin, origin), 1.0);
        ray = origin * sqrt(1.0 - haversine) + projection.forward * (1.0 - 2.0 * haversine);
        origin = light.position;
    }
    vec2 interval = clip_to_grid(grid, origin, ray);
    interval.x = max(interval.x, projection.near);

    float occluder_distance = INFINITE_DISTANCE;
    if (!IS_NULL(push.host_maps)) {
        occluder_distance =
            find_host_occluder(push.host_maps.at[job.index], origin, ray, projection.near + 0.5 * projection.range);
    } else if (island.shape_count > 0) {
        occluder_distance = trace_colliders(lighting, grid, origin, ray, interval);
    }
    interval.y = min(interval.y, occluder_distance + 4.0 * grid.cell_size);
    float total_optical_depth = march_shadow_ray(grid, projection, origin, ray, interval);

    uvec4 packed[2];
    [[unroll]] for (uint pair = 0; pair < SHADOW_SAMPLE_COUNT / 2; pair++) {
        packed[pair / 4][pair % 4] = distance_codes[2 * pair][lane] | distance_codes[2 * pair + 1][lane] << 16;
    }
    packed[1].w =
        encode_distance(projection, occluder_distance) |
        packHalf2x16(vec2(0.0, min(total_optical_depth, get_shadow_sample_optical_depth(SHADOW_SAMPLE_COUNT - 1))));
    uint index = get_shadow_texel_index(lighting, projection, push.light, texel);
    lighting.shadow_texels.at[index] = packed[0];
    lighting.shadow_texels.at[index + 1] = packed[1];
}

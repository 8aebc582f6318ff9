#version 460
// The screen-space shadow mask of the hair on the host's scene, for up to three lights, with the environment in alpha.
// The lights go into the channels of one image, or in colour into an image each.

#include "lib/prelude.glsl"
#include "lighting/volume_sample.glsl"

layout(local_size_x = SHADOW_MASK_TILE_SIZE, local_size_y = SHADOW_MASK_TILE_SIZE) in;
layout(binding = 0) uniform sampler2D scene_depth;
layout(binding = 12, rgba16f) uniform writeonly image2D shadows;
layout(binding = 13, rgba16f) uniform writeonly image2D second_shadows;
layout(binding = 14, rgba16f) uniform writeonly image2D third_shadows;
PUSH(ShadowMaskPush);

#include "lighting/casters.glsl"

shared uint first_lane;
shared vec3 tile_centre;
shared uint tile_radius; // the bits of a float

// Relative to the eye. w is 0 for a background pixel, and otherwise 1.
vec4 reconstruct_position(ivec2 pixel) {
    ivec2 size = textureSize(scene_depth, 0);
    float depth = texelFetch(scene_depth, clamp(pixel, ivec2(0), size - 1), 0).x;
    vec4 point = push.eye_from_clip * vec4(2.0 * (vec2(pixel) + 0.5) / vec2(size) - 1.0, depth, 1.0);
    return depth == push.far_depth ? vec4(0.0) : vec4(point.xyz / point.w, 1.0);
}

// The shorter of the forward and backward differences, so that it does not cross a silhouette.
vec3 compute_position_derivative(ivec2 pixel, ivec2 step, vec3 position) {
    vec3 forward = reconstruct_position(pixel + step).xyz - position;
    vec3 backward = position - reconstruct_position(pixel - step).xyz;
    return dot(forward, forward) < dot(backward, backward) ? forward : backward;
}

float compute_sky_visibility(LightingData lighting, uint island, vec3 position, vec3 normal) {
    DensityGrid grid = lighting.grids.at[island];
    vec4 sphere = get_grid_sphere(grid);
    float box_distance = length(max(abs(position - sphere.xyz) - (sphere.xyz - grid.origin), 0.0));
    float weight = smoothstep(0.0, 1.0, 1.0 - box_distance / (SKY_OCCLUSION_RANGE * sphere.w));
    if (weight == 0.0) return 1.0;
    vec4 visibility = sample_trilinear(Uvec4Ref(lighting.ambient_volume),
                                       make_brick_stencil(grid, position + normal * grid.cell_size)).high;
    // Convolution with the cosine lobe, in the first two bands of spherical harmonics.
    return mix(1.0, saturate(visibility.x + 2.0 * dot(visibility.yzw, normal)), weight);
}

// Hair so far toward the light that its penumbra spans a cell is taken from the density grid, which is already filtered.
// Sampling the light's disc instead would leave noise on smooth skin.
vec3 compute_light_transmittance(LightingData lighting, uint island, uint light, vec3 position) {
    vec3 fibre_transmittance = lighting.islands.at[island].fibre_transmittance;
    ShadowSample shadow = sample_own_shadow(lighting, island, light, position, 0.0, 1.0, vec2(0.0), fibre_transmittance);
    ShadowMaps maps = load_shadow_maps(lighting, island, light);
    LightSample source = sample_light(maps.source, position);
    float optical_depth = shadow.mean_optical_depth, penumbra = SOFT_SHADOW_PENUMBRA_CELLS * maps.projection.cell_size;
    float max_distance = maps.source.is_sun != 0 ? INFINITE_DISTANCE : distance(position, maps.source.position);
    if (shadow.strand_weight > 0.0 && optical_depth + shadow.grid_optical_depth > 0.0 && penumbra < source.angular_radius * max_distance) {
        vec3 split = position + source.to_light * (penumbra / source.angular_radius);
        ShadowSample far = sample_own_shadow(lighting, island, light, split, 0.0, 1.0, vec2(0.0), fibre_transmittance);
        optical_depth = max(optical_depth - far.mean_optical_depth, 0.0) + far.grid_optical_depth;
    }
    return exp(-(1.0 - FORWARD_SCATTERING_FRACTION * shadow.fibre_transmittance) * optical_depth);
}

uint get_mask_light_count(LightingData lighting) {
    return min(lighting.light_count - min(push.first_light, lighting.light_count), push.coloured_image_count == 0 ? 3 : push.coloured_image_count);
}

// Whether an island may occlude a light or the sky from the sphere `receiver`, which is relative to the eye.
bool may_occlude(LightingData lighting, uint island, vec4 receiver) {
    receiver.xyz -= push.origins.at[island];
    vec4 sphere = get_grid_sphere(lighting.grids.at[island]);
    bool is_caster = distance(receiver.xyz, sphere.xyz) < receiver.w + sphere.w * (1.0 + SKY_OCCLUSION_RANGE);
    for (uint light = 0; !is_caster && light < get_mask_light_count(lighting); light++) {
        is_caster = may_cast_shadow(lighting, island, push.first_light + light, receiver);
    }
    return is_caster;
}

// For each light, its transmittance in RGB.
mat3 light_transmittances = mat3(vec3(1.0), vec3(1.0), vec3(1.0));
float sky_transmittance = 1.0;

void apply_island(LightingData lighting, uint island, ivec2 pixel, vec3 surface) {
    vec3 normal = cross(compute_position_derivative(pixel, ivec2(1, 0), surface),
                        compute_position_derivative(pixel, ivec2(0, 1), surface));
    normal = normalize_or(faceforward(normal, surface, normal), vec3(0.0));
    vec3 position = surface - push.origins.at[island];
    sky_transmittance *= compute_sky_visibility(lighting, island, position, normal);
    for (uint light = 0; light < get_mask_light_count(lighting); light++) {
        vec3 transmittance = compute_light_transmittance(lighting, island, push.first_light + light, position);
        [[unroll]] for (uint i = 0; i < 3; i++) light_transmittances[i] *= i == light ? transmittance : vec3(1.0);
    }
}

// The bounding sphere of the workgroup's surface points. Returns false if all its pixels are background.
bool compute_tile_sphere(vec4 surface, out vec4 tile) {
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0) {
        first_lane = CASTER_BATCH_SIZE;
        tile_radius = 0;
    }
    barrier();
    if (surface.w != 0.0) atomicMin(first_lane, lane);
    barrier();
    if (first_lane == CASTER_BATCH_SIZE) return false;
    if (lane == first_lane) tile_centre = surface.xyz;
    barrier();
    if (surface.w != 0.0) atomicMax(tile_radius, floatBitsToUint(distance(surface.xyz, tile_centre)));
    barrier();
    tile = vec4(tile_centre, uintBitsToFloat(tile_radius));
    return true;
}

void main() {
    LightingData lighting = push.lighting.at[0];
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec4 surface = reconstruct_position(pixel);
    vec4 tile;
    uint island_count = IS_NULL(lighting.grids) ? 0 : lighting.island_count;
    // With one island, a ballot costs more than it saves.
    if (island_count == 1) {
        if (surface.w != 0.0 && may_occlude(lighting, 0, vec4(surface.xyz, 0.0))) {
            apply_island(lighting, 0, pixel, surface.xyz);
        }
    } else if (island_count > 1 && compute_tile_sphere(surface, tile)) {
        for (uint first = 0; first < island_count; first += CASTER_BATCH_SIZE) {
            uint candidate = first + gl_LocalInvocationIndex;
            ballot_casters(candidate < island_count && may_occlude(lighting, candidate, tile));
            for (uint caster = find_next_caster(0); surface.w != 0.0 && caster < CASTER_BATCH_SIZE;
                 caster = find_next_caster(caster + 1)) {
                apply_island(lighting, first + caster, pixel, surface.xyz);
            }
        }
    }
    if (any(greaterThanEqual(pixel, imageSize(shadows)))) return;
    vec3 greens = transpose(light_transmittances)[1];
    imageStore(shadows, pixel, vec4(push.coloured_image_count == 0 ? greens : light_transmittances[0], sky_transmittance));
    if (push.coloured_image_count > 1) imageStore(second_shadows, pixel, vec4(light_transmittances[1], sky_transmittance));
    if (push.coloured_image_count > 2) imageStore(third_shadows, pixel, vec4(light_transmittances[2], sky_transmittance));
}

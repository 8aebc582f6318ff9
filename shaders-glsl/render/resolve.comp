#version 460
// Resolves the OIT accumulators over the host's image, and clears them and the Hi-Z buffer for the next view.

#include "lib/prelude.glsl"
#include "render/oit_buffer.glsl"
#include "render/strand_opacity.glsl"

layout(local_size_x = 2 * SCREEN_GROUP_SIZE, local_size_y = SCREEN_GROUP_SIZE) in;

layout(binding = 12, rgba16f) uniform image2D colour_image;
layout(binding = 13, r32f) uniform writeonly image2D depth_image;
layout(binding = 14, rg16f) uniform image2D motion_image;
layout(binding = 15, r32f) uniform writeonly image2D coverage_image;

struct ResolvedPixel {
    vec3 colour;
    float coverage;
    vec2 motion;
    float view_z;
};

const ResolvedPixel NO_HAIR = ResolvedPixel(vec3(0.0), 0.0, vec2(0.0), 0.0);

uint64_t read_and_clear(uint plane, uvec2 pixel) {
    uint index = get_word_index(plane, pixel);
    uint64_t word = push.pixels.at[index];
    if (word != 0) push.pixels.at[index] = 0;
    return word;
}

ResolvedPixel resolve_opaque(uvec2 pixel) {
    NearestFragment nearest = unpack_nearest(read_and_clear(PLANE_NEAREST, pixel));
    vec2 motion = WRITES_MOTION ? unpackHalf2x16(uint(read_and_clear(PLANE_MOTION, pixel))) : vec2(0.0);
    return ResolvedPixel(nearest.colour, nearest.coverage, motion, nearest.view_z);
}

// The OIT weight of the nearest fragment. A coarse map may omit hair that cannot occlude its own island, so the minimum is
// correct. Where a near island has strands, it is taken to be in front of the far ones.
float sample_transmittance(vec2 pixel, float view_z, float width) {
    ViewData view = push.view.at[0];
    float near = INFINITE_DISTANCE, far = 1.0;
    for (uint index = 0; index < view.visible_island_count; index++) {
        VisibleIsland visible = view.visible_islands.at[index];
        if (!contains_pixel(visible, pixel)) continue;
        ViewStrandMap strands = visible.strand_map;
        float transmittance = exp((strands.weight - 1.0) * sample_view_optical_depth(visible.map, pixel, vec2(0.0), view_z));
        if (strands.weight == 0.0) {
            far = min(far, transmittance);
        } else if (UintRef(strands.map.fronts).at[get_quad_index(strands.map, get_view_texel(strands, pixel))] != 0) {
            near = min(near, transmittance * sample_strand_transmittance(strands, pixel, view_z, width));
        }
    }
    return near <= 1.0 ? near : far;
}

ResolvedPixel resolve_transparent(uvec2 pixel) {
    uint64_t totals = read_and_clear(PLANE_TOTALS, pixel);
    vec3 sum = vec3(unpackUint2x32(read_and_clear(PLANE_RED_GREEN, pixel)), uint(totals) & 0xffffffu) / COLOUR_UNIT;
    NearestFragment nearest = unpack_nearest(WRITES_DEPTH || push.opaque_fraction > 0.0 ? read_and_clear(PLANE_NEAREST, pixel) : 0);
    vec2 motion = WRITES_MOTION ? vec2(unpack_signed_pair(unpackUint2x32(read_and_clear(PLANE_MOTION, pixel)))) / MOTION_UNIT : vec2(0.0);
    if (totals == 0) return NO_HAIR;

    float weight = max(float(uint(totals >> 24) & 0xfffffu), 1.0) / WEIGHT_UNIT;
    float optical_depth = float(uint(totals >> 44)) / OPTICAL_DEPTH_UNIT;
    ResolvedPixel hair = ResolvedPixel(sum / (weight * load_colour_scale(pixel)), 1.0 - exp(-optical_depth), motion / weight, nearest.view_z);
    if (nearest.coverage > 0.0) {
        // Nothing occludes the nearest strand, so raise its fraction of the sums to its fraction of the coverage.
        float nearest_weight = nearest.coverage * sample_transmittance(vec2(pixel) + 0.5, nearest.view_z, nearest.coverage) * push.weight_scale;
        float nearest_fraction = min(nearest_weight / weight, 0.99);
        hair.colour = mix(hair.colour, nearest.colour, saturate((nearest.coverage / max(hair.coverage, 1e-6) - nearest_fraction) / (1.0 - nearest_fraction)));
    }
    if (DEBUG == DEBUG_DENSITY || DEBUG == DEBUG_OVERDRAW) {
        hair.colour = get_heat_colour(log2(1.0 + optical_depth) / 7.0);
    }
    return hair;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    bool is_inside = all(lessThan(uvec2(pixel), push.size));
    if (!IS_OPAQUE && all(lessThan(uvec2(pixel), push.hiz_size))) push.hiz.at[get_hiz_index(pixel)] = 0;
    if (!is_inside) return;
    ResolvedPixel hair = IS_OPAQUE ? resolve_opaque(pixel) : resolve_transparent(pixel);

    if (WRITES_COVERAGE) imageStore(coverage_image, pixel, vec4(hair.coverage));
    if (WRITES_DEPTH) {
        float background_depth = HAS_SCENE_DEPTH ? texelFetch(scene_depth, pixel, 0).r : max(-push.depth_sign, 0.0);
        imageStore(depth_image, pixel, vec4(hair.coverage >= 0.5 ? compute_depth(vec2(pixel) + 0.5, hair.view_z) : background_depth));
    }
    if (hair.coverage == 0.0) return;
    vec4 source = vec4(min(hair.colour, MAX_RADIANCE), 1.0);
    imageStore(colour_image, pixel, mix(imageLoad(colour_image, pixel), source, hair.coverage));
    if (WRITES_MOTION) imageStore(motion_image, pixel, mix(imageLoad(motion_image, pixel), vec4(hair.motion, 0.0, 0.0), hair.coverage));
}

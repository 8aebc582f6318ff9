// Deep shadow maps (Lokovic and Veach 2000). Each texel stores the distances from the light at which the optical depth
// reaches fixed values: the inverse of a deep opacity map, which stores opacity at fixed distances.
//
// A texel is sixteen 16-bit words: SHADOW_SAMPLE_COUNT distances, the distance to the first occluder, and the ray's
// total optical depth. A sample whose optical depth is never reached lies at the last hair. A sun's map is
// orthographic. Other lights use the Lambert azimuthal equal-area projection about the direction to the hair, which is
// valid even if the light is inside the hair.

#include "lighting/density.glsl"
#include "lighting/lighting.h"
#include "tuning/scattering.h"
#include "tuning/shadows.h"

const uint SHADOW_SAMPLE_COUNT = 14;
const float MAX_SHADOW_DISTANCE_CODE = 65535.0;

float get_shadow_sample_optical_depth(float index) {
    return SHADOW_SAMPLE_SCALE * exp(SHADOW_SAMPLE_GROWTH * index) - SHADOW_SAMPLE_OFFSET;
}

// The approximate transmittance of fair hair, which scatters most light forward.
float compute_forward_transmittance(float optical_depth) {
    return 1.0 / square(1.0 + FORWARD_EXTINCTION * optical_depth);
}

struct DeepShadow {
    float optical_depth;        // from the light to the point
    float optical_depth_behind; // from the point to the end of the ray
    float visibility;           // the fraction of the light that no occluder blocks
    float sample_coordinate;    // the fractional index of the distance among the texel's samples
};

// xy: texel coordinates. z: the distance from the light, in the map's 16-bit encoding.
vec3 project_to_shadow_map(ShadowProjection projection, LightData light, vec3 position) {
    float distance = dot(position, projection.forward);
    if (light.is_sun == 0) {
        distance = length(position - light.position);
        vec3 ray = normalize_or(position - light.position, projection.forward);
        position = normalize_or(ray - dot(ray, projection.forward) * projection.forward, normalize(projection.up)) *
                   length(ray - projection.forward);
    }
    vec2 texel = projection.centre + vec2(dot(position, projection.right), dot(position, projection.up));
    return vec3(texel, saturate((distance - projection.near) / projection.range) * (MAX_SHADOW_DISTANCE_CODE - 1.0));
}

uint get_shadow_texel_index(LightingData lighting, ShadowProjection projection, uint light, uvec2 texel) {
    return 2 * (light * lighting.texel_count + projection.first_texel + texel.y * projection.resolution + texel.x);
}

DeepShadow evaluate_shadow_texel(LightingData lighting, ShadowProjection projection, uint light, uvec2 texel,
                                 float distance) {
    uint index = get_shadow_texel_index(lighting, projection, light, texel);
    uvec4 words[2] = {Uvec4Ref(lighting.shadow_texels).at[index], Uvec4Ref(lighting.shadow_texels).at[index + 1]};
    // Binary search over pairs of samples. A pair's further sample is its high half, so 32-bit words compare by that.
    uint distance_code = uint(distance), key = distance_code << 16 | 0xffff;
    bool skips_four = words[0].w <= key;
    uvec4 four_pairs = skips_four ? uvec4(words[1].xyz, ~0u) : words[0];
    bool skips_two = four_pairs.y <= key;
    uvec2 two_pairs = skips_two ? four_pairs.zw : four_pairs.xy;
    bool skips_one = two_pairs.x <= key;
    uint pair = skips_one ? two_pairs.y : two_pairs.x;
    uint previous_pair = skips_one ? two_pairs.x : skips_two ? four_pairs.y : skips_four ? words[0].w : 0;
    bool skips_half = (pair & 0xffff) <= distance_code;
    uint next_sample = 8 * uint(skips_four) + 4 * uint(skips_two) + 2 * uint(skips_one) + uint(skips_half);
    uint span_start = skips_half ? pair & 0xffff : previous_pair >> 16;
    uint span_end = skips_half ? pair >> 16 : pair & 0xffff;
    float codes_per_cell = MAX_SHADOW_DISTANCE_CODE * projection.cell_size / projection.range;
    float total_optical_depth = unpackHalf2x16(words[1].w).y;
    float start_optical_depth = min(get_shadow_sample_optical_depth(float(next_sample) - 1.0), total_optical_depth);
    float end_optical_depth = min(get_shadow_sample_optical_depth(float(next_sample)), total_optical_depth);
    float optical_depth = next_sample == 0 ? 0.0
                                           : mix(start_optical_depth, end_optical_depth,
                                                 compute_span_fraction(distance - span_start, span_end - span_start,
                                                                       SHADOW_SPAN_EXTENT * codes_per_cell));
    float cells_behind_occluder = (distance - float(words[1].w & 0xffff)) / codes_per_cell;
    return DeepShadow(optical_depth, total_optical_depth - optical_depth,
                      saturate(OCCLUDER_VISIBILITY_OFFSET - OCCLUDER_VISIBILITY_SLOPE * cells_behind_occluder),
                      max(float(next_sample) - 1.0 + saturate((distance - span_start) / max(float(span_end) - span_start, 1.0)), 0.0));
}

bool is_inside_shadow_map(ShadowProjection projection, vec2 texel) {
    return min(texel.x, texel.y) >= 0.0 && max(texel.x, texel.y) < projection.resolution - 1.0;
}

DeepShadow sample_deep_shadow_nearest(LightingData lighting, uint island, uint light, vec3 position) {
    ShadowProjection projection =
        ShadowProjectionRef(lighting.shadow_projections).at[island * lighting.light_count + light];
    vec3 projected =
        project_to_shadow_map(projection, lighting.lights.at[island * lighting.light_count + light], position);
    return is_inside_shadow_map(projection, projected.xy)
               ? evaluate_shadow_texel(lighting, projection, light, uvec2(projected.xy + 0.5), projected.z)
               : DeepShadow(0.0, 0.0, 1.0, 0.0);
}

// The shadow of an island's own hair, and of occluders, at `position` in its hair space.
DeepShadow sample_deep_shadow_bilinear(LightingData lighting, uint island, uint light, vec3 position) {
    ShadowProjection projection =
        ShadowProjectionRef(lighting.shadow_projections).at[island * lighting.light_count + light];
    vec3 projected =
        project_to_shadow_map(projection, lighting.lights.at[island * lighting.light_count + light], position);
    // A flyaway outside the map takes the occluders' shadow from the map's edge.
    vec2 clamped = clamp(projected.xy, 0.0, projection.resolution - 1.001);
    vec3 sum = vec3(0.0);
    [[unroll]] for (uint corner = 0; corner < 4; corner++) {
        uvec2 texel = uvec2(clamped) + uvec2(corner & 1, corner >> 1);
        vec2 weights = 1.0 - abs(clamped - texel);
        DeepShadow shadow = evaluate_shadow_texel(lighting, projection, light, texel, projected.z);
        sum += weights.x * weights.y *
               vec3(exp(-SHADOW_FILTER_EXPONENT * shadow.optical_depth), shadow.optical_depth_behind,
                    shadow.visibility);
    }
    return DeepShadow(
        is_inside_shadow_map(projection, projected.xy) ? max(-1.0 / SHADOW_FILTER_EXPONENT * log(sum.x), 0.0) : 0.0,
        sum.y, sum.z, 0.0);
}

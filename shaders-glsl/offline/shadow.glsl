// Percentage-closer soft shadows (PCSS, Fernando 2005) from a shadow map with reversed depth. The taps are fixed, so
// the result has no noise.

#include "lib/math.glsl"

const int BLOCKER_TAPS = 12;
const int FILTER_TAPS = 32;
// Metres. The subsurface scattering distance of skin, which limits how sharp a shadow on it can be.
const float MIN_PENUMBRA = 0.0012;

// Vogel's spiral over the unit disc.
vec2 sample_vogel_disc(int index, int count) {
    float angle = 2.39996323 * index;
    return sqrt((index + 0.5) / count) * vec2(cos(angle), sin(angle));
}

// Returns x and y in texels, and depth in z.
vec3 project_to_shadow_map(mat4 shadow_from_eye, vec3 position, float map_size) {
    vec4 clip = shadow_from_eye * vec4(position, 1.0);
    return vec3((0.5 + 0.5 * clip.xy / clip.w) * map_size, clip.z / clip.w);
}

// The visibility of a light from a surface, from 0 to 1. light_angle is the light's angular radius in radians.
float sample_shadow_map(sampler2D map, mat4 shadow_from_eye, vec3 position, vec3 normal, vec3 to_light,
                        float light_angle) {
    if ((shadow_from_eye * vec4(position, 1.0)).w <= 0.0) return 1.0;
    const float DERIVATIVE_STEP = 0.01;  // metres, for the finite differences below
    float map_size = textureSize(map, 0).x;
    vec3 receiver = project_to_shadow_map(shadow_from_eye, position, map_size);
    vec3 neighbour =
        project_to_shadow_map(shadow_from_eye, position + DERIVATIVE_STEP * perpendicular(to_light), map_size);
    float texel_size = DERIVATIVE_STEP / distance(neighbour.xy, receiver.xy);
    float depth_per_metre =
        (project_to_shadow_map(shadow_from_eye, position + DERIVATIVE_STEP * to_light, map_size).z - receiver.z) /
        DERIVATIVE_STEP;
    float cosine = max(dot(normal, to_light), 0.0);
    float sine = sqrt(max(1.0 - cosine * cosine, 0.0));

    // Taps lie on a disc that faces the light. A normal offset of its radius prevents self-shadowing.
    float min_radius = max(MIN_PENUMBRA, 1.5 * texel_size);
    float radius = clamp(0.1 * light_angle, min_radius, 24.0 * texel_size + min_radius);
    float normal_offset = (min_radius + texel_size) * sine + texel_size;
    vec3 centre = project_to_shadow_map(shadow_from_eye, position + normal * normal_offset, map_size);
    float slope_bias = min(sine / max(cosine, 1e-3), 3.0) * depth_per_metre;

    // Blocker search.
    float blocker_depth_sum = 0.0;
    float blocker_count = 0.0;
    [[dont_unroll]] for (int tap = 0; tap < BLOCKER_TAPS; tap++) {
        vec2 offset = tap == 0 ? vec2(0.0) : sample_vogel_disc(tap, BLOCKER_TAPS) * radius;
        float depth_delta = textureLod(map, (centre.xy + offset / texel_size) / map_size, 0.0).r - centre.z;
        if (depth_delta > slope_bias * max(length(offset) - min_radius, 0.0)) {
            blocker_depth_sum += depth_delta;
            blocker_count++;
        }
    }
    radius = clamp(light_angle * blocker_depth_sum / (max(blocker_count, 1.0) * depth_per_metre), min_radius, radius);

    // Percentage-closer filtering, with bilinear weights.
    float visibility = 0.0;
    [[dont_unroll]] for (int tap = 0; tap < FILTER_TAPS; tap++) {
        vec2 offset = sample_vogel_disc(tap, FILTER_TAPS) * radius;
        vec2 coordinates = centre.xy + offset / texel_size - 0.5;
        vec2 corner = floor(coordinates), blend = coordinates - corner;
        float reference_depth = centre.z + slope_bias * max(length(offset) - min_radius, 0.0);
        vec4 is_lit = step(textureGather(map, (corner + 1.0) / map_size), vec4(reference_depth));
        visibility += mix(mix(is_lit.w, is_lit.z, blend.x), mix(is_lit.x, is_lit.y, blend.x), blend.y);
    }
    return smoothstep(0.0, 1.0, visibility / FILTER_TAPS);
}

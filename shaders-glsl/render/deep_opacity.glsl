// Deep opacity maps from the eye: optical depth as a function of distance along a view ray.

#include "lighting/density.glsl"
#include "tuning/transparency.h"

// A ray stores the distances at which its optical depth reaches each of these values.
const uint OPACITY_SAMPLE_COUNT = 7;
const float OPTICAL_DEPTHS[OPACITY_SAMPLE_COUNT] = {0.04, 0.3, 0.7, 1.3, 2.2, 4.0, 9.0};

struct OpacityRay {
    float optical_depth;
    float distances[OPACITY_SAMPLE_COUNT];
};

OpacityRay make_empty_ray() { return OpacityRay(0.0, float[OPACITY_SAMPLE_COUNT](INFINITE_DISTANCE, INFINITE_DISTANCE, INFINITE_DISTANCE, INFINITE_DISTANCE, INFINITE_DISTANCE, INFINITE_DISTANCE, INFINITE_DISTANCE)); }

// Adds one grid to a ray, over an interval that lies within the grid and beyond all earlier ones. `origin` is in the
// grid's hair space.
void march_grid(DensityGrid grid, vec3 origin, vec3 ray, vec2 interval, float max_cell_optical_depth, inout OpacityRay opacity) {
    float start = interval.x, cells = min((interval.y - start) / grid.cell_size, 4096.0);
    vec3 entry = (origin + start * ray - grid.origin) / grid.cell_size;
    for (float cell_offset = 0.0; cell_offset < cells && opacity.optical_depth < OPTICAL_DEPTHS[OPACITY_SAMPLE_COUNT - 1]; cell_offset += 4.0) {
        vec4 increments = min(sample_optical_depth4(grid, entry + cell_offset * ray, ray, SPARSE_SQRT_OPTICAL_DEPTH), max_cell_optical_depth);
        vec4 before = opacity.optical_depth + vec4(0.0, increments.x, increments.x + increments.y, increments.x + increments.y + increments.z);
        float after = before.w + increments.w;
        if (after == opacity.optical_depth) continue;
        vec4 inverse_increments = 1.0 / max(increments, 1e-9);
        [[unroll]] for (uint k = 0; k < OPACITY_SAMPLE_COUNT; k++) {
            if (OPTICAL_DEPTHS[k] <= opacity.optical_depth || OPTICAL_DEPTHS[k] > after) continue;
            float cells_crossed = dot(clamp((OPTICAL_DEPTHS[k] - before) * inverse_increments, 0.0, 1.0), vec4(1.0));
            opacity.distances[k] = start + (cell_offset + cells_crossed) * grid.cell_size;
        }
        opacity.optical_depth = after;
    }
}

const float MAX_HALF_DISTANCE = 60000.0;

// The first distance as a float, and the others as half-float offsets from it.
uvec4 pack_opacity_samples(OpacityRay opacity) {
    float offset[OPACITY_SAMPLE_COUNT];
    offset[0] = 0.0;
    [[unroll]] for (uint k = 1; k < OPACITY_SAMPLE_COUNT; k++) {
        offset[k] = clamp(opacity.distances[k] - opacity.distances[0], offset[k - 1], MAX_HALF_DISTANCE);
    }
    return uvec4(floatBitsToUint(opacity.distances[0]), packHalf2x16(vec2(offset[1], offset[2])),
                 packHalf2x16(vec2(offset[3], offset[4])), packHalf2x16(vec2(offset[5], offset[6])));
}

float interpolate_optical_depth(uvec4 samples, float distance, float clump_thickness) {
    float offset = distance - uintBitsToFloat(samples.x);
    vec2 a = unpackHalf2x16(samples.y), b = unpackHalf2x16(samples.z), c = unpackHalf2x16(samples.w);
    // The three samples around `distance`, then two: each as an offset and its optical depth.
    bool is_middle = offset >= a.y, is_deep = offset >= b.y;
    vec3 offsets = is_deep ? vec3(b.y, c) : is_middle ? vec3(a.y, b) : vec3(0.0, a);
    vec3 optical_depths = is_deep     ? vec3(OPTICAL_DEPTHS[4], OPTICAL_DEPTHS[5], OPTICAL_DEPTHS[6])
                 : is_middle ? vec3(OPTICAL_DEPTHS[2], OPTICAL_DEPTHS[3], OPTICAL_DEPTHS[4])
                             : vec3(0.0, OPTICAL_DEPTHS[1], OPTICAL_DEPTHS[2]);
    vec4 span = offset >= offsets.y ? vec4(offsets.yz, optical_depths.yz) : vec4(offsets.xy, optical_depths.xy);
    return mix(span.z, span.w, compute_span_fraction(offset - span.x, span.y - span.x, clump_thickness));
}

// The sum of two rays over the same interval, evaluated at the samples of both and interpolated between them.
OpacityRay merge_rays(OpacityRay a, OpacityRay b, float clump_thickness) {
    uvec4 packed[2] = {pack_opacity_samples(a), pack_opacity_samples(b)};
    vec2 sums[2 * OPACITY_SAMPLE_COUNT]; // a distance, and the optical depth there
    [[unroll]] for (uint k = 0; k < OPACITY_SAMPLE_COUNT; k++) {
        sums[k] = vec2(a.distances[k], OPTICAL_DEPTHS[k] + interpolate_optical_depth(packed[1], a.distances[k], clump_thickness));
        sums[OPACITY_SAMPLE_COUNT + k] = vec2(b.distances[k], OPTICAL_DEPTHS[k] + interpolate_optical_depth(packed[0], b.distances[k], clump_thickness));
    }
    OpacityRay sum;
    sum.optical_depth = a.optical_depth + b.optical_depth;
    [[unroll]] for (uint k = 0; k < OPACITY_SAMPLE_COUNT; k++) {
        vec2 before = vec2(-INFINITE_DISTANCE, 0.0), after = vec2(INFINITE_DISTANCE, 0.0);
        [[unroll]] for (uint i = 0; i < 2 * OPACITY_SAMPLE_COUNT; i++) {
            if (sums[i].x == INFINITE_DISTANCE) continue;
            if (sums[i].y < OPTICAL_DEPTHS[k]) before = sums[i].x > before.x ? sums[i] : before;
            else after = sums[i].x < after.x ? sums[i] : after;
        }
        if (after.x == INFINITE_DISTANCE) sum.distances[k] = sum.optical_depth >= OPTICAL_DEPTHS[k] && before.x > -INFINITE_DISTANCE ? before.x : INFINITE_DISTANCE;
        else if (before.x == -INFINITE_DISTANCE) sum.distances[k] = after.x;
        else sum.distances[k] = mix(before.x, after.x, (OPTICAL_DEPTHS[k] - before.y) / (after.y - before.y));
    }
    return sum;
}

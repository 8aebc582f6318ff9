#version 460
// Final gather: marches rays from each brick in fixed directions, for sky visibility (workgroup z = 0) or for the
// in-scattered radiance of light z - 1.

#include "lib/prelude.glsl"
#include "lighting/bricks.glsl"
#include "lighting/sources.glsl"

// The directions of a brick are divided among this many invocations.
const uint SLICE_COUNT = 4;
layout(local_size_x = GATHER_BRICKS_PER_GROUP, local_size_y = SLICE_COUNT) in;

shared vec4 slice_sums[3][SLICE_COUNT][GATHER_BRICKS_PER_GROUP];
shared float slice_occlusions[SLICE_COUNT][GATHER_BRICKS_PER_GROUP];
shared vec3 directions[MAX_GATHER_DIRECTIONS];
shared vec3 sky_radiances[MAX_GATHER_DIRECTIONS];

// A spherical Fibonacci point set.
vec3 get_fibonacci_direction(uint index, uint count) {
    const float GOLDEN_ANGLE = 2.399963;
    float y = 1.0 - (2.0 * index + 1.0) / count;
    float angle = GOLDEN_ANGLE * index;
    return vec3(cos(angle), 0.0, sin(angle)) * sqrt(1.0 - y * y) + vec3(0.0, y, 0.0);
}

// x: for the sky, the optical depth to the grid's boundary; for a light, the in-scattered radiance. y: transmittance.
vec2 march_gather_ray(UintRef volume, BrickTask task, vec3 direction, bool is_sky) {
    vec3 size = vec3(task.grid.size);
    vec3 stride = GATHER_STEP_LENGTH * direction;
    vec3 start = vec3(task.coordinates) + 0.5;
    float step_count = min3(mix(start, size - start, greaterThan(stride, vec3(0.0))) / max(abs(stride), 1e-6));
    vec2 result = vec2(0.0, 1.0);
    // Four steps per iteration, so that their loads overlap.
    for (float first = 0.0; first < step_count && result.y > MIN_GATHER_TRANSMITTANCE; first += 4.0) {
        vec2 steps[4];
        [[unroll]] for (uint i = 0; i < 4; i++) {
            uvec3 brick = min(uvec3(max(start + (first + i) * stride, 0.0)), task.grid.size - 1);
            steps[i] =
                first + i < step_count ? unpackHalf2x16(volume.at[get_brick_index(task.grid, brick)]) : vec2(0.0, 1.0);
        }
        if (first == 0.0) {
            steps[0] = vec2(GATHER_FIRST_STEP_WEIGHT * steps[0].x, mix(1.0, steps[0].y, GATHER_FIRST_STEP_WEIGHT));
        }
        [[unroll]] for (uint i = 0; i < 4; i++) {
            result = vec2(result.x + steps[i].x * (is_sky ? 1.0 : result.y), result.y * steps[i].y);
        }
    }
    return result;
}

void main() {
    LightingData lighting = push.lighting.at[0];
    uint lane = gl_LocalInvocationID.x, slice = gl_LocalInvocationID.y, source = gl_WorkGroupID.z;
    BrickTask task = find_brick(lighting, lane, GATHER_BRICKS_PER_GROUP);
    bool is_sky = source == 0;
    uint direction_count = lighting.islands.at[task.island].direction_count;
    if (gl_LocalInvocationIndex < direction_count) {
        vec3 direction = directions[gl_LocalInvocationIndex] =
            get_fibonacci_direction(gl_LocalInvocationIndex, direction_count);
        if (is_sky) sky_radiances[gl_LocalInvocationIndex] = sample_sky(lighting.sky, direction);
    }
    barrier();

    Brick brick = load_brick(task);
    UintRef volume = UintRef(uint64_t(lighting.gather_volumes) + 4 * uint64_t(source * lighting.brick_count));
    vec4 sums[3] = {vec4(0.0), vec4(0.0), vec4(0.0)};
    float occlusion = 0.0;
    if (task.is_valid && is_sky) {
        float opacity = lighting.islands.at[task.island].opacity;
        for (uint index = slice; index < direction_count; index += SLICE_COUNT) {
            vec2 result = march_gather_ray(volume, task, directions[index], true);
            occlusion += 1.0 - result.y;
            sums[0] += result.y * exp(-result.x) * vec4(1.0, directions[index]);
            sums[1] += (result.y + 1e-4) / (1.0 + SKY_FORWARD_EXTINCTION * result.x) * vec4(sky_radiances[index], 1.0);
            sums[2] += exp(-opacity * result.x) * vec4(1.0, directions[index]);
        }
    } else if (brick.neighbourhood >> 24 != 0) {
        vec3 to_light =
            sample_light(lighting.lights.at[task.island * lighting.light_count + source - 1], task.centre).to_light;
        for (uint index = slice; index < direction_count; index += SLICE_COUNT) {
            // The Henyey-Greenstein phase function, times 4π.
            const float g = GATHER_PHASE_ASYMMETRY;
            float phase = (1.0 - g * g) * pow(1.0 + g * g - 2.0 * g * dot(directions[index], to_light), -1.5);
            sums[0] +=
                phase * march_gather_ray(volume, task, directions[index], false).x * vec4(1.0, directions[index]);
        }
    }
    [[unroll]] for (uint i = 0; i < 3; i++) slice_sums[i][slice][lane] = sums[i] / direction_count;
    slice_occlusions[slice][lane] = occlusion / direction_count;
    barrier();
    if (slice != 0 || !task.is_valid) return;

    [[unroll]] for (uint i = 0; i < 3; i++) {
        sums[i] = slice_sums[i][0][lane] + slice_sums[i][1][lane] + slice_sums[i][2][lane] + slice_sums[i][3][lane];
    }
    if (is_sky) {
        lighting.medium_volume.at[task.index] =
            pack_half8(vec4(unpackSnorm4x8(brick.neighbourhood).xyz, 4.0 * brick.optical_depth), sums[0]);
        lighting.ambient_volume.at[task.index] = pack_half8(sums[1], sums[2]);
        uint64_t colour_sum = task.grid.colour_sums.at[task.index];
        vec3 colour = vec3(uvec3(colour_sum, colour_sum >> 21, colour_sum >> 42) & 0x1fffffu);
        occlusion = slice_occlusions[0][lane] + slice_occlusions[1][lane] + slice_occlusions[2][lane] + slice_occlusions[3][lane];
        lighting.colour_volume.at[task.index] = pack_half4(vec4(colour * (4.0 / (DENSITY_FIXED_POINT_SCALE * CELLS_PER_BRICK)), occlusion));
    } else {
        lighting.light_volumes.at[(source - 1) * lighting.brick_count + task.index].xy = pack_half4(sums[0]);
    }
}

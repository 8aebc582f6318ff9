#version 460
// Light injection: the transmittance from each light to the hair in each brick, through all islands.

#include "lib/prelude.glsl"
#include "lighting/bricks.glsl"
#include "lighting/deep_shadow.glsl"

layout(local_size_x = LIGHTING_GROUP_SIZE) in;

#include "lighting/casters.glsl"

// Keeps the sum well within the range of a half float.
const float MAX_EXTERNAL_OPTICAL_DEPTH = 100.0;

// The optical depth of the other islands toward a light. Call it in uniform control flow; it is 0 unless `is_needed`.
float sum_external_optical_depth(LightingData lighting, BrickTask task, uint light, bool is_needed) {
    vec3 origin = lighting.islands.at[task.island].origin;
    vec4 sphere = get_grid_sphere(task.grid);
    float optical_depth = 0.0;
    for (uint first = 0; first < lighting.island_count; first += CASTER_BATCH_SIZE) {
        uint other = first + gl_LocalInvocationIndex;
        ballot_casters(
            other < lighting.island_count && other != task.island &&
            may_cast_shadow(lighting, other, light, sphere + vec4(origin - lighting.islands.at[other].origin, 0.0)));
        for (uint caster = find_next_caster(0); is_needed && caster < CASTER_BATCH_SIZE;
             caster = find_next_caster(caster + 1)) {
            vec3 position = task.centre + (origin - lighting.islands.at[first + caster].origin);
            optical_depth += sample_deep_shadow_bilinear(lighting, first + caster, light, position).optical_depth;
        }
    }
    return min(optical_depth, MAX_EXTERNAL_OPTICAL_DEPTH);
}

void main() {
    LightingData lighting = push.lighting.at[0];
    BrickTask task = find_brick(lighting, gl_LocalInvocationIndex, LIGHTING_GROUP_SIZE);
    uint light = gl_WorkGroupID.z;
    Brick brick = load_brick(task);
    bool is_near_hair = brick.neighbourhood >> 24 != 0;
    float external_optical_depth =
        lighting.island_count > 1 ? sum_external_optical_depth(lighting, task, light, is_near_hair) : 0.0;
    if (!task.is_valid) return;

    vec2 sum = vec2(0.0, 1e-9);
    for (uint corner = 0; is_near_hair && corner < 4; corner++) {
        // The corners of a tetrahedron, in cells, each weighted by its density.
        vec3 offset = 2.0 * vec3(corner & 1, corner >> 1, (corner ^ corner >> 1) & 1) - 1.0;
        float weight =
            sample_cell_optical_depth(task.grid, 4.0 * vec3(task.coordinates) + 2.0 + offset) + INJECTION_WEIGHT_BIAS;
        DeepShadow shadow =
            sample_deep_shadow_nearest(lighting, task.island, light, task.centre + offset * task.grid.cell_size);
        sum += weight * vec2(shadow.visibility *
                                 compute_forward_transmittance(shadow.optical_depth + external_optical_depth),
                             1.0);
    }
    float direct_transmittance = sum.x / sum.y;
    float collider_transmittance = 1.0 - compute_collider_opacity(lighting.collider_distances.at[task.index]);
    float step_transmittance = exp(-GATHER_EXTINCTION_FRACTION * compute_step_optical_depth(brick));
    uint index = light * lighting.brick_count + task.index;
    lighting.gather_volumes.at[lighting.brick_count + index] = packHalf2x16(
        vec2(direct_transmittance * (1.0 - step_transmittance), step_transmittance * collider_transmittance));
    lighting.light_volumes.at[index] =
        pack_half8(vec4(0.0), vec4(direct_transmittance, external_optical_depth, 0.0, 0.0));
}

// Shadow caster culling: a workgroup builds a bit mask of the islands that may shadow it.
// Include this after the declaration of the workgroup size.

#include "lighting/sources.glsl"

const uint CASTER_BATCH_SIZE = gl_WorkGroupSize.x * gl_WorkGroupSize.y;
shared uint caster_mask[CASTER_BATCH_SIZE / 32];

vec4 get_grid_sphere(DensityGrid grid) {
    vec3 half_size = 0.5 * get_grid_extent(grid);
    return vec4(grid.origin + half_size, length(half_size));
}

// Whether an island's hair may lie between a light and the sphere `receiver`, in that island's hair space.
bool may_cast_shadow(LightingData lighting, uint island, uint light, vec4 receiver) {
    vec4 caster = get_grid_sphere(lighting.grids.at[island]);
    vec3 to_light = sample_light(lighting.lights.at[island * lighting.light_count + light], receiver.xyz).to_light;
    vec3 offset = caster.xyz - receiver.xyz;
    return distance(offset, to_light * max(dot(offset, to_light), 0.0)) < caster.w + receiver.w;
}

// A workgroup ballot, with one invocation per island of a batch. Call it in uniform control flow.
void ballot_casters(bool is_caster) {
    uint lane = gl_LocalInvocationIndex;
    barrier();
    if (lane < CASTER_BATCH_SIZE / 32) caster_mask[lane] = 0;
    barrier();
    if (is_caster) atomicOr(caster_mask[lane / 32], 1u << lane % 32);
    barrier();
}

// The index of the batch's first caster at or after `start`, or CASTER_BATCH_SIZE if there is none.
uint find_next_caster(uint start) {
    for (; start < CASTER_BATCH_SIZE; start = (start | 31) + 1) {
        uint remaining_bits = caster_mask[start / 32] >> start % 32;
        if (remaining_bits != 0) return start + findLSB(remaining_bits);
    }
    return CASTER_BATCH_SIZE;
}

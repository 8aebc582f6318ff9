#version 460
// Clears each island's range of the brick pool. Unlike a transfer command, it can overlap density_fit.comp.

#include "lib/prelude.glsl"
#include "lib/jobs.glsl"
#include "lighting/density.h"

layout(local_size_x = DENSITY_GROUP_SIZE) in;
PUSH(DensityPush);

const uint UVEC4S_PER_BRICK = CELLS_PER_BRICK / 8;

void main() {
    Job job = find_job(push.jobs);
    if (job.groups == 0) return;
    // Every brick_count is a multiple of the workgroup size.
    uint first_brick = push.allocations.at[job.index].first_brick + job.group * DENSITY_GROUP_SIZE;
    uint lane = gl_LocalInvocationIndex;
    Uvec4Mut(push.brick_sums).at[first_brick + lane] = uvec4(0);
    push.colour_sums.at[first_brick + lane] = 0;
    [[unroll]] for (uint i = 0; i < UVEC4S_PER_BRICK; i++) {
        Uvec4Mut(push.cells).at[first_brick * UVEC4S_PER_BRICK + i * DENSITY_GROUP_SIZE + lane] = uvec4(0);
    }
}

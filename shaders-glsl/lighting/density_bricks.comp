#version 460
// Filters each brick's 3 x 3 x 3 neighbourhood: the maximum density for empty-space skipping, and the mean tangent.

#include "lib/prelude.glsl"
#include "lib/jobs.glsl"
#include "lighting/density.glsl"
#include "tuning/density.h"

layout(local_size_x = DENSITY_GROUP_SIZE) in;
PUSH(DensityPush);

void main() {
    Job job = find_job(push.jobs);
    DensityGrid grid = push.grids.at[job.index];
    uint index = job.group * DENSITY_GROUP_SIZE + gl_LocalInvocationIndex;
    uvec3 brick = uvec3(index % grid.size.x, index / grid.size.x % grid.size.y, index / (grid.size.x * grid.size.y));
    if (job.groups == 0 || brick.z >= grid.size.z) return;

    vec4 weighted_sums = vec4(0.0);
    float brick_sum = 0.0, max_sum = 0.0;
    [[unroll]] for (int i = 0; i < 27; i++) {
        ivec3 offset = ivec3(i % 3, i / 3 % 3, i / 9) - 1;
        uvec3 neighbour = min(uvec3(max(ivec3(brick) + offset, 0)), grid.size - 1);
        uvec4 words = Uvec4Ref(push.brick_sums).at[get_brick_index(grid, neighbour)];
        vec4 sums = vec4(unpack_signed_pair(words.xy), unpack_signed_pair(words.zw));
        weighted_sums += sums * exp2(-BRICK_TANGENT_FALLOFF * dot(vec3(offset), vec3(offset)));
        max_sum = max(max_sum, sums.w);
        if (i == 13) brick_sum = sums.w;
    }
    const float OPTICAL_DEPTH_PER_SUM = 1.0 / (DENSITY_FIXED_POINT_SCALE * float(CELLS_PER_BRICK));
    vec4 neighbourhood =
        vec4(weighted_sums.xyz / max(weighted_sums.w, 1e-9), sqrt(max_sum * OPTICAL_DEPTH_PER_SUM));
    push.bricks.at[grid.first_brick + index] = Brick(brick_sum * OPTICAL_DEPTH_PER_SUM, packSnorm4x8(neighbourhood));
}

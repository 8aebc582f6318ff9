// Shared by the lighting shaders that run one invocation per brick.

#include "lib/jobs.glsl"
#include "lighting/density.glsl"
#include "lighting/half_table.glsl"
#include "lighting/lighting.h"
#include "tuning/scattering.h"

PUSH(LightingPush);

struct BrickTask {
    uint island;
    DensityGrid grid;
    bool is_valid; // false for invocations beyond the grid
    uvec3 coordinates;
    uint index;  // in the pool
    vec3 centre; // hair space
};

// `lane` is less than `bricks_per_group`.
BrickTask find_brick(LightingData lighting, uint lane, uint bricks_per_group) {
    Job job = find_job(push.jobs);
    DensityGrid grid = lighting.grids.at[job.index];
    uint index = job.group * bricks_per_group + lane;
    uvec3 brick = uvec3(index % grid.size.x, index / grid.size.x % grid.size.y, index / (grid.size.x * grid.size.y));
    vec3 centre = grid.origin + (vec3(brick) + 0.5) * 4.0 * grid.cell_size;
    return BrickTask(job.index, grid, job.groups != 0 && brick.z < grid.size.z, brick, grid.first_brick + index,
                     centre);
}

// Debian 12's glslang generates invalid SPIR-V for `?:` between a struct in a buffer and one that is not.
Brick load_brick(BrickTask task) {
    Brick brick = Brick(0.0, 0);
    if (task.is_valid) brick = task.grid.bricks.at[task.index];
    return brick;
}

// Over one step of a gather ray. The mean sine of isotropic fibres is π / 4.
float compute_step_optical_depth(Brick brick) { return brick.optical_depth * 4.0 * GATHER_STEP_LENGTH * 0.25 * PI; }

// The fraction of gather rays that end in a brick that is `distance` bricks from a collider.
float compute_collider_opacity(float distance) {
    return saturate(COLLIDER_OPACITY_OFFSET - COLLIDER_OPACITY_SLOPE * distance);
}

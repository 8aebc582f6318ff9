// Lookups in a density grid. A `grid_position` is in cells from the grid's origin.

#include "lib/math.glsl"
#include "lighting/density.h"

const float INFINITE_DISTANCE = 1e30;

uint get_brick_index(DensityGrid grid, uvec3 brick) {
    return grid.first_brick + brick.x + grid.size.x * (brick.y + grid.size.y * brick.z);
}

// A cell's index is the sum of one offset per axis. Four cells with equal x / 2, y and z / 2 form a 64-bit word.
uvec3 get_cell_offsets(DensityGrid grid, uvec3 cell) {
    uvec3 in_brick = (cell & 1u) * uvec3(1, 4, 2) + (cell & 2u) * uvec3(8, 4, 16);
    return in_brick + (cell >> 2) * uvec3(1, grid.size.x, grid.size.x * grid.size.y) * CELLS_PER_BRICK;
}

float load_cell(DensityGrid grid, uint index) {
    index += grid.first_brick * CELLS_PER_BRICK;
    return float(bitfieldExtract(grid.cells.at[index >> 1], int(index & 1u) * 16, 16));
}

// Trilinear optical depth per cell, perpendicular to the fibres.
float sample_cell_optical_depth(DensityGrid grid, vec3 grid_position) {
    grid_position = clamp(grid_position - 0.5, vec3(0.0), vec3(4 * grid.size) - 1.001);
    uvec3 lower = get_cell_offsets(grid, uvec3(grid_position));
    uvec3 upper = get_cell_offsets(grid, uvec3(grid_position) + 1);
    vec3 t = fract(grid_position);
    uvec4 rows = uvec4(lower.y, upper.y, lower.y, upper.y) + uvec4(lower.zz, upper.zz);
    vec4 along_x;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        along_x[i] = mix(load_cell(grid, rows[i] + lower.x), load_cell(grid, rows[i] + upper.x), t.x);
    }
    vec2 along_z = mix(along_x.xy, along_x.zw, t.z);
    return mix(along_z.x, along_z.y, t.y) / DENSITY_FIXED_POINT_SCALE;
}

Brick load_nearest_brick(DensityGrid grid, vec3 grid_position) {
    return grid.bricks.at[get_brick_index(grid, min(uvec3(max(grid_position, 0.0)) >> 2, grid.size - 1))];
}

// The mean sine of the angle between a ray and the fibres.
float compute_mean_sine(vec3 mean_tangent, vec3 ray) {
    float isotropy = saturate(1.0 - dot(mean_tangent, mean_tangent));
    return sqrt(saturate(1.0 - square(dot(mean_tangent, ray)) - isotropy * (1.0 - PI * PI / 16.0)));
}

// The optical depths of the next four cells along a ray, batched so that their loads overlap. Where the square root of
// the neighbourhood's optical depth is at most `sparse_threshold`, the brick's mean replaces them.
vec4 sample_optical_depth4(DensityGrid grid, vec3 grid_position, vec3 ray, float sparse_threshold) {
    Brick brick = load_nearest_brick(grid, grid_position + 2.0 * ray);
    vec4 neighbourhood = unpackSnorm4x8(brick.neighbourhood);
    vec4 optical_depths = vec4(brick.optical_depth);
    if (neighbourhood.w > sparse_threshold) {
        [[unroll]] for (uint i = 0; i < 4; i++) {
            optical_depths[i] = sample_cell_optical_depth(grid, grid_position + (i + 0.5) * ray);
        }
    }
    return optical_depths * compute_mean_sine(neighbourhood.xyz, ray);
}

// Slab test: the distances at which a ray enters and leaves a box, in metres.
vec2 clip_to_box(vec3 box_min, vec3 size, vec3 origin, vec3 ray) {
    vec3 inverse = 1.0 / mix(ray, vec3(1e-12), lessThan(abs(ray), vec3(1e-12)));
    vec3 to_min = (box_min - origin) * inverse, to_max = to_min + size * inverse;
    return vec2(max3(min(to_min, to_max)), min3(max(to_min, to_max)));
}

vec3 get_grid_extent(DensityGrid grid) { return vec3(4 * grid.size) * grid.cell_size; }

vec2 clip_to_grid(DensityGrid grid, vec3 origin, vec3 ray) {
    return clip_to_box(grid.origin, get_grid_extent(grid), origin, ray);
}

// The fraction of the optical depth between two deep opacity samples that lies within `distance` of the first. A span
// much longer than `extent` is treated as a gap between two clumps, with half of the hair at each end.
float compute_span_fraction(float distance, float span_length, float extent) {
    extent = min(0.5 * span_length, extent) + 1e-9;
    return 0.5 * (saturate(distance / extent) + saturate((distance - span_length) / extent + 1.0));
}

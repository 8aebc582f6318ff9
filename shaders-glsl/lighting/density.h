// The density grid of each island: voxels (cells) of optical depth, grouped into bricks of 4 x 4 x 4.

#include "lib/jobs.h"
#include "lighting/part.h"
#include "style/lod_error.h"

const uint DENSITY_GROUP_SIZE = 128;
const uint CELLS_PER_BRICK = 64;
// A cell is 16-bit fixed point: this value per unit of optical depth across it, perpendicular to the fibres.
const float DENSITY_FIXED_POINT_SCALE = 128.0;

struct Brick {
    float optical_depth; // across one cell, averaged over the brick
    // snorm8 x 4, over the 3 x 3 x 3 bricks around it. xyz: the mean tangent, shorter where fibres are not aligned.
    // w: the square root of the maximum optical_depth.
    uint neighbourhood;
};
BUFFER(Brick, Brick, 8);

struct DensityGrid {
    vec3 origin; // hair space, the minimum corner
    float cell_size; // m
    uvec3 size; // bricks
    uint first_brick;
    UintRef cells;
    BrickRef bricks;
    Uint64Ref colour_sums; // per brick, 3 x 21 bits: fibre transmittance times optical depth
    uvec2 padding;
};
BUFFER(DensityGrid, DensityGrid, 16);

// One island's range of the part table and of the brick pool.
struct GridAllocation {
    uint first_part;
    uint part_count;
    uint first_brick;
    uint brick_count;
    float max_strand_width; // cells, of a widened strand of the splatted subset
    uint direction_count;   // gather rays per brick
};
BUFFER(GridAllocation, GridAllocation, 4);

struct DensityPush {
    JobTable jobs;
    PartDataRef parts;
    GridAllocationRef allocations;
    DensityGridMut grids;
    Uint64Mut cells;
    Uint64Mut brick_sums; // two 64-bit words per brick: the tangent weighted by optical depth, and optical depth
    Uint64Mut colour_sums;
    BrickMut bricks;
};

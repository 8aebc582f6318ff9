// Constants and buffers shared by the passes that draw one view.

#include "lib/jobs.h"
#include "lighting/density.h"
#include "lighting/opacity_map.h"
#include "lighting/part.h"
#include "tuning/culling.h"
#include "tuning/lod.h"
#include "tuning/transparency.h"

// Neighbouring strands that are culled together, and the rungs that a workgroup evaluates at a time.
const uint CLUSTER_SIZE = 32;
const uint SCREEN_GROUP_SIZE = 8;
// Workgroups along x of the indirect dispatch over the task list.
const uint TASKS_PER_ROW = 1024;
// The batches of one cluster that are listed as tasks: enough for all of 32 strands of 35 rungs.
const uint TASKS_PER_CLUSTER = 40;

// Maximum number of strands selected from each run of 2^period_bits consecutive strands.
const uint MAX_STRANDS_PER_PERIOD = 16;
// Pixels along the edge of an opaque view's Hi-Z tile, and tiles along the edge of the square that a workgroup fills.
const int OPAQUE_HIZ_TILE_SIZE = 4;
const uint HIZ_GROUP_TILES = 14;

// `DebugView`. Zero is none.
const uint DEBUG_GUIDES = 1;
const uint DEBUG_GUIDE_REGIONS = 2;
const uint DEBUG_DENSITY = 3;
const uint DEBUG_TANGENTS = 4;
const uint DEBUG_DETAIL = 5;
const uint DEBUG_OVERDRAW = 6;

// A deep opacity map from the eye over an island's screen rectangle, about as fine as its density grid. Each tile
// holds the samples of one ray, through all islands up to and including its own.
struct OpacityMap {
    vec2 corner;     // pixels
    float tiles_per_pixel;
    uint first_tile;
    uvec2 size; // tiles
    // A near island has a second set of tiles, without its own hair, if the view has other islands; otherwise this is 0.
    uint first_others_tile;
    float clump_thickness; // m; see `compute_span_fraction`
};

// The deep opacity map of a near island's own strands, from the eye.
struct ViewStrandMap {
    StrandOpacityMap map;
    vec2 corner; // pixels
    float texels_per_pixel;
    float weight; // from 0, where order comes from the density grid alone, to 1
};

// An island in the frustum. The list is sorted from near to far.
struct VisibleIsland {
    vec4 rectangle; // pixels: min x, min y, max x, max y
    vec3 origin;    // of its hair space, from the eye
    uint island;
    OpacityMap map;
    ViewStrandMap strand_map;
    uvec2 padding;
};
BUFFER(VisibleIsland, VisibleIsland, 16);

// A part in the frustum.
struct Draw {
    vec3 origin; // of its hair space, from the eye
    float pixels_per_metre;
    vec3 previous_origin; // from the previous eye
    float keep_fraction;           // of unoccluded strands; above 1, occluded ones are selected too
    OpacityMap map;
    ViewStrandMap strand_map;
    float island_size; // m
    uvec3 padding;
    uint part;
    uint subset; // strands_per_period << 8 | period_bits; see StrandSubset in src/render/draw_list.rs
};
BUFFER(Draw, Draw, 16);

// The culling result of one strand. See render/cluster.glsl.
struct StrandVisibility {
    uint sections; // a bit for each visible section
    uint root_offset_xy;        // two half floats of the root offset in its guide binding
    uint root_offset_z_and_rung_end; // the third half float; then the inclusive prefix sum of the cluster's rungs
};
BUFFER(StrandVisibility, StrandVisibility, 4);

struct Cluster {
    uint draw;
    uint part;
    uint first_selected; // see `get_selected_strand`
    uint segments;
    float width_scale;
    uint first_rung; // index among the view's rungs
    uint rung_count;
    uint padding;
};
BUFFER(Cluster, Cluster, 16);

// Indirect dispatch sizes, and the counters that they are derived from.
struct IndirectArgs {
    uint groups[3];         // for the task list
    uint inline_groups[3]; // the same if the view's colours overflow their buffer, otherwise zero
    uint precomputed_groups[3]; // the same if they fit, otherwise zero
    uint task_count;
    uint rung_count;
};
BUFFER(IndirectArgs, IndirectArgs, 4);

struct ViewData {
    mat4 clip_from_eye; // with jitter and depth bias
    mat4 eye_from_clip;
    mat4 previous_clip_from_eye; // with this frame's jitter, so that it cancels
    vec3 forward;
    uint is_orthographic;
    PartDataRef parts;
    uint64_t lighting;
    VisibleIslandRef visible_islands;
    DensityGridRef grids;
    DrawRef draws;
    ClusterMut clusters;
    StrandVisibilityMut strands; // CLUSTER_SIZE for each cluster
    UintMut tasks;         // cluster * TASKS_PER_CLUSTER + first batch
    UintMut colours;       // for each rung of the view
    UintMut exponents;     // for each tile, the float exponent of its brightest rung; see render/oit_buffer.glsl
    uint visible_island_count;
    uint is_full_detail;
    uint exponent_columns;
    uint colour_capacity;
    uint exponent_count;
    uint finds_fronts; // for render/strand_opacity.comp
    uvec2 phase; // the ranks that this occlusion phase draws, out of MAX_STRANDS_PER_PERIOD
};
BUFFER(ViewData, ViewData, 16);

struct ViewPush {
    JobTable jobs;
    ViewDataRef view;
    IndirectArgsMut indirect_args;
    Uint64Mut pixels;      // planes of one word a pixel; see render/oit_buffer.glsl
    Uvec4Mut opacity_maps; // each tile's deep opacity samples, as view z in metres
    UintMut hiz;           // Hi-Z buffer: float bits of each tile's maximum visible view z
    uvec2 size;
    vec4 view_z_numerator;   // view z (metres along the view axis) is the ratio of these two planes,
    vec4 view_z_denominator;   // each dotted with (pixel x, pixel y, depth, 1)
    uint words_per_plane;
    float hiz_tile_size;        // pixels
    float focal_pixels;    // pixels per metre where clip w is 1
    float depth_sign;      // 1 for reversed depth, otherwise -1
    uvec2 hiz_size;
    float opaque_fraction; // 0 where no strand is wide enough to occlude another; the nearest plane may then be absent
    float weight_scale; // below 1 where hair is so dense that the OIT weights could overflow
};

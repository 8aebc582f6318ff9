// The job tables and constants of one frame of simulation.

#include "lib/groom.h"
#include "lib/jobs.h"
#include "sim/shape.h"

// Threads per workgroup. Small, so that a few thousand guides still occupy the whole GPU.
const uint SIM_GROUP_SIZE = 64;

const uint SOLVER_NONE = 0;
const uint SOLVER_VERLET = 1;
const uint SOLVER_ROD = 2;

// Flags for the one-off tasks that a part or an instance requests.
const uint TASK_SOLVE_REST_STATE = 1;    // compute the sag-free rest state
const uint TASK_RESET = 2;               // set the guides to their rest shape
const uint TASK_TELEPORT = 4;            // move the guides rigidly with their roots
const uint TASK_WAKE = 8;                // initialise the guides that a coarser LOD skipped
const uint TASK_ASSIGN_LOD_PARENTS = 16; // choose the guide that each guide copies at coarser LODs

// LOD level n simulates one guide in 4^n.
const uint MAX_SIM_LOD_LEVEL = 3;
// Number of steps in the ring buffer of positions.
const uint HISTORY_LENGTH = 3;
// Cells per axis of the contact grid, which wraps around.
const uint CONTACT_GRID_SIZE = 32;
const uint CONTACT_GRID_CELL_COUNT = CONTACT_GRID_SIZE * CONTACT_GRID_SIZE * CONTACT_GRID_SIZE;
// Threads that splat one node: one for each of two words, in each of two cells along x.
const uint SPLAT_THREADS_PER_NODE = 4;
// 16-byte words of scratch memory per rod node. A step also uses one word of PartJob.motion.
const uint SCRATCH_PLANE_COUNT = 2;
// Period of the wind patterns, in radians. Phases wrap at it, so that they keep their precision as floats.
const float WIND_PERIOD = 628.31854;

struct StepData {
    vec3 inertial_offset; // m: second difference of hair space's origin over this step
    float start;          // time at the start of the step: 0 is the previous frame, 1 this frame
    vec3 previous_inertial_offset;
    float end;
    vec3 frame_velocity; // m/s: of hair space relative to still air
    float seconds;       // from this frame to the end of the step
};
BUFFER(StepData, StepData, 16);

struct WindData {
    vec3 direction;
    float speed;
    vec3 source;           // of a point wind
    float inverse_reach;   // 1/m; zero for a directional wind
    vec3 eddy_phase;       // radians by which the eddies have advected
    float eddy_phase_rate; // radians/s
    float wavenumber;      // radians/m
    float time;            // s
    float gusts;
    float sway;
    float turbulence;
    float cos_spread;
    uvec2 padding;
};
BUFFER(WindData, WindData, 16);

// A joint's matrix, in the layout of glam's Affine3A.
struct JointData {
    vec4 columns[4];
};
BUFFER(JointData, JointData, 16);

// The job of one instance.
struct InstanceJob {
    Similarity grid_before; // the contact grid moves with the part that has the most hair
    Similarity grid_now;
    vec3 grid_pivot;
    float grid_cell_size; // in bind space
    mat3 transform;
    uint joint_count;
    uint morph_count;
    uint host_stride; // in floats
    SurfaceDataRef surface;
    JointDataRef joints;
    FloatRef morph_weights;
    FloatRef host_vertices;
    Vec3Mut vertices;
    Vec3Mut normals;
    ColliderDataRef shapes;
    PosedShapeRef shapes_before;
    PosedShapeMut shapes_now;
    StepDataRef steps;
    WindDataRef winds;
    Uint64Mut grid_sums; // two buffers of two words per cell; null without a contact grid
    Uvec4Mut grid;
    UintMut reset_count;
    vec3 gravity;
    float step_seconds;
    vec3 style_gravity;
    uint vertex_count;
    uint shape_count;
    uint previous_shape_count; // shapes in shapes_before that are valid
    uint wind_count;
    uint step_count;
    uint grid_parity;
    uint grid_step_count; // steps that use the contact grid
    uint tasks;
    float step_blend;     // position of this frame between the last two steps, from 0 to 1
    uint first_grid_step; // first step that samples the grid: 1 if it is stale when the frame starts
    uvec3 padding;
};
BUFFER(InstanceJob, InstanceJob, 16);

// The job of one part. Node arrays are node-major (node * guide_count + guide), so that loads coalesce.
struct PartJob {
    Similarity anchor_before; // the part's rigid motion
    Similarity anchor_now;
    vec3 pivot;
    uint instance_index;
    Uvec4Mut rest;          // see RestNode
    Uvec2Mut hinges;        // see Hinge
    Vec3Mut positions;      // HISTORY_LENGTH slots
    Vec4Mut root_rotations; // HISTORY_LENGTH slots of one per guide
    Vec4Mut rotations;      // each segment's rotation from rest, stored at its far node
    UintMut proximity;      // see sim/shape.glsl
    UintMut lod_parents;    // a signed byte per guide and coarser LOD level
    Uvec4Mut scratch;
    SimilarityRef roots_before; // null if the roots move rigidly
    SimilarityMut roots_now;
    Uvec4Mut motion;
    uvec2 padding;
    uint guide_count;
    uint segment_count;
    uint solver;
    uint tasks;
    uint newest_slot; // the slot of positions that is current before the frame's first step
    uint lod_level;
    uint previous_lod_level; // the LOD level before TASK_WAKE
    float lod_fade;          // blend weight of the next coarser LOD level in the published shape
    float stiffness;         // EI over mass per length, m⁴/s²
    float twist_ratio;       // GJ over EI
    vec2 stiffness_ramp;     // at the root and the tip: a rod's stiffness factor, or Verlet's pull in 1/s²
    float drag;
    float volume;
    float friction;
    float inertia_scale; // fraction of hair space's motion that acts on the hair
    uint holds_style;
    uint splat_stride;
    float node_volume_fraction; // of a grid cell that one splatted node occupies
    uint has_pins;
};
BUFFER(PartJob, PartJob, 16);
BUFFER(GroomData, GroomData, 8);

struct SimPush {
    JobTable jobs; // over the instances or over the parts
    InstanceJobRef instances;
    PartJobRef parts;
    GroomDataRef grooms; // one per part
    uint step;
    uint task; // zero, or the TASK_ flag that this dispatch executes
};

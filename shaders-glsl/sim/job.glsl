// Loads a workgroup's job, and accesses the state of a part's guides.

#include "lib/jobs.glsl"
#include "sim/job.h"
#include "sim/rotation.glsl"

PUSH(SimPush);

Job job;
PartJob part;
InstanceJob instance;

// Declares `item`, this thread's index within its job, and runs the next statement if item < count.
#define WITH_ITEM(item, count) \
    uint item = job.group * gl_WorkGroupSize.x + gl_LocalInvocationID.x; \
    if (job.groups > 0 && item < (count))

// Guides with segments shorter than this, in metres, move rigidly.
const float MIN_SEGMENT_LENGTH = 1e-6;
// Speed limit of a node in hair space, in m/s.
const float MAX_NODE_SPEED = 40.0;

void load_instance_job() {
    job = find_job(push.jobs);
    instance = push.instances.at[job.index];
}

void load_part_job() {
    job = find_job(push.jobs);
    part = push.parts.at[job.index];
    instance = push.instances.at[part.instance_index];
}

// Loads a part's job. Returns whether its instance takes step push.step.
bool load_step_job() {
    load_part_job();
    return push.step < instance.step_count;
}

uint count_lod_guides(uint level) { return div_ceil(part.guide_count, 1u << 2 * level); }

// The guide that is simulated instead of `guide` at LOD `level`.
uint get_lod_parent(uint guide, uint level) {
    if (level == 0) return guide;
    int offset = bitfieldExtract(int(part.lod_parents.at[guide]), 8 * int(level - 1), 8);
    return uint(int(guide >> 2 * level) + offset) << 2 * level;
}

uint get_node_index(uint guide, uint node) { return node * part.guide_count + guide; }

// The ring buffer slot from `age` steps before this dispatch's step. The step overwrites the oldest slot.
uint get_slot(uint age) { return (part.newest_slot + push.step + HISTORY_LENGTH - age) % HISTORY_LENGTH; }

// As get_slot, with `age` counted from the frame's last step.
uint get_final_slot(uint age) {
    return (part.newest_slot + instance.step_count + HISTORY_LENGTH - age) % HISTORY_LENGTH;
}

const uint NEXT_STEP = HISTORY_LENGTH - 1;

#define POSITION(slot, guide, node) part.positions.at[get_node_index(guide, (slot) * (part.segment_count + 1) + (node))]
#define ROOT_ROTATION(slot, guide) part.root_rotations.at[get_node_index(guide, slot)]

// The rest state of a node.
struct RestNode {
    vec3 position;  // in bind space
    float standoff; // m: distance kept from the body, for the hair beneath
    float support;  // m/s²: normal force per unit mass from the body
    float density;  // volume fraction of hair around the node
    uint pin;       // zero, a shape index plus one, or PIN_TO_ROOT
};

const float STANDOFF_STEP = 0.000125;
const float SUPPORT_STEP = 0.5;

// Rounds so that a node at rest feels no pressure and loses none of its standoff.
uvec4 pack_rest(RestNode node) {
    vec3 steps = vec3(ceil(node.standoff / STANDOFF_STEP), floor(node.support / SUPPORT_STEP),
                      ceil(16.0 * log2(max(node.density, 1e-9)) + 224.0));
    uvec3 bytes = uvec3(clamp(steps, 0.0, 255.0));
    return uvec4(floatBitsToUint(node.position), bytes.x | bytes.y << 8 | bytes.z << 16 | node.pin << 24);
}

RestNode unpack_rest(uvec4 bits) {
    vec3 steps = vec3(uvec3(bits.w, bits.w >> 8, bits.w >> 16) & 0xffu);
    return RestNode(uintBitsToFloat(bits.xyz), steps.x * STANDOFF_STEP, steps.y * SUPPORT_STEP,
                    exp2(steps.z / 16.0 - 14.0), bits.w >> 24);
}

// Verlet does not use `support`, and stores in it the number of nodes to the next pin, or zero.
uint get_nodes_to_pin(RestNode node) { return uint(node.support / SUPPORT_STEP); }

RestNode load_rest_node(uint guide, uint node) { return unpack_rest(part.rest.at[get_node_index(guide, node)]); }

vec3 load_rest_position(uint guide, uint node) {
    return uintBitsToFloat(part.rest.at[get_node_index(guide, node)].xyz);
}

// A guide's root transform at frame_t: 0 is the previous frame, 1 this frame. Its pivot is the guide's first node.
Similarity interpolate_root(uint guide, float frame_t) {
    if (!IS_NULL(part.roots_now)) {
        return mix_similarities(part.roots_before.at[guide], part.roots_now.at[guide], frame_t);
    }
    Similarity anchor = mix_similarities(part.anchor_before, part.anchor_now, frame_t);
    anchor.position = apply_similarity(anchor, load_rest_position(guide, 0) - part.pivot);
    return anchor;
}

// Sets a guide to its rest shape, with zero velocity.
void reset_guide(uint guide, Similarity root) {
    vec3 rest_root = load_rest_position(guide, 0);
    for (uint slot = 0; slot < HISTORY_LENGTH; slot++) ROOT_ROTATION(slot, guide) = root.rotation;
    for (uint node = 0; node <= part.segment_count; node++) {
        vec3 position = apply_similarity(root, load_rest_position(guide, node) - rest_root);
        for (uint slot = 0; slot < HISTORY_LENGTH; slot++) POSITION(slot, guide, node) = position;
        if (part.solver == SOLVER_ROD) part.rotations.at[get_node_index(guide, node)] = root.rotation;
    }
}

// Tests the exponent bits, because a compiler may assume that no float is NaN.
bool is_finite(vec3 v) { return (floatBitsToUint(dot(v, v)) & 0x7f800000) != 0x7f800000; }

// Resets a guide, and increments reset_count, if `tip` is not finite.
void reset_if_not_finite(uint guide, Similarity root, vec3 tip) {
    if (is_finite(tip)) return;
    reset_guide(guide, root);
    atomicAdd(instance.reset_count.at[0], 1);
}

vec3 clamp_length(vec3 v, float max_length) { return v * min(1.0, max_length * inversesqrt(max(dot(v, v), 1e-30))); }

// A node's displacement in this step at constant velocity.
vec3 predict_displacement(vec3 now, vec3 before) {
    return clamp_length(now - before, MAX_NODE_SPEED * instance.step_seconds);
}

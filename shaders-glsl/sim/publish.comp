#version 460
// Writes each guide's nodes for rendering. A guide that is not simulated copies the rotations of its LOD parent.

#include "lib/prelude.glsl"
#include "sim/node.glsl"
#include "sim/interpolate_steps.glsl"

layout(local_size_x = SIM_GROUP_SIZE) in;

// Whether any part is between two LOD levels or two steps. Without that code, fewer registers raise occupancy.
layout(constant_id = 0) const bool NEEDS_BLENDING = true;

// Rendering reads nodes guide-major, so batches are transposed in shared memory for coalesced stores. The padding
// column avoids bank conflicts.
const uint BATCH_SIZE = 8;
shared uvec4 staging[SIM_GROUP_SIZE][BATCH_SIZE + 1];

// The whole workgroup must call this, for each node in order.
void publish_node(uint node, uvec4 bits) {
    uint lane = gl_LocalInvocationIndex, column = lane % BATCH_SIZE;
    staging[lane][node % BATCH_SIZE] = bits;
    if (node % BATCH_SIZE != BATCH_SIZE - 1 && node != part.segment_count) return;
    barrier();
    [[unroll]] for (uint i = 0; i < BATCH_SIZE; i++) {
        uint row = (i * SIM_GROUP_SIZE + lane) / BATCH_SIZE, guide = job.group * SIM_GROUP_SIZE + row;
        if (column <= node % BATCH_SIZE && guide < part.guide_count) {
            part.motion.at[guide * (part.segment_count + 1) + node / BATCH_SIZE * BATCH_SIZE + column] =
                staging[row][column];
        }
    }
    barrier();
}

// Loaded one node ahead, to hide memory latency.
struct PrefetchedNode {
    vec3 rest;
    NodeSample parent;
    uint proximity;
};

PrefetchedNode load_node(uint guide, GuideCursor cursor, uint node) {
    PrefetchedNode prefetched;
    prefetched.rest = load_rest_position(guide, node);
    prefetched.proximity = 0;
    if (part.solver == SOLVER_NONE) return prefetched;
    prefetched.parent = load_node_sample(cursor, node);
    prefetched.proximity = part.proximity.at[get_node_index(cursor.guide, node)];
    return prefetched;
}

void publish_guide(uint guide) {
    bool is_simulated = part.solver != SOLVER_NONE, is_fading = NEEDS_BLENDING && part.lod_fade > 0.0;
    float blend = NEEDS_BLENDING ? instance.step_blend : 1.0;
    uvec2 slots = uvec2(get_final_slot(0), get_final_slot(NEEDS_BLENDING ? 1 : 0));
    GuideCursor fine, coarse;
    if (is_simulated) fine = start_cursor(get_lod_parent(guide, part.lod_level), slots);
    if (is_fading) coarse = start_cursor(get_lod_parent(guide, part.lod_level + 1), slots);

    vec3 rest = load_rest_position(guide, 0), displacement = vec3(0.0);
    vec4 root_rotation = QUAT_IDENTITY;
    if (!IS_NULL(part.roots_now)) {
        Similarity root = part.roots_now.at[guide];
        root_rotation = quat_multiply(quat_conjugate(part.anchor_now.rotation), root.rotation);
        displacement = apply_inverse_similarity(part.anchor_now, root.position) + part.pivot - rest;
    }
    uint proximity = 0;
    vec4 rotation = root_rotation;
    PrefetchedNode lookahead = load_node(guide, fine, 1);
    [[dont_unroll]] for (uint node = 1; node <= part.segment_count; node++) {
        PrefetchedNode next = lookahead;
        lookahead = load_node(guide, fine, min(node + 1, part.segment_count));
        vec4 local_rotation = is_simulated ? advance_cursor(fine, next.parent, blend) : QUAT_IDENTITY;
        if (is_fading) {
            local_rotation = quat_nlerp(local_rotation, advance_cursor(coarse, load_node_sample(coarse, node), blend),
                                        part.lod_fade);
        }
        vec4 next_rotation = quat_multiply(root_rotation, local_rotation);
        publish_node(node - 1, pack_node(displacement, node == 1 ? rotation : quat_nlerp(rotation, next_rotation, 0.5),
                                         proximity));

        displacement += rotate(next_rotation, next.rest - rest) - (next.rest - rest);
        proximity = instance.shape_count > 0 ? next.proximity : 0;
        // Shapes may have been removed since the last step.
        if (max(proximity & 0xff, proximity >> 8 & 0xff) > instance.shape_count) proximity = 0;
        // An LOD parent's clearance is not valid for a guide that only copies its rotations.
        if (part.lod_level > 0 || is_fading) proximity &= PROXIMITY_SHAPE_MASK;
        rest = next.rest;
        rotation = next_rotation;
    }
    publish_node(part.segment_count, pack_node(displacement, rotation, proximity));
}

void main() {
    load_part_job();
    if (job.groups > 0) publish_guide(min(job.group * SIM_GROUP_SIZE + gl_LocalInvocationIndex, part.guide_count - 1));
}

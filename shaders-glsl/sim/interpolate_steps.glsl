// Interpolates a guide's shape between two steps in its root's frame, so that it can be attached to the current root.

#include "sim/job.glsl"

// Iterates over a simulated guide from root to tip.
struct GuideCursor {
    uint guide;
    uvec2 slots; // of the newer and the older step
    vec4 to_root[2];
    vec3 position[2];
    vec3 rest;
    vec4 rotation; // of the last segment, from rest
};

GuideCursor start_cursor(uint guide, uvec2 slots) {
    GuideCursor cursor;
    cursor.guide = guide;
    cursor.slots = slots;
    cursor.rest = load_rest_position(guide, 0);
    cursor.rotation = QUAT_IDENTITY;
    [[unroll]] for (int i = 0; i < 2; i++) {
        cursor.to_root[i] = quat_conjugate(ROOT_ROTATION(slots[i], guide));
        cursor.position[i] = POSITION(slots[i], guide, 0);
    }
    return cursor;
}

// The data of one node that a cursor reads.
struct NodeSample {
    vec3 position[2];
    vec3 rest;
    vec4 rotation;
};

NodeSample load_node_sample(GuideCursor cursor, uint node) {
    uint index = get_node_index(cursor.guide, node);
    vec4 rotation = part.solver == SOLVER_ROD ? part.rotations.at[index] : QUAT_IDENTITY;
    return NodeSample(
        vec3[2](POSITION(cursor.slots.x, cursor.guide, node), POSITION(cursor.slots.y, cursor.guide, node)),
        load_rest_position(cursor.guide, node), rotation);
}

// Returns the rotation of the segment that ends at node_sample. Verlet has no material frames, so it uses parallel
// transport.
vec4 advance_cursor(inout GuideCursor cursor, NodeSample node_sample, float blend) {
    vec3 edge = rotate(cursor.to_root[0], node_sample.position[0] - cursor.position[0]);
    if (blend != 1.0) edge = mix(rotate(cursor.to_root[1], node_sample.position[1] - cursor.position[1]), edge, blend);
    if (part.solver == SOLVER_ROD) cursor.rotation = quat_multiply(cursor.to_root[0], node_sample.rotation);
    cursor.rotation = quat_align(cursor.rotation, node_sample.rest - cursor.rest, edge * sign(part.anchor_now.scale));
    cursor.position = node_sample.position;
    cursor.rest = node_sample.rest;
    return cursor.rotation;
}

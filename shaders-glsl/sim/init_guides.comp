#version 460
// Initialises guides without simulating: to their rest shape (reset), to their current shape (teleport), or to their
// LOD parent's shape (wake-up).

#include "lib/prelude.glsl"
#include "sim/interpolate_steps.glsl"

layout(local_size_x = SIM_GROUP_SIZE) in;

// Gives `guide` the segment rotations of `source`, which may be itself, on its own root of the previous frame.
void copy_shape(uint guide, uint source) {
    GuideCursor cursor = start_cursor(source, uvec2(get_slot(0)));
    Similarity root = interpolate_root(guide, 0.0);
    for (uint slot = 0; slot < HISTORY_LENGTH; slot++) ROOT_ROTATION(slot, guide) = root.rotation;
    vec3 position = root.position;
    [[dont_unroll]] for (uint node = 0; node <= part.segment_count; node++) {
        if (node > 0) {
            vec4 rotation = quat_multiply(root.rotation, advance_cursor(cursor, load_node_sample(cursor, node), 1.0));
            position +=
                rotate(rotation, (load_rest_position(guide, node) - load_rest_position(guide, node - 1)) * root.scale);
            if (part.solver == SOLVER_ROD) part.rotations.at[get_node_index(guide, node)] = rotation;
            part.proximity.at[get_node_index(guide, node)] = part.proximity.at[get_node_index(source, node)];
        }
        vec3 displacement =
            source == guide ? vec3(0.0) : POSITION(get_slot(0), source, node) - POSITION(get_slot(1), source, node);
        for (uint age = 0; age < HISTORY_LENGTH; age++) {
            POSITION(get_slot(age), guide, node) = position - displacement * float(age);
        }
    }
}

void main() {
    load_part_job();
    uint level = push.task == TASK_TELEPORT ? part.previous_lod_level : part.lod_level;
    WITH_ITEM(item, count_lod_guides(level)) {
        uint guide = item << 2 * level;
        if (push.task == TASK_RESET) {
            reset_guide(guide, interpolate_root(guide, 1.0));
            return;
        }
        uint source = get_lod_parent(guide, part.previous_lod_level);
        if (push.task == TASK_TELEPORT || source != guide) copy_shape(guide, source);
    }
}

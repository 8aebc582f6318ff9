#version 460
// Converts the contact grid's fixed-point sums to cells for sampling, and clears the other buffer of sums for the next
// step.

#include "lib/prelude.glsl"
#include "sim/grid.glsl"

layout(local_size_x = SIM_GROUP_SIZE) in;

float load_density(ivec3 cell) {
    return unpack_sums(instance.grid_sums.at[get_sums_offset(0) + 2 * get_cell_index(cell)]).x;
}

void main() {
    load_instance_job();
    if (push.task != TASK_SOLVE_REST_STATE && push.step >= instance.grid_step_count) return;
    WITH_ITEM(index, CONTACT_GRID_CELL_COUNT) {
        ivec3 cell = ivec3(uvec3(index, index / CONTACT_GRID_SIZE, index / (CONTACT_GRID_SIZE * CONTACT_GRID_SIZE)));
        vec3 gradient;
        [[unroll]] for (int axis = 0; axis < 3; axis++) {
            ivec3 offset = ivec3(equal(ivec3(0, 1, 2), ivec3(axis)));
            gradient[axis] = 0.5 * DENSITY_SCALE * (load_density(cell + offset) - load_density(cell - offset));
        }
        uint word = get_sums_offset(0) + 2 * index;
        vec4 moments = DENSITY_SCALE
                       * vec4(unpack_sums(instance.grid_sums.at[word]), unpack_sums(instance.grid_sums.at[word + 1]));
        moments = clamp(moments, -6e4, 6e4);
        instance.grid.at[index] = uvec4(packHalf2x16(moments.xy), packHalf2x16(moments.zw), packHalf2x16(gradient.xy),
                                        packHalf2x16(gradient.zz));
        instance.grid_sums.at[get_sums_offset(1) + 2 * index] = 0;
        instance.grid_sums.at[get_sums_offset(1) + 2 * index + 1] = 0;
    }
}

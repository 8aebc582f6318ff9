#version 460
// Splats a subset of the guide nodes into the contact grid: at rest, or at their predicted positions in the next step.

#include "lib/prelude.glsl"
#include "sim/grid.glsl"

layout(local_size_x = SIM_GROUP_SIZE) in;

// Speed limit, in m/s, that keeps the sums of momentum from overflowing.
const float MAX_SPLAT_SPEED = 20.0;

void main() {
    load_part_job();
    bool is_at_rest = push.task == TASK_SOLVE_REST_STATE;
    if (!is_at_rest && push.step >= instance.grid_step_count) return;
    uint guide_count = div_ceil(part.guide_count, part.splat_stride);
    // A node's threads add to adjacent words, so their atomics coalesce. Consecutive nodes are far apart, so their
    // atomics seldom contend.
    WITH_ITEM(thread, guide_count * part.segment_count * SPLAT_THREADS_PER_NODE) {
        uint item = thread / SPLAT_THREADS_PER_NODE, word = thread % 2, x_offset = thread / 2 % 2;
        uint guide = item / part.segment_count * part.splat_stride, node = item % part.segment_count + 1;
        GridPath path = GridPath(vec3(0.0), vec3(0.0));
        if (is_at_rest) {
            path.end = push.grooms.at[job.index].guide_points.at[guide * (part.segment_count + 1) + node];
        } else {
            StepData step = instance.steps.at[push.step];
            guide = guide >> 2 * part.lod_level << 2 * part.lod_level;
            vec3 now = POSITION(get_slot(0), guide, node);
            vec3 displacement = predict_displacement(now, POSITION(get_slot(1), guide, node));
            path = compute_grid_path(interpolate_grid_transform(step.start), interpolate_grid_transform(step.end), now,
                                     now + displacement);
            path.end += path.velocity * instance.step_seconds;
        }
        vec4 moments = part.node_volume_fraction * vec4(1.0, clamp_length(path.velocity, MAX_SPLAT_SPEED));
        [[unroll]] for (int corner = 0; corner < 8; corner += 2) {
            float weight;
            uint cell = get_corner_cell(path.end, corner + int(x_offset), weight);
            atomicAdd(instance.grid_sums.at[get_sums_offset(0) + 2 * cell + word],
                      pack_sums(weight * (word == 0 ? moments.xy : moments.zw)));
        }
    }
}

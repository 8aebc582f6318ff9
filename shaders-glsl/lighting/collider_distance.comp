#version 460
// Computes the signed distance from each brick to its island's colliders, and the sky's gather volume.

#include "lib/prelude.glsl"
#include "lighting/bricks.glsl"
#include "sim/shape.glsl"
#include "tuning/shadows.h"

layout(local_size_x = LIGHTING_GROUP_SIZE) in;

void main() {
    LightingData lighting = push.lighting.at[0];
    BrickTask task = find_brick(lighting, gl_LocalInvocationIndex, LIGHTING_GROUP_SIZE);
    if (!task.is_valid) return;
    LightingIsland island = lighting.islands.at[task.island];
    float brick_size = 4.0 * task.grid.cell_size;
    float min_distance = MAX_COLLIDER_DISTANCE * brick_size;
    for (uint index = 0; index < island.shape_count; index++) {
        vec4 bound = island.shapes.at[index].bound;
        if (distance(task.centre, bound.xyz) > bound.w + max(min_distance, 0.0)) continue;
        ColliderData shape = island.shapes.at[index].shape;
        Similarity placement = island.shapes.at[index].now;
        vec4 normal_and_distance;
        if (shape.kind != SHAPE_PIN &&
            sample_shape_sdf(shape, island.surface, apply_inverse_similarity(placement, task.centre), normal_and_distance)) {
            min_distance = min(min_distance, normal_and_distance.w * abs(placement.scale));
        }
    }
    lighting.collider_distances.at[task.index] = min_distance / brick_size;
    lighting.gather_volumes.at[task.index] =
        packHalf2x16(vec2(compute_step_optical_depth(task.grid.bricks.at[task.index]),
                          1.0 - compute_collider_opacity(min_distance / brick_size)));
}

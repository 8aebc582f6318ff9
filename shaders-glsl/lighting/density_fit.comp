#version 460
// Fits each island's grid around a sample of its guides.

#include "lib/prelude.glsl"
#include "lighting/density.glsl"
#include "sim/guide_interpolation.glsl"
#include "tuning/density.h"

const uint GROUP_SIZE = 256;
layout(local_size_x = GROUP_SIZE) in;
PUSH(DensityPush);

// Bounding boxes as max and -min, so that one max reduction serves both: of the posed hair, then of the rest pose.
shared vec3 lane_maxima[4][GROUP_SIZE];

void main() {
    uint lane = gl_LocalInvocationIndex;
    GridAllocation allocation = push.allocations.at[gl_WorkGroupID.x];
    vec3 maxima[4] = {vec3(-INFINITE_DISTANCE), vec3(-INFINITE_DISTANCE), vec3(-INFINITE_DISTANCE),
                      vec3(-INFINITE_DISTANCE)};
    for (uint index = allocation.first_part; index < allocation.first_part + allocation.part_count; index++) {
        PartData part = push.parts.at[index];
        uint guide = uint(uint64_t(lane) * part.groom.guide_count / GROUP_SIZE);
        uint segment_count = part.groom.guide_segments;
        float radius = part.groom.guide_radii.at[guide];
        [[unroll]] for (uint i = 0; i <= 6; i++) {
            uint node = i * segment_count / 6;
            vec3 posed = deform_guide_node(part.groom, part.motion, guide, node);
            vec3 rest = part.groom.guide_points.at[guide * (segment_count + 1) + node];
            maxima[0] = max(maxima[0], radius * part.motion.scale + posed);
            maxima[1] = max(maxima[1], radius * part.motion.scale - posed);
            maxima[2] = max(maxima[2], (radius + rest) * part.motion.scale);
            maxima[3] = max(maxima[3], (radius - rest) * part.motion.scale);
        }
    }
    for (uint active_lanes = GROUP_SIZE; active_lanes > 1; active_lanes /= 2) {
        [[unroll]] for (uint i = 0; i < 4; i++) {
            if (lane < active_lanes) lane_maxima[i][lane] = maxima[i];
        }
        barrier();
        [[unroll]] for (uint i = 0; i < 4; i++) {
            if (lane < active_lanes / 2) maxima[i] = max(maxima[i], lane_maxima[i][lane + active_lanes / 2]);
        }
        barrier();
    }
    if (lane != 0) return;
    if (allocation.part_count == 0) maxima = vec3[4](vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0));

    // The cell size depends on the rest pose and the origin snaps to bricks, so shadows are stable as the box moves.
    vec3 rest_size = maxima[2] + maxima[3];
    float margin = GRID_MARGIN * max3(rest_size) + 1e-5;
    rest_size = max(rest_size + 2.0 * margin, MIN_GRID_ASPECT_RATIO * max3(rest_size));
    float brick_size =
        pow(GRID_VOLUME_HEADROOM * rest_size.x * rest_size.y * rest_size.z / float(allocation.brick_count), 1.0 / 3.0);
    vec3 min_brick = vec3(0.0), size = vec3(1.0);
    for (uint attempt = 0; attempt < 64; attempt++, brick_size *= GRID_CELL_GROWTH) {
        min_brick = floor((-maxima[1] - margin) / brick_size);
        vec3 required_size = floor((maxima[0] + margin) / brick_size) - min_brick + 1.0;
        if (required_size.x * required_size.y * required_size.z <= float(allocation.brick_count)) {
            size = required_size;
            break;
        }
    }
    push.grids.at[gl_WorkGroupID.x] =
        DensityGrid(min_brick * brick_size, brick_size / 4.0, uvec3(size), allocation.first_brick,
                    UintRef(push.cells), BrickRef(push.bricks), Uint64Ref(push.colour_sums), uvec2(0));
}

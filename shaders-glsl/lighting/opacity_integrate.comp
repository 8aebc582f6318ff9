#version 460
// Replaces the layers of each quad in a pool by their running sums.

#include "lib/prelude.glsl"
#include "lib/jobs.glsl"
#include "lighting/opacity_map.glsl"

layout(local_size_x = OPACITY_GROUP_SIZE) in;
PUSH(OpacityPoolPush);

void main() {
    uint quad = get_group_index() * OPACITY_GROUP_SIZE + gl_LocalInvocationIndex;
    if (quad < push.count) integrate_quad(push.words, quad, 0.0);
}

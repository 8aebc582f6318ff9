#version 460
// Clears a pool of deep opacity maps. Unlike a transfer command, it can overlap the other dispatches of its pass.

#include "lib/prelude.glsl"
#include "lib/jobs.glsl"
#include "lighting/opacity_map.h"

layout(local_size_x = OPACITY_GROUP_SIZE) in;
PUSH(OpacityPoolPush);

void main() {
    uint index = get_group_index() * OPACITY_GROUP_SIZE + gl_LocalInvocationIndex;
    if (index < push.count) push.words.at[index] = uvec4(0);
}

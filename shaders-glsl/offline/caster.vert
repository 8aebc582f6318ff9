#version 460
// Transforms a character instance into a shadow map.

#include "lib/prelude.glsl"
#include "offline/scene_renderer.h"

PUSH(CharacterPush);
layout(location = 0) out vec2 uv;

void main() {
    CharacterInstance instance = push.instances.at[gl_InstanceIndex];
    gl_Position = push.clip_from_render * vec4(instance.origin + instance.positions.at[gl_VertexIndex], 1.0);
    uv = push.attributes.at[gl_VertexIndex].uv;
}

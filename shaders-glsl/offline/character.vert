#version 460
// Transforms a character instance for the G-buffer.

#include "lib/prelude.glsl"
#include "offline/scene_renderer.h"

PUSH(CharacterPush);
layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec4 colour_and_visibility;

void main() {
    CharacterInstance instance = push.instances.at[gl_InstanceIndex];
    VertexAttributes vertex = push.attributes.at[gl_VertexIndex];
    gl_Position = push.clip_from_render * vec4(instance.origin + instance.positions.at[gl_VertexIndex], 1.0);
    uv = vertex.uv;
    normal = instance.normals.at[gl_VertexIndex];
    colour_and_visibility =
        vec4(push.uses_vertex_colour != 0 ? vertex.colour * push.colour : push.colour, vertex.sky_visibility);
}

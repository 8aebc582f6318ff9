#version 460

#include "lib/prelude.glsl"
#include "viewer/panel.h"

PUSH(PanelPush);
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 tint;

void main() {
    PanelVertex vertex = push.vertices.at[push.indices.at[gl_VertexIndex]];
    uv = vertex.uv;
    tint = unpackUnorm4x8(vertex.colour);
    gl_Position = vec4(vertex.position * push.clip_per_point - 1.0, 0.0, 1.0);
}

#version 460
// Transforms the vertices of a body that cowlick has posed to clip space.

#include "examples/body.glsl"

layout(location = 0) out vec3 normal;
invariant gl_Position;

void main() {
    normal = normals.at[gl_VertexIndex];
    gl_Position = clip_from_body * vec4(positions.at[gl_VertexIndex], 1.0);
}

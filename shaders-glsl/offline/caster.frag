#version 460
// Alpha test for shadow casters.

#include "lib/prelude.glsl"
#include "offline/scene_renderer.h"

PUSH(CharacterPush);
layout(binding = 0) uniform sampler2D base_colour;
layout(location = 0) in vec2 uv;

void main() {
    if (textureLod(base_colour, uv, 0.0).a < push.alpha_cutoff) discard;
}

#version 460
// egui blends in sRGB, so colours are not converted to linear.

#include "lib/prelude.glsl"
#include "viewer/panel.h"

PUSH(PanelPush);
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 colour;

void main() {
    vec4 texel = texture(image, uv);
    colour = tint * vec4(texel.rgb * (push.has_straight_alpha != 0 ? texel.a : 1.0), texel.a);
}

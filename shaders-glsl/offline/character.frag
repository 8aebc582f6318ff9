#version 460
// Writes the G-buffer. shade.comp shades it, once per pixel.

#include "lib/prelude.glsl"
#include "offline/scene_renderer.h"
#include "offline/gbuffer.glsl"

PUSH(CharacterPush);
layout(binding = 0) uniform sampler2D base_colour;
layout(location = 0) in vec2 uv;
layout(location = 1) centroid in vec3 normal;
layout(location = 2) centroid in vec4 colour_and_visibility;
layout(location = 0) out uvec2 packed_texel;

// Textures have no mipmaps, so the pixel's footprint is box filtered with up to 4 x 4 taps.
vec4 sample_base_colour() {
    mat2 footprint = mat2(dFdx(uv), dFdy(uv));
    vec2 size = textureSize(base_colour, 0);
    int taps_per_axis = int(clamp(max(length(footprint[0] * size), length(footprint[1] * size)) + 0.5, 1.0, 4.0));
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < taps_per_axis * taps_per_axis; tap++) {
        sum += textureLod(
            base_colour,
            uv + footprint * ((vec2(tap % taps_per_axis, tap / taps_per_axis) + 0.5) / taps_per_axis - 0.5), 0.0);
    }
    return sum / (taps_per_axis * taps_per_axis);
}

void main() {
    vec4 texel = sample_base_colour();
    if (texel.a < push.alpha_cutoff) discard;
    vec3 albedo = colour_and_visibility.rgb * texel.rgb;
    packed_texel = pack_gbuffer(
        GBufferTexel(normalize_or(normal, vec3(0, 1, 0)), colour_and_visibility.a, albedo, push.roughness));
}

#version 460
// Anti-aliases the characters' edges, then tone maps linear radiance to sRGB.

#include "lib/prelude.glsl"
#include "offline/scene_renderer.h"
#include "offline/gbuffer.glsl"

layout(local_size_x = TILE_SIZE, local_size_y = TILE_SIZE) in;
PUSH(ResolvePush);
layout(binding = 0) uniform sampler2DMS msaa_depth;
layout(binding = 1) uniform sampler2D depth_image;
layout(binding = 2) uniform sampler2D colour_image;
layout(binding = 12, rgba16f) uniform writeonly image2D linear;
layout(binding = 13, rgba8) uniform writeonly image2D display;

// Vulkan's standard sample locations, relative to the pixel centre.
const vec2 SAMPLE_LOCATIONS[MSAA_SAMPLE_COUNT] =
    {{-0.125, -0.375}, {0.375, -0.125}, {-0.375, 0.125}, {0.125, 0.375}};
const float MID_GREY = 0.18;

// Subpixel reconstruction anti-aliasing (SRAA, Chajdas et al. 2011): an unshaded sample takes its colour from the
// 3 x 3 neighbourhood, with bilateral weights that favour pixels on the same surface.
vec4 reconstruct_sample(ivec2 pixel, vec2 location, float depth) {
    vec4 sum = vec4(0.0);
    float weight_sum = 0.0;
    for (int i = 0; i < 9; i++) {
        ivec2 offset = ivec2(i % 3, i / 3) - 1;
        ivec2 neighbour = clamp(pixel + offset, ivec2(0), imageSize(linear) - 1);
        float depth_error = abs(texelFetch(depth_image, neighbour, 0).r - depth) / (depth * push.pixel_angle);
        float weight =
            exp(-2.0 * dot(offset - location, offset - location)) / square(16.0 + depth_error * depth_error);
        sum += weight * texelFetch(colour_image, neighbour, 0);
        weight_sum += weight;
    }
    return sum / max(weight_sum, 1e-37);
}

// A power curve that steepens in the highlights, so that they do not look grey.
vec3 apply_contrast(vec3 colour) { return pow(colour, vec3(1.25)) * (1.0 + 0.8 * colour); }

// A per-channel sigmoid that preserves mid grey. Channel crosstalk is applied first, so that bright colours desaturate
// to white, as on film.
vec3 tone_map(vec3 colour) {
    vec3 contrasted = apply_contrast(clamp(mix(colour, vec3(luminance(colour)), 0.04), 1e-9, HALF_MAX));
    return contrasted / (contrasted + apply_contrast(vec3(MID_GREY)) * (1.0 / MID_GREY - 1.0));
}

vec3 encode_srgb(vec3 colour) {
    return mix(1.055 * pow(colour, vec3(1.0 / 2.4)) - 0.055, 12.92 * colour, lessThan(colour, vec3(0.0031308)));
}

vec3 tone_map_premultiplied(vec4 premultiplied) {
    return tone_map(premultiplied.rgb / max(premultiplied.a, 1e-4) * push.exposure) * premultiplied.a;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID);
    if (any(greaterThanEqual(pixel, imageSize(linear)))) return;
    vec4 pixel_colour = texelFetch(colour_image, pixel, 0), colour = pixel_colour;
    // Samples are tone mapped before they are averaged; otherwise a bright sample would saturate its pixel.
    vec3 pixel_mapped = tone_map_premultiplied(pixel_colour), mapped = pixel_mapped;
    float pixel_depth = texelFetch(depth_image, pixel, 0).r;
    for (int i = 0; i < MSAA_SAMPLE_COUNT; i++) {
        float depth = texelFetch(msaa_depth, pixel, i).r;
        if (depth > pixel_depth && !is_same_surface(depth, pixel_depth, push.pixel_angle)) {
            vec4 reconstructed = reconstruct_sample(pixel, SAMPLE_LOCATIONS[i], depth);
            colour += (reconstructed - pixel_colour) / MSAA_SAMPLE_COUNT;
            mapped += (tone_map_premultiplied(reconstructed) - pixel_mapped) / MSAA_SAMPLE_COUNT;
        }
    }
    imageStore(linear, pixel, colour);
    float dither = (random(pixel.x, pixel.y) - 0.5) / 255.0;
    imageStore(display, pixel, vec4(encode_srgb(max(mapped, 0.0) / max(colour.a, 1e-4)) + dither, colour.a));
}

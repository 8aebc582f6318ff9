// Push constants, specialisation constants and screen-space lookups of the passes that draw one view.

#include "render/view.h"
#include "render/deep_opacity.glsl"

PUSH(ViewPush);

// In the field order of `Specialisation`.
layout(constant_id = 0) const bool IS_OPAQUE = false;
layout(constant_id = 1) const bool HAS_SCENE_DEPTH = false;
layout(constant_id = 2) const bool WRITES_DEPTH = false;
layout(constant_id = 3) const bool WRITES_MOTION = false;
layout(constant_id = 4) const bool WRITES_COVERAGE = false;
layout(constant_id = 5) const uint DEBUG = 0;

layout(binding = 0) uniform sampler2D scene_depth;

// Pixel coordinates and depth.
vec3 to_screen(vec4 clip) {
    vec3 ndc = clip.xyz / clip.w;
    return vec3((0.5 * ndc.xy + 0.5) * vec2(push.size), ndc.z);
}

// Metres along the view axis.
float compute_view_z(vec3 screen) {
    return dot(push.view_z_numerator, vec4(screen, 1.0)) / max(dot(push.view_z_denominator, vec4(screen, 1.0)), 1e-20);
}

// Metres that a pixel spans at `view_z`.
float compute_pixel_size(float view_z) { return (push.view_z_denominator.z == 0.0 ? 1.0 : view_z) / push.focal_pixels; }

// Inverse of `compute_view_z`.
float compute_depth(vec2 pixel, float view_z) {
    vec4 plane = push.view_z_numerator - view_z * push.view_z_denominator;
    return -dot(plane.xyw, vec3(pixel, 1.0)) / plane.z;
}

uvec2 get_hiz_tile(vec2 pixel) { return min(uvec2(max(pixel / push.hiz_tile_size, 0.0)), push.hiz_size - 1); }

uint get_hiz_index(uvec2 hiz_tile) { return hiz_tile.y * push.hiz_size.x + hiz_tile.x; }

bool contains_pixel(VisibleIsland visible, vec2 pixel) { return clamp(pixel, visible.rectangle.xy, visible.rectangle.zw) == pixel; }

// `offset` is in tiles.
uvec4 load_opacity_samples(OpacityMap map, vec2 pixel, vec2 offset) {
    uvec2 tile = uvec2(clamp((pixel - map.corner) * map.tiles_per_pixel + offset, vec2(0.0), vec2(map.size - 1)));
    return Uvec4Ref(push.opacity_maps).at[map.first_tile + tile.y * map.size.x + tile.x];
}

// A low-resolution estimate of the optical depth between a point and the eye.
float sample_view_optical_depth(OpacityMap map, vec2 pixel, vec2 offset, float view_z) {
    return interpolate_optical_depth(load_opacity_samples(map, pixel, offset), view_z, map.clump_thickness);
}

// Factor by which perspective widens a strand away from the image centre. `normal` points across it on the screen.
float compute_off_axis_scale(vec2 pixel, vec2 normal) {
    if (push.view_z_denominator.z == 0.0) return 1.0;
    return sqrt(1.0 + square(min(abs(dot(pixel - 0.5 * vec2(push.size), normal)) / push.focal_pixels, 4.0)));
}

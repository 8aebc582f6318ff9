// Builds the Hi-Z buffer of a transparent view.

#include "render/view.glsl"

// The furthest of the host's depths in a square of pixels.
float find_max_scene_view_z(vec2 centre, float tile_size) {
    vec2 first = floor(centre - 0.5 * tile_size) + 1.0, last = ceil(centre + 0.5 * tile_size);
    float min_depth = INFINITE_DISTANCE;
    for (float y = first.y; y <= last.y; y += 4.0) {
        for (float x = first.x; x <= last.x; x += 4.0) {
            // Four at a time, so that their fetches overlap.
            [[unroll]] for (uint i = 0; i < 4; i++) {
                vec2 corner = min(vec2(x, y) + 2.0 * vec2(i & 1, i >> 1), last);
                vec4 depths = textureGather(scene_depth, corner / vec2(push.size)) * push.depth_sign;
                min_depth = min(min_depth, min(min(depths.x, depths.y), min(depths.z, depths.w)));
            }
        }
    }
    return compute_view_z(vec3(centre, min_depth * push.depth_sign));
}

// Raises the Hi-Z tiles within `margin` pixels to at least `max_view_z`.
void extend_hiz(vec2 pixel, float margin, float max_view_z) {
    uvec2 min_tile = get_hiz_tile(pixel - margin), max_tile = get_hiz_tile(pixel + margin);
    uint bits = floatBitsToUint(max(max_view_z, 0.0));
    for (uint y = min_tile.y; y <= max_tile.y; y++) {
        for (uint x = min_tile.x; x <= max_tile.x; x++) {
            // A stale read can only be too low, and saves most of the atomics.
            if (bits > push.hiz.at[get_hiz_index(uvec2(x, y))]) atomicMax(push.hiz.at[get_hiz_index(uvec2(x, y))], bits);
        }
    }
}

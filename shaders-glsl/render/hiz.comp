#version 460
// Builds the Hi-Z buffer of an opaque view, from the host's depth and the hair that earlier occlusion phases have
// drawn.

#include "lib/prelude.glsl"
#include "render/cluster.glsl"
#include "render/oit_buffer.glsl"

// The outermost lanes are a halo for the 3 x 3 dilation.
const uint GROUP_SIZE = HIZ_GROUP_TILES + 2;
layout(local_size_x = GROUP_SIZE, local_size_y = GROUP_SIZE) in;

// A strand whose quantised view z equals the nearest fragment's may still pass the depth test.
const float QUANTISATION_MARGIN = 1.0002;

shared float tile_max_view_z[GROUP_SIZE][GROUP_SIZE];

float find_max_view_z(ivec2 tile) {
    float max_view_z = 0.0;
    [[unroll]] for (int i = 0; i < OPAQUE_HIZ_TILE_SIZE * OPAQUE_HIZ_TILE_SIZE; i++) {
        ivec2 pixel = tile * OPAQUE_HIZ_TILE_SIZE + ivec2(i % OPAQUE_HIZ_TILE_SIZE, i / OPAQUE_HIZ_TILE_SIZE);
        pixel = clamp(pixel, ivec2(0), ivec2(push.size) - 1);
        uint64_t word = push.view.at[0].phase.x != 0 ? push.pixels.at[get_word_index(PLANE_NEAREST, pixel)] : 0;
        float scene_view_z = HAS_SCENE_DEPTH ? compute_view_z(vec3(vec2(pixel) + 0.5, texelFetch(scene_depth, pixel, 0).r)) : INFINITE_DISTANCE;
        max_view_z = max(max_view_z, word != 0 ? QUANTISATION_MARGIN * unpack_nearest(word).view_z : scene_view_z);
    }
    return max_view_z;
}

void main() {
    if (gl_GlobalInvocationID == uvec3(0)) clear_indirect_args();
    uvec2 lane = gl_LocalInvocationID.xy, tile = gl_WorkGroupID.xy * HIZ_GROUP_TILES + lane - 1;
    tile_max_view_z[lane.y][lane.x] = find_max_view_z(ivec2(tile));
    barrier();
    if (any(greaterThanEqual(lane - 1, uvec2(HIZ_GROUP_TILES))) || any(greaterThanEqual(tile, push.hiz_size))) return;
    float max_view_z = 0.0;
    [[unroll]] for (uint i = 0; i < 9; i++) max_view_z = max(max_view_z, tile_max_view_z[lane.y + i / 3 - 1][lane.x + i % 3 - 1]);
    push.hiz.at[get_hiz_index(tile)] = floatBitsToUint(max_view_z);
}

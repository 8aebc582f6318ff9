// Per-pixel accumulators of weighted blended order-independent transparency (OIT; McGuire and Bavoil 2013). Integer
// atomics make the sums independent of order, and zero means empty.
//
// A fragment's colour is weighted by its coverage and the estimated transmittance in front of it. The ratio of the sums
// is the pixel's colour, and the summed optical depth gives its coverage. Strands wide enough to occlude one another
// are also depth-tested into the nearest plane, which restores their order.

#include "render/view.glsl"

// A view has only the planes that it uses, in this order.
const uint PLANE_RED_GREEN = 0;                              // 32 bits each
const uint PLANE_TOTALS = 1;                                 // 20 bits of optical depth, 20 of weight, 24 of blue
const uint PLANE_MOTION = IS_OPAQUE ? 0 : 2;                 // 32 signed bits each
const uint PLANE_NEAREST = PLANE_MOTION + uint(WRITES_MOTION); // 24 bits of inverted view z, 8 of coverage, 32 of colour

const float COLOUR_UNIT = 65536.0;
const float WEIGHT_UNIT = 16384.0;
const float OPTICAL_DEPTH_UNIT = 512.0;
const float MOTION_UNIT = 65536.0;
// The range of the host's half floats.
const float MAX_RADIANCE = 65000.0;
// A tile's brightest rung is scaled to just under half of this, which leaves the sum of blue room for four times the
// expected weight.
const float MAX_SCALED_COLOUR = 64.0;

// Block floating point: the fragments of a tile share the exponent of its brightest rung, which `colours` has found. So
// the sums have the range of a float, and nothing outside the tile affects their precision.
uint get_exponent_index(uvec2 tile) { return tile.y * push.view.at[0].exponent_columns + tile.x; }

// From radiance to the scale of the pixel's sums. It is a power of two.
float load_colour_scale(uvec2 pixel) {
    uint exponent = UintRef(push.view.at[0].exponents).at[get_exponent_index(pixel >> EXPONENT_TILE_SHIFT)];
    return 0.25 * MAX_SCALED_COLOUR * uintBitsToFloat(254 - max(exponent, 103) << 23);
}

// Blocks of 2 x 2 within 4 x 4, so that a line in any direction touches few cache lines.
uint get_word_index(uint plane, uvec2 pixel) {
    uvec2 block_offset = (pixel & 1u) * uvec2(1, 2) + (pixel & 2u) * uvec2(2, 4);
    return plane * push.words_per_plane + ((pixel.y >> 2) * ((push.size.x + 3) >> 2) + (pixel.x >> 2)) * 16 + block_offset.x + block_offset.y;
}

// RGB9E5: nine bits per channel and a shared exponent.
uint pack_colour(vec3 colour) {
    uint exponent = clamp(floatBitsToUint(max3(colour)) >> 23, 111, 142);
    uvec3 bits = min(uvec3(colour * uintBitsToFloat((262 - exponent) << 23) + 0.5), 511);
    return bits.r | bits.g << 9 | bits.b << 18 | (exponent - 111) << 27;
}

vec3 unpack_colour(uint bits) {
    return vec3(uvec3(bits, bits >> 9, bits >> 18) & 511u) * uintBitsToFloat(((bits >> 27) + 103) << 23);
}

struct NearestFragment {
    float view_z;
    float coverage;
    vec3 colour;
};

uint64_t pack_nearest(NearestFragment nearest) {
    uint depth_key = ~(floatBitsToUint(max(nearest.view_z, 0.0)) << 1) & ~255u;
    return packUint2x32(uvec2(pack_colour(nearest.colour), depth_key | uint(nearest.coverage * 255.0 + 0.5)));
}

NearestFragment unpack_nearest(uint64_t word) {
    uvec2 words = unpackUint2x32(word);
    return NearestFragment(uintBitsToFloat((~words.y & ~255u) >> 1), float(words.y & 255u) / 255.0, unpack_colour(words.x));
}

// Reads a deep opacity map of strands.

#include "lib/math.glsl"
#include "lighting/opacity_map.h"
#include "tuning/opacity_maps.h"

const float NO_FRONT = 1e20;

// The greatest key wins: the nearest strand within the mass of hair, or else the nearest flyaway. A flyaway far in front
// would spend the thin layers on empty space.
uint encode_front(float depth, bool is_flyaway) { return (~floatBitsToUint(max(depth, 0.0)) & 0x7fffffff) | uint(!is_flyaway) << 31; }

// A quad with no front has all its strands before the layers.
float load_front(StrandOpacityMap map, uint quad) {
    uint key = UintRef(map.fronts).at[quad];
    return key == 0 ? NO_FRONT : uintBitsToFloat(~key & 0x7fffffff);
}

uint get_quad_index(StrandOpacityMap map, uvec2 texel) { return (texel.y >> 1) * map.size.x + (texel.x >> 1); }

// The coordinate within layer 0, which holds what lies before the front. `offset` is in texels behind the front.
float compute_front_layer(float offset) { return 1.0 / (1.0 - min(offset, 0.0) / OPACITY_FRONT_LAYER_TEXELS); }

// What a strand `width` texels wide adds to the texels at its own centre line, on average.
float compute_own_optical_depth(float width) { return -log(1.0 - min(OWN_COVERAGE_FRACTION * width, MAX_OPACITY_COVERAGE)); }

uint get_layer_index(float layer) { return min(uint(layer), OPACITY_LAYER_COUNT - 1); }

float load_running_sum(StrandOpacityMap map, uint quad, uvec2 texel, uint layer) {
    uint pair = UintRef(map.layers).at[2 * (quad * OPACITY_LAYER_COUNT + layer) + (texel.y & 1)];
    return float(bitfieldExtract(pair, 16 * int(texel.x & 1), 16)) / OPACITY_FIXED_POINT_SCALE;
}

struct OpacityLayer {
    float in_front; // optical depth of the earlier layers
    float within;   // optical depth of this layer
    float fraction; // of this layer that lies in front
};

OpacityLayer load_opacity_layer(StrandOpacityMap map, uint quad, uvec2 texel, float layer) {
    uint index = get_layer_index(layer);
    float in_front = load_running_sum(map, quad, texel, max(index, 1) - 1) * float(index > 0);
    return OpacityLayer(in_front, load_running_sum(map, quad, texel, index) - in_front, min(layer - float(index), 1.0));
}

// Replaces a quad's layers by their running sums. Returns the number of layers after which all four texels have reached
// `opaque_optical_depth`, or more than OPACITY_LAYER_COUNT if they do not.
uint integrate_quad(Uvec4Mut words, uint quad, float opaque_optical_depth) {
    uvec4 pairs[OPACITY_LAYER_COUNT / 2];
    [[unroll]] for (uint i = 0; i < OPACITY_LAYER_COUNT / 2; i++) pairs[i] = words.at[quad * (OPACITY_LAYER_COUNT / 2) + i];
    uvec4 sums = uvec4(0);
    uint layer_count = 1, threshold = uint(opaque_optical_depth * OPACITY_FIXED_POINT_SCALE);
    [[unroll]] for (uint i = 0; i < OPACITY_LAYER_COUNT / 2; i++) {
        [[unroll]] for (uint j = 0; j < 4; j += 2) {
            uvec2 word = uvec2(pairs[i][j], pairs[i][j + 1]);
            sums = min(sums + uvec4(word & 0xffffu, word >> 16), 0xffffu);
            layer_count += uint(any(lessThan(sums, uvec4(threshold))));
            pairs[i][j] = sums.x | sums.z << 16;
            pairs[i][j + 1] = sums.y | sums.w << 16;
        }
        if (sums != uvec4(0)) words.at[quad * (OPACITY_LAYER_COUNT / 2) + i] = pairs[i];
    }
    return layer_count;
}

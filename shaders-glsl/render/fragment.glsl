// Accumulates one fragment for weighted blended OIT, or depth-tests it in an opaque view. Both rasterisers end here.

#include "render/oit_buffer.glsl"
#include "render/strand_opacity.glsl"

// A cross-section of a strand along the pixel row or column that is most perpendicular to it.
struct FragmentGeometry {
    vec3 screen;   // pixels, and depth
    float width;   // pixels
    float lod_weight;
    uint seed;    // dither seed, constant along a strand
};

// Interpolated from `RungVertex`.
struct FragmentShading {
    vec3 colour;
    float weight;
    float light_side;
    vec2 motion;
};

// Measuring along rows or columns, as in Wu's lines, makes the coverage of each one add up exactly.
float compute_slant_scale(vec2 normal) { return 1.0 / max(abs(normal.x), abs(normal.y)); }

// Distance from the centre line within which a strand touches pixels. `width` and the result are in units of `pixel`.
float compute_filter_radius(float width, float pixel) {
    return IS_OPAQUE ? 0.5 * max(width, pixel) : 0.5 * (max(width, MIN_STRAND_WIDTH * pixel) + pixel);
}

// From -0.5 to 2^22. The addition does the rounding, at several times the rate of a conversion.
uvec4 round_to_units(vec4 value) {
    const float ROUNDING_BIAS = 12582912.0;
    precise vec4 rounded = value + ROUNDING_BIAS;
    return floatBitsToUint(rounded) - floatBitsToUint(ROUNDING_BIAS);
}

void update_nearest_fragment(uvec2 pixel, NearestFragment nearest) {
    uint64_t word = pack_nearest(nearest);
    uint index = get_word_index(PLANE_NEAREST, pixel);
    // A stale read can only be too low, and saves most of the atomics.
    if (word > push.pixels.at[index]) atomicMax(push.pixels.at[index], word);
}

void add_motion(uvec2 pixel, vec2 weighted_motion) {
    atomicAdd(push.pixels.at[get_word_index(PLANE_MOTION, pixel)], pack_signed_pair(ivec2(round(weighted_motion * MOTION_UNIT))));
}

// The factor that a near island's strands contribute to the OIT weight of a cross-section.
float sample_strand_transmittance(ViewStrandMap strands, FragmentGeometry geometry) {
    return IS_OPAQUE || strands.weight == 0.0 ? 1.0 : sample_strand_transmittance(strands, geometry.screen.xy, compute_view_z(geometry.screen), geometry.width);
}

// `across` is the signed number of pixels from the strand's centre line.
void add_fragment(FragmentGeometry geometry, FragmentShading shading, float strand_transmittance, uvec2 pixel, float across) {
    if (HAS_SCENE_DEPTH && (geometry.screen.z - texelFetch(scene_depth, ivec2(pixel), 0).r) * push.depth_sign < 0.0) return;
    if (IS_OPAQUE) {
        float view_z = compute_view_z(geometry.screen);
        update_nearest_fragment(pixel, NearestFragment(view_z, 1.0, shading.colour));
        if (WRITES_MOTION) {
            uint64_t depth_key = pack_nearest(NearestFragment(view_z, 1.0, vec3(0.0)));
            atomicMax(push.pixels.at[get_word_index(PLANE_MOTION, pixel)], depth_key | packHalf2x16(shading.motion));
        }
        return;
    }

    // Box filter: the overlap of the pixel with the strand's cross-section.
    float filtered_width = max(geometry.width, MIN_STRAND_WIDTH);
    float coverage = clamp(compute_filter_radius(geometry.width, 1.0) - abs(across), 0.0, min(filtered_width, 1.0)) * geometry.width / filtered_width;
    if (!(coverage > 0.0)) return;

    vec3 colour = shading.colour / shading.weight;
    if (geometry.width > 1.0) {
        // A round fibre: darker at its edges and brighter toward the light, with a mean of 1 over its width.
        float offset = clamp(2.0 * across / geometry.width, -1.0, 1.0);
        float profile = (0.4 + 2.4 / PI * sqrt(1.0 - offset * offset)) * (1.0 + 0.8 * shading.light_side * offset);
        colour *= mix(1.0, profile, saturate(0.5 * geometry.width - 0.5));
    }
    float opaque_fraction = push.opaque_fraction * saturate((geometry.width - OPAQUE_WIDTH_START) / (OPAQUE_WIDTH_END - OPAQUE_WIDTH_START));
    if (opaque_fraction > 0.0 || WRITES_DEPTH) {
        update_nearest_fragment(pixel, NearestFragment(compute_view_z(geometry.screen), coverage * opaque_fraction, min(colour, MAX_RADIANCE)));
    }
    shading.weight = max(shading.weight * strand_transmittance, MIN_OIT_WEIGHT * square(push.weight_scale));
    colour = min(colour * load_colour_scale(pixel), MAX_SCALED_COLOUR);

    float weighted_coverage = min(coverage * geometry.lod_weight, 1.0 / shading.weight);
    // Scaling the coverage, and not its logarithm, keeps the mean transmittance under stochastic LOD (as in ratio
    // tracking).
    float optical_depth = DEBUG == DEBUG_OVERDRAW ? 1.0 : -log(1.0 - 0.999 * saturate(coverage * geometry.lod_weight));
    // Stochastic rounding keeps the many faint strands of a distant head from vanishing.
    float dither = 0.99 * to_signed_fraction(geometry.seed + pixel.x * 0xc13fa9a9u + pixel.y * 0x91e10da5u);
    uvec2 totals = round_to_units(vec4(shading.weight * weighted_coverage * WEIGHT_UNIT, optical_depth * OPTICAL_DEPTH_UNIT, 0.0, 0.0) + dither).xy;
    // The colour takes the rounded weight, so that their ratio holds however small both are.
    uvec3 rgb = round_to_units(vec4(colour * (float(totals.x) * (COLOUR_UNIT / WEIGHT_UNIT)) + dither, 0.0)).rgb;
    if (totals.x != 0) atomicAdd(push.pixels.at[get_word_index(PLANE_RED_GREEN, pixel)], packUint2x32(rgb.rg));
    atomicAdd(push.pixels.at[get_word_index(PLANE_TOTALS, pixel)], rgb.b + (uint64_t(totals.x) << 24) + (uint64_t(totals.y) << 44));
    if (WRITES_MOTION) add_motion(pixel, shading.motion * (float(totals.x) / WEIGHT_UNIT));
}

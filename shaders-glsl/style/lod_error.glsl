// Lookups in a groom's LOD error table.

#include "style/lod_error.h"

// The mean arc length of a strand, in metres.
float get_strand_length(LodErrorDataRef table) { return table.at[0].total_length[LOD_ERROR_LEVEL_COUNT - 1]; }

// The minimum segment count, as a real number, whose deviation from the curve is at most `tolerance` metres.
float compute_lod_segment_count(LodErrorDataRef table, float tolerance) {
    float level = 0.0;
    [[unroll]] for (uint i = 0; i + 1 < LOD_ERROR_LEVEL_COUNT; i++) {
        float coarse = table.at[0].deviation[i];
        // The deviation from a smooth curve falls with the square of the segment length, and no faster.
        float fine = max(table.at[0].deviation[i + 1], 0.25 * coarse);
        if (coarse > tolerance) {
            level = float(i) + (fine > tolerance ? 1.0 : log(coarse / tolerance) / log(coarse / fine));
        }
    }
    return exp2(level);
}

// LOD segments are shorter than the curls that they replace. This factor on the width preserves the strands' area.
float compute_lod_width_scale(LodErrorDataRef table, float segment_count) {
    float level = clamp(log2(segment_count), 0.0, float(LOD_ERROR_LEVEL_COUNT) - 1.001);
    float lod_length =
        mix(table.at[0].total_length[uint(level)], table.at[0].total_length[uint(level) + 1], fract(level));
    return lod_length > 0.0 ? get_strand_length(table) / lod_length : 1.0;
}

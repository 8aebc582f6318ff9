// Stochastic level of detail (LOD), after Cook et al. 2007, "Stochastic simplification of aggregate detail": where
// strands are thin or occluded, fewer are drawn and each has more weight.

#include "lib/math.glsl"
#include "tuning/lod.h"

bool is_selected(float rank, float keep_fraction) { return rank < LOD_FADE_END * keep_fraction; }

// The inverse of the keep probability, with a fade. Its mean over all ranks is 1.
float compute_lod_weight(float rank, float keep_fraction) {
    keep_fraction = min(keep_fraction, 1.0 / LOD_FADE_START);
    float fade = saturate((LOD_FADE_END * keep_fraction - rank) / ((LOD_FADE_END - LOD_FADE_START) * keep_fraction));
    return fade / (keep_fraction - square(max(LOD_FADE_END * keep_fraction - 1.0, 0.0)) / (2.0 * (LOD_FADE_END - LOD_FADE_START) * keep_fraction));
}

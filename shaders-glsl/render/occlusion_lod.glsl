// Stochastic level of detail (LOD) by occlusion, in a view.

#include "lib/stochastic_lod.glsl"
#include "render/view.glsl"

float get_min_keep_scale(Draw draw) { return mix(FAR_LOD_MIN_TRANSMITTANCE, NEAR_LOD_MIN_TRANSMITTANCE, draw.strand_map.weight); }

float attenuate_keep_fraction(Draw draw, float transmittance) { return draw.keep_fraction * max(transmittance, get_min_keep_scale(draw)); }

// The optical depth beyond which a strand of this rank is pruned.
float compute_max_optical_depth(Draw draw, float rank) {
    return is_selected(rank, attenuate_keep_fraction(draw, 0.0)) ? INFINITE_DISTANCE : log(LOD_FADE_END * draw.keep_fraction / rank);
}

// The optical depth that prunes a strand: the minimum of the four nearest tiles, since the grids blur hair past its
// silhouette. It is reduced for strands nearer than the draw's scale assumes, which are too wide to represent others.
float sample_lod_optical_depth(Draw draw, vec2 pixel, float view_z) {
    float min_optical_depth = INFINITE_DISTANCE;
    [[unroll]] for (uint corner = 0; corner < 4; corner++) {
        min_optical_depth = min(min_optical_depth, sample_view_optical_depth(draw.map, pixel, vec2(corner & 1, corner >> 1) - 0.5, view_z));
    }
    return LOD_TRANSMITTANCE_EXPONENT * min_optical_depth * saturate(compute_pixel_size(view_z) * draw.pixels_per_metre);
}

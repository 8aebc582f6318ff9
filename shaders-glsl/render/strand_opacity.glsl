// Depth order from the strands: the layers of a near island's deep opacity map from the eye.

#include "lighting/opacity_map.glsl"
#include "render/view.glsl"

// Metres that a texel spans at `view_z`.
float compute_view_texel_size(ViewStrandMap strands, float view_z) { return compute_pixel_size(view_z) / strands.texels_per_pixel; }

// Layers thicken geometrically behind the front.
float compute_view_layer(ViewStrandMap strands, float view_z, float front) {
    if (front == NO_FRONT) return 0.5;
    float offset = (view_z - front) / compute_view_texel_size(strands, view_z);
    return compute_front_layer(offset) + VIEW_LAYERS_PER_OCTAVE * log2(1.0 + max(offset, 0.0) / VIEW_LAYER_TEXELS);
}

uvec2 get_view_texel(ViewStrandMap strands, vec2 pixel) {
    return min(uvec2(max((pixel - strands.corner) * strands.texels_per_pixel, 0.0)), 2 * strands.map.size - 1);
}

// The factor that the island's own strands contribute to a fragment's OIT weight. `width` is its strand's, in pixels, whose
// own coverage is taken out.
float sample_strand_transmittance(ViewStrandMap strands, vec2 pixel, float view_z, float width) {
    uvec2 texel = get_view_texel(strands, pixel);
    uint quad = get_quad_index(strands.map, texel);
    OpacityLayer layer = load_opacity_layer(strands.map, quad, texel, compute_view_layer(strands, view_z, load_front(strands.map, quad)));
    float within = min(max(layer.within - compute_own_optical_depth(width * strands.texels_per_pixel), 0.0) * strands.weight, MAX_VIEW_LAYER_OPTICAL_DEPTH) + 1e-3;
    return exp(-VIEW_SHARPNESS * layer.in_front * strands.weight) * mix(exp(-VIEW_SHARPNESS * within * layer.fraction), (1.0 - exp(-within)) / within, VIEW_LAYER_MEAN_WEIGHT);
}

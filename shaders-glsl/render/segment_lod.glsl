// Segment level of detail (LOD): the segment counts with which a cluster's strands are culled and drawn.

#include "style/lod_error.glsl"
#include "render/view.glsl"

// Metres in bind space that a pixel spans.
float compute_bind_pixel_size(Draw draw, PartData part) { return 1.0 / (draw.pixels_per_metre * part.motion.scale); }

uint choose_segment_count(Draw draw, PartData part, uint scalp_patch) {
    float span_count = float(part.groom.point_count - 1);
    bool is_full = push.view.at[0].is_full_detail != 0;
    if (DEBUG == DEBUG_GUIDES) return part.groom.guide_segments;
    if (IS_OPAQUE && is_full) return uint(min(span_count, MAX_STRAND_SEGMENTS));

    float pixel_size = compute_bind_pixel_size(draw, part);
    vec2 spacing_range = vec2(MIN_SHADING_SPACING_PIXELS, MAX_SHADING_SPACING_PIXELS) * pixel_size;
    float spacing_scale = mix(1.0, clamp(sqrt(float(part.groom.strand_count) / SHADING_SPACING_STRAND_COUNT), 0.4, 1.0), draw.strand_map.weight);
    float spacing = clamp(SHADING_SPACING * spacing_scale * draw.island_size / part.motion.scale, is_full ? 0.0 : spacing_range.x, spacing_range.y);
    float shading_count = IS_OPAQUE ? 1.0 : get_strand_length(part.lod_error) / spacing;
    float shape_count = compute_lod_segment_count(part.lod_error, SEGMENT_TOLERANCE * pixel_size);
    if (part.groom.is_smooth == 0) shape_count = min(shape_count, span_count);
    float segments = min(max(max(shading_count, shape_count), is_full ? span_count : 2.0), MAX_STRAND_SEGMENTS);
    // Integer multiples put a rung on every point. Dithering by scalp patch prevents popping.
    float unit = segments < span_count ? 1.0 : span_count;
    return uint(unit * floor(segments / unit + 0.99 * random(scalp_patch, 1)));
}

float compute_cull_tolerance(Draw draw) { return max(CULL_TOLERANCE_PIXELS / draw.pixels_per_metre, CULL_TOLERANCE_FRACTION * draw.island_size); }

// The number of straight segments that approximate a strand for culling.
uint choose_cull_segment_count(Draw draw, PartData part, uint segments) {
    // Opaque hair is culled per pixel, which allows no deviation.
    if (IS_OPAQUE) return segments;
    float span_count = float(part.groom.point_count - 1);
    float motion_count = get_strand_length(part.lod_error) / (CULL_SAMPLE_SPACING * compute_bind_pixel_size(draw, part));
    float shape_count = compute_lod_segment_count(part.lod_error, compute_cull_tolerance(draw) / part.motion.scale);
    float count = max(shape_count, min(motion_count, float(part.groom.guide_segments)));
    return min(uint(count > span_count ? span_count * round(count / span_count) : ceil(count)), segments);
}

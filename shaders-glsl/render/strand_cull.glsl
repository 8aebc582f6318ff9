// Frustum culling, Hi-Z occlusion culling and stochastic LOD of one strand, from a few samples along it.

#include "render/segment_lod.glsl"
#include "render/cluster.glsl"
#include "lighting/part_position.glsl"
#include "render/occlusion_lod.glsl"

struct CullSample {
    vec4 clip;
    float view_z; // m
    float rung;     // fractional index
};

// Pixel coordinates and view z.
vec3 interpolate_screen(CullSample a, CullSample b, float t) {
    return vec3(to_screen(mix(a.clip, b.clip, t)).xy, mix(a.view_z, b.view_z, t));
}

// The mask of the sections between two fractional rung indices.
uint get_section_mask(float from, float to, uint segments) {
    float sections_per_rung = 1.0 / float(count_section_segments(segments));
    uint first = uint((max(from, 0.0) + 0.01) * sections_per_rung), last = uint((min(to, float(segments)) - 0.01) * sections_per_rung);
    return (2u << max(first, last)) - (1u << min(first, 31));
}

// From a strand's width in bind space to the width that it is drawn with.
float compute_width_scale(PartData part, uint segments) {
    return part.motion.scale * (skips_points(part.groom, segments) ? compute_lod_width_scale(part.lod_error, float(segments)) : 1.0);
}

// Cohen-Sutherland outcode: a bit for each frustum plane that a sphere lies entirely outside.
uint compute_outcode(vec4 clip, vec4 radius) {
    // Two pixels of margin for the filter.
    radius.xy += 4.0 * abs(clip.w) / vec2(push.size);
    float w = clip.w + radius.w;
    uvec3 below = uvec3(lessThan(clip.xyz + radius.xyz, vec3(-w, -w, 0.0)));
    uvec3 bits = below | uvec3(greaterThan(clip.xyz - radius.xyz, vec3(w))) << 1;
    return bits.x | bits.y << 2 | bits.z << 4;
}

// The number of steps for a segment over the Hi-Z tiles, or zero if the test is inconclusive. The strand lies within
// `margin` metres of the segment.
float count_hiz_steps(CullSample a, CullSample b, float margin) {
    float min_w = min(a.clip.w, b.clip.w), margin_pixels = margin * push.focal_pixels / min_w;
    // An opaque view's Hi-Z tiles are dilated by one tile, so one lookup covers a step and the width to either side.
    float stride = IS_OPAQUE ? 2.0 * (push.hiz_tile_size - max(margin_pixels, 0.75)) : 0.75 * push.hiz_tile_size;
    vec2 extent = abs(to_screen(b.clip).xy - to_screen(a.clip).xy);
    float w_ratio = max(a.clip.w, b.clip.w) / min_w;
    float steps = ceil(max(extent.x, extent.y) * w_ratio / stride + 1e-3);
    bool is_conclusive = min_w > 0.0 && w_ratio < MAX_CULL_W_RATIO && margin_pixels < (IS_OPAQUE ? 0.9 : 2.0) * push.hiz_tile_size;
    return is_conclusive && steps <= MAX_CULL_STEPS ? steps : 0.0;
}

// The sections along a segment that pass the Hi-Z test.
uint find_unoccluded_sections(CullSample a, CullSample b, float steps, float margin, uint segments) {
    uint unoccluded = 0;
    float stride = 1.0 / steps, z_margin = 0.5 * stride * abs(b.view_z - a.view_z);
    for (float start = 0.0; start + 0.5 * stride < 1.0; start += stride) {
        vec3 middle = interpolate_screen(a, b, start + 0.5 * stride);
        if (middle.z - z_margin - margin > FloatRef(push.hiz).at[get_hiz_index(get_hiz_tile(middle.xy))]) continue;
        unoccluded |= get_section_mask(mix(a.rung, b.rung, start), mix(a.rung, b.rung, start + stride), segments);
    }
    return unoccluded;
}

// The sections adjacent to those rungs at which stochastic LOD selects the strand, as in `compute_rung_weights`.
uint find_selected_sections(Draw draw, GroomData groom, uint strand, CullSample a, CullSample b, float margin, float max_optical_depth, uint segments) {
    uint selected = 0;
    for (float rung = ceil(a.rung - 0.01); rung < b.rung + 0.01; rung++) {
        float sample_rung = rung + get_sample_offset(groom, strand, rung, segments);
        vec3 screen = interpolate_screen(a, b, (sample_rung - a.rung) / max(b.rung - a.rung, 0.5));
        screen.z -= margin / MAX_DEVIATION_FACTOR;
        if (sample_lod_optical_depth(draw, screen.xy, screen.z) > max_optical_depth) continue;
        selected |= get_section_mask(rung - 1.0, rung + 1.0, segments);
    }
    return selected;
}

uint cull_strand(Draw draw, PartData part, uint strand, GuideBinding binding, uint segments) {
    mat4 clip_from_eye = push.view.at[0].clip_from_eye, rows = transpose(clip_from_eye);
    vec4 clip_per_metre = vec4(length(rows[0].xyz), length(rows[1].xyz), length(rows[2].xyz), length(rows[3].xyz));
    uint cull_segments = choose_cull_segment_count(draw, part, segments);
    float span_count = float(part.groom.point_count - 1);
    float margin = part.groom.strands.at[strand].width * (IS_OPAQUE ? compute_width_scale(part, segments) : part.motion.scale);
    if (cull_segments < segments) margin += MAX_DEVIATION_FACTOR * compute_cull_tolerance(draw);
    float max_optical_depth = IS_OPAQUE ? INFINITE_DISTANCE : compute_max_optical_depth(draw, rank(strand));

    uint unoccluded = 0, selected = max_optical_depth == INFINITE_DISTANCE ? ~0u : 0, previous_outcode = ~0u;
    CullSample previous;
    [[dont_unroll]] for (uint index = 0; index <= cull_segments; index++) {
        float point_coordinate = get_point_coordinate(part.groom, index, cull_segments);
        if (cull_segments < segments && float(cull_segments) < span_count) point_coordinate = round(point_coordinate);
        vec3 position = IS_OPAQUE ? evaluate_strand(part.groom, part.motion, strand, binding, point_coordinate).xyz
                               : evaluate_part(part, strand, binding, point_coordinate, true).xyz;
        position += draw.origin;
        float rung = cull_segments < segments ? point_coordinate / span_count * float(segments) : float(index);
        CullSample current = CullSample(clip_from_eye * vec4(position, 1.0), dot(position, push.view.at[0].forward), rung);
        uint outcode = compute_outcode(current.clip, 2.0 * margin * clip_per_metre);
        if (index > 0) {
            bool is_inside = (outcode & previous_outcode) == 0;
            float steps = is_inside ? count_hiz_steps(previous, current, margin) : 0.0;
            uint segment_mask = get_section_mask(previous.rung, current.rung, segments);
            uint passed = steps > 0.0 ? find_unoccluded_sections(previous, current, steps, margin, segments) : is_inside ? segment_mask : 0;
            unoccluded |= passed;
            if (steps == 0.0) {
                selected |= segment_mask;
            } else if (passed != 0 && max_optical_depth != INFINITE_DISTANCE) {
                selected |= find_selected_sections(draw, part.groom, strand, previous, current, margin, max_optical_depth, segments);
            }
        }
        previous = current;
        previous_outcode = outcode;
    }
    return unoccluded & selected & get_section_mask(0.0, float(segments), segments);
}

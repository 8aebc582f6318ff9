// Shades the rungs of a batch.

#include "render/batch.glsl"
#include "render/oit_buffer.glsl"
#include "lighting/shade.glsl"

vec3 get_debug_colour(Draw draw, PartData part, FibrePoint point) {
    if (DEBUG == DEBUG_TANGENTS) return (0.5 + 0.5 * point.tangent) * (0.5 + 0.5 * point.tangent);
    if (DEBUG == DEBUG_DETAIL) return get_heat_colour(1.0 + log(min(draw.keep_fraction, 1.0)) / log(100.0));
    uint guide = DEBUG == DEBUG_GUIDES ? point.strand : part.groom.strands.at[point.strand].guides.x >> 8;
    return pow(unpackUnorm4x8(hash(guide)).rgb, vec3(2.0)) + 0.02;
}

// LOD segments lose the waves that decide a strand's brightness, so such a rung is shaded on the source curve.
// A near rung is moved only if its segments lose much, because its shadow belongs where it is drawn.
bool shades_on_source_curve(Batch batch) {
    return !IS_OPAQUE && skips_points(get_part(batch).groom, batch.cluster.segments * (batch.draw.strand_map.weight > 0.0 ? 2 : 1));
}

void sample_source_curve(PartData part, Rung rung, uint segments, inout FibrePoint point) {
    point.t += get_sample_offset(part.groom, rung.strand, float(rung.number), segments) / float(segments);
    float point_coordinate = point.t * float(part.groom.point_count - 1);
    uint first = min(uint(point_coordinate), part.groom.point_count - 2);
    point.bend_angle = 0.0;
    if (is_deformed(part)) {
        vec3 start = evaluate_deformed_strand(part.deformed, false, rung.strand, float(first)).xyz;
        vec3 end = evaluate_deformed_strand(part.deformed, false, rung.strand, float(first + 1)).xyz;
        point.position = evaluate_deformed_strand(part.deformed, part.groom.is_smooth != 0, rung.strand, point_coordinate).xyz;
        point.tangent = normalize_or(end - start, vec3(0.0, 1.0, 0.0));
        return;
    }
    RestPoint start = load_point(part.groom, rung.strand, first), end = load_point(part.groom, rung.strand, first + 1);
    vec3 rest = part.groom.strands.at[rung.strand].root + mix(start.offset, end.offset, point_coordinate - float(first));
    vec3 direction = end.offset - start.offset;
    float guide_t = mix(start.guide_t, end.guide_t, point_coordinate - float(first));
    point.position = deform_point_linear(part.groom, part.motion, rung.binding, rest, guide_t, direction);
    point.tangent = normalize_or(direction, vec3(0.0, 1.0, 0.0));
}

// `position` receives the point that was shaded, in hair space.
vec3 compute_rung_colour(Batch batch, Rung rung, uint lane, out vec3 position) {
    ViewData view = push.view.at[0];
    PartData part = get_part(batch);
    FibrePoint point;
    point.strand = rung.strand;
    point.t = float(rung.number) / float(batch.cluster.segments);
    point.width = part.mean_width * part.motion.scale;
    // Depth order from the grid favours deep strands, which only the grid's shadows were fitted to make up for.
    point.max_strand_weight = IS_OPAQUE ? 1.0 : batch.draw.strand_map.weight;
    if (shades_on_source_curve(batch)) {
        sample_source_curve(part, rung, batch.cluster.segments, point);
    } else {
        vec4 tangent_and_angle = compute_tangent_and_angle(rung, lane);
        point.position = rung_positions[lane].xyz;
        point.width = rung_positions[lane].w;
        point.tangent = tangent_and_angle.xyz;
        point.bend_angle = tangent_and_angle.w;
    }
    position = point.position;
    point.to_eye = view.is_orthographic != 0 ? -view.forward : normalize_or(-batch.draw.origin - point.position, -view.forward);
    vec3 radiance = DEBUG == 0 ? shade_rung(view.lighting, part, point) : get_debug_colour(batch.draw, part, point);
    return clamp(radiance, 0.0, MAX_RADIANCE);
}

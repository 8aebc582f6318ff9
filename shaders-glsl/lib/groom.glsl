// Reads and writes a groom's packed points.

#include "lib/groom.h"
#include "lib/spline.glsl"

struct RestPoint {
    vec3 offset; // m, from the root
    float guide_t; // 0 at the root to 1 at the tip, as a fraction of the guides' length
    float width; // as a fraction of the strand's maximum
};

RestPoint load_point(GroomData groom, uint strand, uint point) {
    uvec2 bits = groom.points.at[strand * groom.point_count + point];
    vec3 offset = vec3(unpackSnorm2x16(bits.x), unpackSnorm2x16(bits.y).x);
    vec2 unorms = unpackUnorm4x8(bits.y).zw;
    return RestPoint(offset * groom.extent, unorms.x, unorms.y);
}

uvec2 pack_point(RestPoint point, float extent) {
    vec3 offset = point.offset / extent;
    uint unorms = packUnorm4x8(vec4(0.0, 0.0, point.guide_t, point.width));
    return uvec2(packSnorm2x16(offset.xy), packSnorm2x16(vec2(offset.z, 0.0)) | unorms);
}

// The linear colour that the groom gives a strand, at the fraction `t` of its points.
vec3 sample_groom_colour(GroomData groom, uint strand, float t) {
    uint point = strand * groom.point_count + uint(t * float(groom.point_count - 1) + 0.5);
    vec3 encoded =
        unpackUnorm4x8(IS_NULL(groom.colours) ? groom.strands.at[strand].colour : groom.colours.at[point]).rgb;
    return encoded * encoded;
}

// A guide's rest position at the fraction `t` of its length.
vec3 sample_guide_rest_position(GroomData groom, uint guide, float t) {
    float coordinate = t * float(groom.guide_segments);
    uint segment = min(uint(coordinate), groom.guide_segments - 1);
    uint node = guide * (groom.guide_segments + 1) + segment;
    return mix(groom.guide_points.at[node], groom.guide_points.at[node + 1], coordinate - float(segment));
}

// A strand's rest pose at `coordinate`, a fractional point index.
RestPoint sample_rest_point(GroomData groom, uint strand, float coordinate) {
    uint last = groom.point_count - 1;
    uint point = min(uint(coordinate), last);
    float t = coordinate - float(point);
    RestPoint start = load_point(groom, strand, point);
    if (t == 0.0) return start;

    RestPoint end = load_point(groom, strand, min(point + 1, last));
    vec3 offset = mix(start.offset, end.offset, t);
    if (groom.is_smooth != 0) {
        vec3 previous = load_point(groom, strand, max(point, 1) - 1).offset;
        vec3 next = load_point(groom, strand, min(point + 2, last)).offset;
        offset = evaluate_catmull_rom(previous, start.offset, end.offset, next, t);
    }
    return RestPoint(offset, mix(start.guide_t, end.guide_t, t), mix(start.width, end.width, t));
}

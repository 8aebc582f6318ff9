// Reads and writes deformed points: a 16-bit offset from the root with a shared exponent, and an 8-bit width.

#include "lib/math.glsl"
#include "lib/spline.glsl"
#include "sim/deformed_strands.h"

// `width` is a fraction of the strand's.
uvec2 pack_deformed_point(vec3 offset, float width) {
    uint exponent = clamp(floatBitsToUint(max3(abs(offset))) >> 23, 64, 192) + 1;
    offset *= uintBitsToFloat(254 - exponent << 23);
    return uvec2(packSnorm2x16(offset.xy), packSnorm2x16(vec2(offset.z, 0.0)) | exponent << 16 | uint(255.0 * width + 0.5) << 24);
}

// The offset from the root, and the fraction of the strand's width.
vec4 load_deformed_point(DeformedStrands strands, uint strand, uint point) {
    uvec2 bits = Uvec2Ref(strands.points).at[strand * strands.point_count + point];
    vec3 offset = vec3(unpackSnorm2x16(bits.x), unpackSnorm2x16(bits.y).x);
    return vec4(offset * uintBitsToFloat((bits.y >> 16 & 0xff) << 23), float(bits.y >> 24) / 255.0);
}

// The position in hair space at a fractional point index of the groom, and the width there in bind space.
vec4 evaluate_deformed_strand(DeformedStrands strands, bool is_smooth, uint strand, float point_coordinate) {
    point_coordinate *= float(strands.subdivisions);
    uint last = strands.point_count - 1, point = min(uint(point_coordinate), last);
    float t = point_coordinate - float(point);
    vec4 root = Vec4Ref(strands.roots).at[strand], result = load_deformed_point(strands, strand, point);
    if (t > 0.0) {
        vec4 start = result, end = load_deformed_point(strands, strand, min(point + 1, last));
        result = mix(start, end, t);
        if (is_smooth) {
            vec3 before = load_deformed_point(strands, strand, max(point, 1) - 1).xyz;
            vec3 after = load_deformed_point(strands, strand, min(point + 2, last)).xyz;
            result.xyz = evaluate_catmull_rom(before, start.xyz, end.xyz, after, t);
        }
    }
    return vec4(root.xyz + result.xyz, root.w * result.w);
}

// Evaluates a deformed strand.

#include "lib/groom.glsl"
#include "lib/math.glsl"
#include "sim/guide_interpolation.glsl"

// The position in hair space at a fractional point index, and the width there in bind space.
vec4 evaluate_strand(GroomData groom, Motion motion, uint strand, GuideBinding follower, float point_coordinate) {
    RestPoint rest = sample_rest_point(groom, strand, point_coordinate);
    vec3 position = deform_point(groom, motion, follower, groom.strands.at[strand].root + rest.offset, rest.guide_t);
    return vec4(position, rest.width * groom.strands.at[strand].width);
}

// The same, with linear blending of the guides.
vec4 evaluate_strand_linear(GroomData groom, Motion motion, uint strand, GuideBinding follower, float point_coordinate) {
    RestPoint rest = sample_rest_point(groom, strand, point_coordinate);
    vec3 direction = vec3(0.0), point = groom.strands.at[strand].root + rest.offset;
    vec3 position = deform_point_linear(groom, motion, follower, point, rest.guide_t, direction);
    return vec4(position, rest.width * groom.strands.at[strand].width);
}

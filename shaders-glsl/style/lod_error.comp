#version 460
// Fills a groom's LOD error table, once. Workgroup x is the level, and each invocation measures one strand.

#include "lib/prelude.glsl"
#include "lib/groom.glsl"
#include "lib/math.glsl"
#include "style/lod_error.h"

const uint SAMPLE_COUNT = 256;
layout(local_size_x = SAMPLE_COUNT) in;

PUSH(LodErrorPush);

shared vec2 lane_sums[SAMPLE_COUNT]; // deviation and length

void main() {
    GroomData groom = push.groom.at[0];
    uint lane = gl_LocalInvocationIndex;
    uint level = gl_WorkGroupID.x;
    uint strand = uint(uint64_t(lane) * groom.strand_count / SAMPLE_COUNT);
    uint segment_count = 1u << level;
    float stride = float(groom.point_count - 1) / float(segment_count);

    vec2 sums = vec2(0.0);
    vec3 start = sample_rest_point(groom, strand, 0.0).offset;
    for (uint i = 0; i < segment_count; i++) {
        vec3 end = sample_rest_point(groom, strand, float(i + 1) * stride).offset;
        // A random parameter, because the midpoint can alias with the period of a curl.
        vec3 curve_point = sample_rest_point(groom, strand, (float(i) + mix(0.25, 0.75, random(i, strand))) * stride).offset;
        float deviation = length(cross(curve_point - start, normalize_or(end - start, vec3(0.0, 1.0, 0.0))));
        sums += vec2(deviation / float(segment_count), distance(start, end));
        start = end;
    }
    lane_sums[lane] = sums;
    barrier();

    if (lane != 0) return;
    for (uint i = 1; i < SAMPLE_COUNT; i++) sums += lane_sums[i];
    push.lod_error.at[0].deviation[level] = sums.x / float(SAMPLE_COUNT);
    push.lod_error.at[0].total_length[level] = sums.y / float(SAMPLE_COUNT);
}

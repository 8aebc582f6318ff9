// The push constant, noise functions and ramps of the styling passes.

#include "lib/prelude.glsl"
#include "lib/field.glsl"
#include "lib/groom.glsl"
#include "style/bake.h"

layout(local_size_x = BAKE_GROUP_SIZE) in;
PUSH(BakeDataRef);
#define job push.at[0]

const float TAU = 2.0 * PI;
const float SKIN_CLEARANCE = 0.001; // m, between hair and skin

// In [0, 1), for one strand. Each stream is independent of the others.
float random_for_strand(uint strand, uint stream) { return random(strand, stream + 64 * job.seed); }

// Three values in [-1, 1].
vec3 random3(uint key) { return vec3((uvec3(hash(key)) >> uvec3(0, 10, 20)) & 1023) / 511.5 - 1.0; }

uint hash_cell(ivec3 cell, uint salt) { return hash(uint(cell.x) + hash(uint(cell.y) + hash(uint(cell.z) + salt))); }

// 1D noise within about ±1: a quadratic B-spline with a random control point at each integer `x`.
vec3 spline_noise(float x, uint strand, uint stream) {
    uint key = hash(strand + hash(stream + 64 * job.seed));
    x += float(key & 255) / 256.0;
    key += uint(x);
    float t = fract(x);
    vec3 centre = random3(key + 1);
    return 1.5 * (centre + 0.5 * (square(1.0 - t) * (random3(key) - centre) + t * t * (random3(key + 2) - centre)));
}

// 3D value noise, within ±1.
vec3 value_noise(vec3 position, uint stream) {
    vec3 t = smoothstep(0.0, 1.0, fract(position));
    vec3 sum = vec3(0.0);
    for (int corner = 0; corner < 8; corner++) {
        ivec3 offset = (ivec3(corner) >> ivec3(0, 1, 2)) & 1;
        vec3 weights = mix(1.0 - t, t, vec3(offset));
        sum += weights.x * weights.y * weights.z *
               random3(hash_cell(ivec3(floor(position)) + offset, stream + 64 * job.seed));
    }
    return sum;
}

// Monotone cubic Hermite interpolation of the keys, with harmonic-mean slopes, which never overshoots them.
float evaluate_ramp(float keys[RAMP_KEY_COUNT], float t) {
    float x = saturate(t) * float(RAMP_KEY_COUNT - 1);
    float value = keys[0];
    [[unroll]] for (uint key = 0; key < RAMP_KEY_COUNT - 1; key++) {
        float delta = keys[key + 1] - keys[key];
        float span_t = saturate(x - float(key));
        vec2 adjacent = vec2(key == 0 ? delta : keys[key] - keys[max(key, 1) - 1],
                             key == RAMP_KEY_COUNT - 2 ? delta
                                                       : keys[min(key + 2, RAMP_KEY_COUNT - 1)] - keys[key + 1]);
        vec2 slopes = 2.0 * max(adjacent * delta, 0.0) * sign(delta) / max(abs(adjacent + delta), 1e-6);
        value += span_t * (delta + (1.0 - span_t) * mix(slopes.x - delta, delta - slopes.y, span_t));
    }
    return value;
}

float evaluate_effect(EffectData effect, float t) { return effect.amount * evaluate_ramp(effect.ramp, t); }

vec3 load_root(uint strand) { return job.base.strands.at[strand].root; }

// A strand before styling, where t = 1 is the cut. The result's offset is a position in bind space.
RestPoint sample_base_point(uint strand, float t) {
    bool is_grown = !IS_NULL(job.cut_fractions);
    float cut_fraction = is_grown ? job.cut_fractions.at[strand] : 1.0;
    RestPoint point = sample_rest_point(job.base, strand, t * cut_fraction * float(job.base.point_count - 1));
    return RestPoint(load_root(strand) + point.offset, is_grown ? t : point.guide_t, point.width);
}

vec3 sample_base_position(uint strand, float t) { return sample_base_point(strand, t).offset; }

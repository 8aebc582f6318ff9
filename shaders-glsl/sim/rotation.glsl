// Unit quaternions and similarity transforms.

#include "lib/math.glsl"
#include "sim/shape.h"

const vec4 QUAT_IDENTITY = vec4(0.0, 0.0, 0.0, 1.0);

vec4 quat_conjugate(vec4 q) { return vec4(-q.xyz, q.w); }

// `second` after `first`.
vec4 quat_multiply(vec4 second, vec4 first) {
    return vec4(second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz),
                second.w * first.w - dot(second.xyz, first.xyz));
}

// Whichever of q and -q is nearer to `other`.
vec4 quat_match_hemisphere(vec4 q, vec4 other) { return dot(q, other) < 0.0 ? -q : q; }

vec4 quat_nlerp(vec4 a, vec4 b, float t) { return normalize(mix(a, quat_match_hemisphere(b, a), t)); }

// Applies the shortest arc to `rotation`, so that it takes `rest` to the direction of `edge`: parallel transport in
// time (Bergou et al. 2010).
vec4 quat_align(vec4 rotation, vec3 rest, vec3 edge) {
    vec3 from = normalize_or(rotate(rotation, rest), vec3(0.0));
    vec3 to = normalize_or(edge, from);
    vec4 arc = vec4(cross(from, to), 1.0 + dot(from, to));
    if (arc.w < 1e-6) arc = vec4(perpendicular(from), 0.0);
    return normalize(quat_multiply(arc, rotation));
}

// Shepperd 1978: start from the largest component.
vec4 quat_from_matrix(mat3 m) {
    vec3 skew = vec3(m[1].z - m[2].y, m[2].x - m[0].z, m[0].y - m[1].x);
    vec3 sums = vec3(m[1].z + m[2].y, m[2].x + m[0].z, m[0].y + m[1].x);
    float trace = m[0].x + m[1].y + m[2].z;
    vec4 squares = 1.0 + vec4(2.0 * vec3(m[0].x, m[1].y, m[2].z) - trace, trace);
    float largest = max(max3(squares.xyz), squares.w);
    if (squares.w == largest) return normalize(vec4(skew, squares.w));
    if (squares.x == largest) return normalize(vec4(squares.x, sums.z, sums.y, skew.x));
    if (squares.y == largest) return normalize(vec4(sums.z, squares.y, sums.x, skew.y));
    return normalize(vec4(sums.y, sums.x, squares.z, skew.z));
}

vec3 apply_similarity(Similarity transform, vec3 offset) {
    return transform.position + rotate(transform.rotation, offset * transform.scale);
}

vec3 apply_inverse_similarity(Similarity transform, vec3 point) {
    return rotate(quat_conjugate(transform.rotation), point - transform.position) / transform.scale;
}

// Exact when a equals b. The scale is that of b.
Similarity mix_similarities(Similarity a, Similarity b, float t) {
    vec4 change = b.rotation - quat_match_hemisphere(a.rotation, b.rotation);
    vec3 position = b.position + (b.position - a.position) * (t - 1.0);
    return Similarity(normalize(b.rotation + change * (t - 1.0)), position, b.scale);
}

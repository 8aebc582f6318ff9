// Small functions that many shaders share.

const float PI = 3.14159265;

float square(float x) { return x * x; }

float saturate(float x) { return clamp(x, 0.0, 1.0); }

float max3(vec3 v) { return max(v.x, max(v.y, v.z)); }

float min3(vec3 v) { return min(v.x, min(v.y, v.z)); }

float luminance(vec3 colour) { return dot(colour, vec3(0.2126, 0.7152, 0.0722)); }

uint div_ceil(uint count, uint divisor) { return (count + divisor - 1) / divisor; }

vec3 normalize_or(vec3 v, vec3 fallback) {
    float length_squared = dot(v, v);
    return length_squared > 1e-30 ? v * inversesqrt(length_squared) : fallback;
}

// A unit vector perpendicular to the unit vector `n` (Duff et al. 2017).
vec3 perpendicular(vec3 n) {
    float z_sign = n.z >= 0.0 ? 1.0 : -1.0;
    float a = -1.0 / (z_sign + n.z);
    return vec3(1.0 + z_sign * n.x * n.x * a, z_sign * n.x * n.y * a, -z_sign * n.x);
}

// Rotates by a unit quaternion.
vec3 rotate(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

// The PCG output permutation (O'Neill 2014).
uint hash(uint x) {
    uint state = x * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28) + 4u)) ^ state) * 277803737u;
    return (word >> 22) ^ word;
}

// In [0, 1). Each stream is independent of the others.
float random(uint index, uint stream) { return float(hash(index + hash(stream)) >> 8) / 16777216.0; }

// Maps 32 random bits to [-0.5, 0.5).
float to_signed_fraction(uint bits) { return uintBitsToFloat(bits >> 9 | 0x3f800000) - 1.5; }

// Van der Corput sequence: a value in [0, 1) for each index. In Morton order, the items below any threshold are evenly
// distributed in space.
float rank(uint index) { return float(bitfieldReverse(index) >> 8) / 16777216.0; }

// Two signed sums in one 64-bit word, so that one atomic adds to both.
uint64_t pack_signed_pair(ivec2 pair) { return uint64_t(int64_t(pair.x) + (int64_t(pair.y) << 32)); }

ivec2 unpack_signed_pair(uvec2 words) { return ivec2(words.x, words.y + (words.x >> 31)); }

// Heat map: blue at 0, green, then red at 1.
vec3 get_heat_colour(float x) { return pow(clamp(1.5 - abs(4.0 * saturate(x) - vec3(3.0, 2.0, 1.0)), 0.0, 1.0), vec3(2.0)); }

// G-buffer packing. Depth is reversed, so zero is the background.

#include "lib/math.glsl"

const int MSAA_SAMPLE_COUNT = 4;
const float HALF_MAX = 65504.0;

struct GBufferTexel {
    vec3 normal;
    float sky_visibility;
    vec3 albedo;
    float roughness;
};

// Octahedral encoding of a direction (Cigolle et al. 2014), onto the unit square.
vec2 encode_octahedral(vec3 n) {
    n /= abs(n.x) + abs(n.y) + abs(n.z);
    vec2 signs = mix(vec2(-1.0), vec2(1.0), greaterThanEqual(n.xy, vec2(0.0)));
    return 0.5 + 0.5 * (n.z >= 0.0 ? n.xy : (1.0 - abs(n.yx)) * signs);
}

vec3 decode_octahedral(vec2 encoded) {
    vec2 p = 2.0 * encoded - 1.0;
    float z = 1.0 - abs(p.x) - abs(p.y);
    return normalize(vec3(p + sign(p) * min(z, 0.0), z));
}

// x: normal in 2 x 12 bits, sky visibility in 8. y: sqrt(albedo) and roughness in 4 x 8 bits.
uvec2 pack_gbuffer(GBufferTexel surface) {
    uvec2 normal = uvec2(encode_octahedral(surface.normal) * 4095.0 + 0.5);
    uint sky_visibility = uint(saturate(surface.sky_visibility) * 255.0 + 0.5);
    return uvec2(normal.x | normal.y << 12 | sky_visibility << 24,
                 packUnorm4x8(vec4(sqrt(max(surface.albedo, 0.0)), surface.roughness)));
}

GBufferTexel unpack_gbuffer(uvec2 packed_texel) {
    vec3 normal = decode_octahedral(vec2(uvec2(packed_texel.x, packed_texel.x >> 12) & 4095u) / 4095.0);
    vec4 material = unpackUnorm4x8(packed_texel.y);
    return GBufferTexel(normal, float(packed_texel.x >> 24) / 255.0, material.rgb * material.rgb, material.a);
}

// Whether depths a and b are within 8 pixel widths of each other.
bool is_same_surface(float a, float b, float pixel_angle) {
    return abs(a - b) <= min(8.0 * pixel_angle, 0.5) * max(a, b);
}

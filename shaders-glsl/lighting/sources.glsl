// Unshadowed incident light, from the lights and from the sky.

#include "lib/math.glsl"
#include "lighting/half_table.glsl"
#include "lighting/lighting.h"

struct LightSample {
    vec3 to_light;
    float falloff; // multiplies the light's intensity
    float angular_radius;
};

LightSample sample_light(LightData light, vec3 position) {
    if (light.is_sun != 0) return LightSample(light.position, 1.0, light.radius);
    vec3 offset = light.position - position, to_light = normalize_or(offset, vec3(0.0, 1.0, 0.0));
    float inverse_distance = inversesqrt(max(dot(offset, offset), square(max(light.radius, 1e-3))));
    float cone = saturate(dot(light.cone_axis, to_light) + light.cone_offset);
    return LightSample(to_light, square(cone * inverse_distance), light.radius * inverse_distance);
}

// Bilinear radiance, relative to the sky's gain.
vec3 sample_sky(SkyData sky, vec3 direction) {
    if (IS_NULL(sky.texels)) return vec3(1.0);
    direction = sky.map_from_world * direction;
    float u = atan(direction.x, 1e-9 - direction.z) / (2.0 * PI) + 1.5;
    float v = acos(clamp(direction.y, -1.0, 1.0)) / PI;
    vec2 texel_position = vec2(u * SKY_WIDTH - 0.5, clamp(v * SKY_HEIGHT - 0.5, 0.0, SKY_HEIGHT - 1.001));
    vec3 sum = vec3(0.0);
    [[unroll]] for (uint corner = 0; corner < 4; corner++) {
        uvec2 texel = uvec2(texel_position) + uvec2(corner & 1, corner >> 1);
        vec2 weights = 1.0 - abs(texel_position - texel);
        sum += weights.x * weights.y * unpack_half4(sky.texels.at[texel.y * SKY_WIDTH + texel.x % SKY_WIDTH]).rgb;
    }
    return sum;
}

#version 460
// Lambertian shading under one sun and a uniform sky, attenuated by the hair's shadow mask.

#include "examples/body.glsl"

const vec3 ALBEDO = vec3(0.62, 0.5, 0.44);
const float PI = 3.14159265;

layout(binding = 0, rgba16f) uniform readonly image2D hair_shadow;
layout(location = 0) in vec3 normal;
layout(location = 0) out vec4 colour;

void main() {
    vec4 transmittance = imageLoad(hair_shadow, ivec2(gl_FragCoord.xy));
    float n_dot_l = max(dot(normalize(normal), toward_sun), 0.0);
    colour = vec4(ALBEDO * (sun_irradiance * n_dot_l / PI * transmittance.r + sky_radiance * transmittance.a), 1.0);
}

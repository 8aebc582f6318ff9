#version 460
// Deferred shading of the characters, and the background.

#include "lib/prelude.glsl"
#include "offline/scene_renderer.h"
#include "offline/shadow.glsl"
#include "offline/gbuffer.glsl"

layout(local_size_x = TILE_SIZE, local_size_y = TILE_SIZE) in;
PUSH(ShadePush);
layout(binding = 0) uniform sampler2D depth_image;
layout(binding = 1) uniform usampler2D gbuffer;
layout(binding = 2) uniform sampler2D shadow_mask_0;
layout(binding = 3) uniform sampler2D environment;
layout(binding = 4) uniform sampler2D shadow_map_0;
layout(binding = 5) uniform sampler2D shadow_map_1;
layout(binding = 6) uniform sampler2D shadow_map_2;
layout(binding = 7) uniform sampler2D shadow_mask_1;
layout(binding = 8) uniform sampler2D shadow_mask_2;
layout(binding = 12, rgba16f) uniform image2D colour_image;

#define constants push.constants.at[0]

// Wrap lighting: how far past the terminator light extends, as a cosine. Red scatters farthest under skin.
const vec3 WRAP = vec3(0.30, 0.17, 0.12);
// The fraction of a light's irradiance that is reflected back by the rest of the body.
const float BOUNCE_FRACTION = 0.06;
// Fresnel reflectance at normal incidence.
const float F0 = 0.035;

vec3 evaluate_background(vec2 clip, vec2 size) {
    if (constants.background == BACKGROUND_STUDIO) {
        vec2 from_centre = (clip - vec2(-0.12, -0.2)) * size / sqrt(size.x * size.y);
        return mix(vec3(0.018, 0.021, 0.027), vec3(0.1, 0.105, 0.118),
                   exp(-0.9 * dot(from_centre, from_centre)));
    }
    if (constants.background == BACKGROUND_UNIFORM) return constants.environment_scale;
    vec3 direction = normalize(constants.environment_from_world * (constants.eye_from_clip * vec4(clip, 1.0, 1.0)).xyz);
    vec2 uv = vec2(0.5 + atan(direction.x, -direction.z) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
    float margin = 0.5 / textureSize(environment, 0).y;
    return constants.environment_scale *
           textureLod(environment, vec2(uv.x, clamp(uv.y, margin, 1.0 - margin)), 0.0).rgb;
}

vec3 sample_ambient_radiance(vec3 normal) {
    vec2 coordinates = min(encode_octahedral(normal), 0.9999) * (IRRADIANCE_MAP_SIZE - 1);
    vec2 blend = fract(coordinates);
    uint row0 = uint(coordinates.x) + uint(coordinates.y) * IRRADIANCE_MAP_SIZE;
    uint row1 = row0 + IRRADIANCE_MAP_SIZE;
    return mix(mix(constants.irradiance_map[row0], constants.irradiance_map[row0 + 1], blend.x),
               mix(constants.irradiance_map[row1], constants.irradiance_map[row1 + 1], blend.x), blend.y) *
           constants.environment_scale / PI;
}

// Multi-bounce ambient occlusion (GTAO, Jimenez et al. 2016, equation 10).
vec3 apply_multi_bounce(float sky_visibility, vec3 albedo) {
    vec3 cubic = 2.0404 * albedo - 0.3324, quadratic = 0.6417 - 4.7951 * albedo, linear = 2.7552 * albedo + 0.6903;
    return max(vec3(sky_visibility),
               ((cubic * sky_visibility + quadratic) * sky_visibility + linear) * sky_visibility);
}

// Schlick's approximation.
float evaluate_fresnel(float cosine, float f90) { return mix(F0, f90, pow(1.0 - saturate(cosine), 5.0)); }

float compute_f90(GBufferTexel surface) { return max(square(1.0 - surface.roughness), F0); }

// The GGX BRDF times n_dot_l, widened by light_angle, the light's angular radius in radians.
float evaluate_specular(GBufferTexel surface, vec3 to_eye, vec3 to_light, float light_angle) {
    vec3 half_vector = normalize_or(to_eye + to_light, surface.normal);
    float alpha = min(max(square(surface.roughness), 0.02) + 0.5 * light_angle, 1.0);
    float n_dot_l = saturate(dot(surface.normal, to_light));
    float n_dot_v = max(dot(surface.normal, to_eye), 0.1);
    float distribution = square(alpha / (square(dot(surface.normal, half_vector)) * (alpha * alpha - 1.0) + 1.0)) / PI;
    float visibility = 0.5 / mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha);
    // F90 falls with roughness: a bright rim would be thinner than a pixel, and would alias.
    return distribution * visibility * evaluate_fresnel(dot(half_vector, to_eye), compute_f90(surface)) * n_dot_l;
}

// The radiance reflected from light `index`. `shadow_mask` holds the hair's transmittance: of the light in RGB, and of
// ambient light in alpha.
vec3 shade_light(uint index, sampler2D shadow_map, sampler2D shadow_mask, GBufferTexel surface, vec3 position) {
    if (index >= constants.light_count) return vec3(0.0);
    vec4 hair_transmittance = texelFetch(shadow_mask, ivec2(gl_GlobalInvocationID), 0);
    SurfaceLight light = constants.lights[index];
    vec3 offset = light.is_sun != 0 ? light.position : light.position - position;
    float light_distance = max(length(offset), 1e-4);
    float light_angle = light.radius / light_distance;
    vec3 to_light = offset / light_distance;
    float spot_falloff =
        (-dot(to_light, light.axis) - light.cos_outer) / max(light.cos_inner - light.cos_outer, 1e-4);
    vec3 irradiance = light.intensity * square(saturate(spot_falloff) / light_distance);

    float cosine = dot(surface.normal, to_light);
    vec3 light_visibility = hair_transmittance.rgb;
    if (cosine > -WRAP.r) {
        light_visibility *=
            sample_shadow_map(shadow_map, light.shadow_from_eye, position, surface.normal, to_light, light_angle);
    }
    vec3 wrapped = clamp(cosine + WRAP, vec3(0.0), 2.0 * WRAP);
    vec3 diffuse =
        max(wrapped * wrapped / (4.0 * WRAP), cosine) * pow(light_visibility + 1e-6, vec3(0.85, 1.0, 1.08));
    vec3 bounced =
        BOUNCE_FRACTION * surface.albedo * surface.sky_visibility * hair_transmittance.a * (1.0 + 0.6 * cosine);
    vec3 specular = light_visibility * evaluate_specular(surface, -normalize(position), to_light, light_angle);
    return irradiance * (surface.albedo / PI * (diffuse + bounced) + specular);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID);
    ivec2 size = imageSize(colour_image);
    if (any(greaterThanEqual(pixel, size))) return;
    vec2 clip = 2.0 * (pixel + 0.5) / size - 1.0;
    float depth = texelFetch(depth_image, pixel, 0).r;
    if (depth == 0.0) {
        bool is_transparent = constants.background == BACKGROUND_TRANSPARENT;
        imageStore(colour_image, pixel,
                   is_transparent ? vec4(0.0) : vec4(min(evaluate_background(clip, size), HALF_MAX), 1.0));
        return;
    }
    vec4 unprojected = constants.eye_from_clip * vec4(clip, depth, 1.0);
    vec3 position = unprojected.xyz / unprojected.w;
    vec3 to_eye = -normalize(position);
    GBufferTexel surface = unpack_gbuffer(texelFetch(gbuffer, pixel, 0).rg);
    // Interpolated normals face slightly away near silhouettes. Beyond this threshold they belong to a back face.
    if (dot(surface.normal, to_eye) < -0.5) surface.normal = -surface.normal;

    vec3 colour;
    if (constants.is_first_dispatch != 0) {
        vec3 ambient_visibility = apply_multi_bounce(surface.sky_visibility, surface.albedo);
        vec3 diffuse = surface.albedo * ambient_visibility * sample_ambient_radiance(surface.normal);
        float fresnel = evaluate_fresnel(dot(surface.normal, to_eye), compute_f90(surface));
        vec3 ambient_specular =
            sample_ambient_radiance(reflect(-to_eye, surface.normal)) * fresnel * square(surface.sky_visibility);
        colour = (diffuse + ambient_specular) * texelFetch(shadow_mask_0, pixel, 0).a;
    } else {
        colour = imageLoad(colour_image, pixel).rgb;
    }
    colour += shade_light(0, shadow_map_0, shadow_mask_0, surface, position);
    colour += shade_light(1, shadow_map_1, shadow_mask_1, surface, position);
    colour += shade_light(2, shadow_map_2, shadow_mask_2, surface, position);
    imageStore(colour_image, pixel, vec4(min(colour, HALF_MAX), 1.0));
}

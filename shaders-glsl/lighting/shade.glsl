// The radiance from one point of a fibre toward the eye.

#include "lighting/pigment.glsl"
#include "lighting/scattering.glsl"
#include "lighting/sources.glsl"
#include "lighting/part.h"

const uint PENUMBRA_STREAM = 200;

struct FibrePoint {
    uint strand;
    float t; // 0 at the root to 1 at the tip
    vec3 position; // hair space
    vec3 tangent; // unit, toward the tip
    vec3 to_eye; // unit
    float bend_angle; // rad, between the tangents at this rung and the next
    float width; // m
    float max_strand_weight; // upper bound on the weight of the strand shadows against the grid's
};

Fibre make_fibre(MaterialData material, vec3 sqrt_absorption) {
    return Fibre(sqrt_absorption * sqrt_absorption, material.variance, 0.0, material.logistic_scale, material.tilt);
}

// Each strand samples its own point of a light's disc, so that the strands in a pixel integrate the penumbra.
ShadowSample sample_shadow(LightingData lighting, uint island, uint light, FibrePoint point, TrilinearStencil stencil,
                           vec3 fibre_transmittance) {
    float angle = 2.0 * PI * random(point.strand, PENUMBRA_STREAM);
    vec2 jitter = sqrt(random(point.strand, PENUMBRA_STREAM + 1)) * vec2(cos(angle), sin(angle));
    ShadowSample shadow = sample_own_shadow(lighting, island, light, point.position, point.width, point.max_strand_weight, jitter, fibre_transmittance);
    add_volume_lighting(lighting, light, stencil, shadow);
    return shadow;
}

// The mean radiance of the visible sky on the fibre's specular cone, from four azimuths.
vec3 sample_sky_reflection(SkyData sky, MediumSample medium, float tilt, FibrePoint point) {
    float sin_inclination = dot(point.tangent, point.to_eye);
    vec3 normal = normalize_or(point.to_eye - sin_inclination * point.tangent, perpendicular(point.tangent));
    sin_inclination = clamp(-sin_inclination - 2.0 * tilt * cos_from_sin(sin_inclination), -1.0, 1.0);
    vec4 sum = vec4(0.0);
    [[dont_unroll]] for (float azimuth = -1.5; azimuth < 2.0; azimuth += 1.0) {
        vec3 radial = normal * cos(azimuth) + cross(point.tangent, normal) * sin(azimuth);
        vec3 direction = point.tangent * sin_inclination + radial * cos_from_sin(sin_inclination);
        // Visibility in this direction, from its first two bands of spherical harmonics.
        float weight = max(medium.sky_visibility + 3.0 * dot(medium.bent_normal, direction),
                           MIN_SKY_REFLECTION_WEIGHT * medium.sky_visibility + 1e-6);
        sum += weight * vec4(sample_sky(sky, direction), 1.0);
    }
    return sum.rgb / sum.w;
}

vec3 shade_sky_light(LightingData lighting, MediumSample medium, NetworkInputs inputs, Fibre fibre, vec2 lobe_albedos,
                     FibreTransmittance transmittance, FibrePoint point) {
    Transport transport = compute_sky_transport(inputs, transmittance);
    vec3 reflected, transmitted;
    compute_fibre_albedos(lobe_albedos, fibre, dot(point.tangent, point.to_eye), reflected, transmitted);
    if (!IS_NULL(lighting.sky.texels)) {
        reflected *= sample_sky_reflection(lighting.sky, medium, fibre.tilt, point);
        transmitted *= sample_sky(lighting.sky, -point.to_eye);
    }
    return lighting.sky.gain *
           (transport.direct_transmittance.x * reflected + transport.direct_transmittance.y * transmitted +
            transport.multiple_scattering * medium.sky_radiance);
}

vec3 shade_marschner(LightingData lighting, uint island, MaterialData material, vec3 sqrt_absorption, FibrePoint point) {
    Fibre fibre = make_fibre(material, sqrt_absorption);
    vec3 own_transmittance = compute_chord_transmittance(sqrt_absorption);
    MediumSample medium = sample_medium(lighting, island, point.position, point.to_eye, own_transmittance);
    vec2 lobe_albedos = load_lobe_albedos(lighting.fibre_table, dot(point.tangent, point.to_eye));
    NetworkInputs sky_inputs = encode_sky_inputs(medium, fibre, lobe_albedos.y, point.tangent, point.to_eye);
    vec3 radiance = vec3(0.0);
    if (max3(lighting.sky.gain) > 0.0) {
        FibreTransmittance transmittance = FibreTransmittance(own_transmittance, medium.fibre_transmittance);
        radiance = shade_sky_light(lighting, medium, sky_inputs, fibre, lobe_albedos, transmittance, point);
    }

    [[dont_unroll]] for (uint index = 0; index < lighting.light_count; index++) {
        LightData light = lighting.lights.at[island * lighting.light_count + index];
        LightSample incident = sample_light(light, point.position);
        if (incident.falloff == 0.0) continue;
        ShadowSample shadow = sample_shadow(lighting, island, index, point, medium.stencil, medium.fibre_transmittance);
        NetworkInputs inputs =
            encode_light_inputs(sky_inputs, medium, shadow, fibre, point.width, point.tangent, point.to_eye, incident.to_light);
        if (inputs.visibility + inputs.scattering_estimate < MIN_LIGHT_CONTRIBUTION) {
            continue;
        }
        Transport transport = compute_light_transport(inputs, FibreTransmittance(own_transmittance, shadow.fibre_transmittance));

        // Specular antialiasing: a highlight narrower than the bend between two rungs is sampled by only some strands.
        fibre.blur_variance =
            square(LOBE_BLUR_PER_BEND_ANGLE * point.bend_angle * length(incident.to_light + point.to_eye)) +
            square(LOBE_BLUR_PER_LIGHT_RADIUS * incident.angular_radius);
        vec3 single_scattering =
            transport.direct_transmittance.x > MIN_DIRECT_TRANSMITTANCE
                ? evaluate_fibre_bsdf(lighting.fibre_table, fibre, point.tangent, point.to_eye, incident.to_light)
                : vec3(0.0);
        radiance += light.intensity * incident.falloff *
                    (transport.direct_transmittance.x * single_scattering + transport.multiple_scattering);
    }
    return radiance;
}

vec3 shade_kajiya_kay(LightingData lighting, uint island, MaterialData material, vec3 sqrt_absorption, FibrePoint point) {
    vec3 colour = exp(-material.albedo_exponent * sqrt_absorption);
    vec3 ambient;
    TrilinearStencil stencil;
    if (material.is_shadowed != 0) {
        stencil = make_brick_stencil(lighting.grids.at[island], point.position);
        ambient = sample_trilinear(Uvec4Ref(lighting.ambient_volume), stencil).low.rgb;
    } else {
        ambient = sample_sky(lighting.sky, point.to_eye);
    }
    vec3 radiance = colour * lighting.sky.gain * ambient;
    [[dont_unroll]] for (uint index = 0; index < lighting.light_count; index++) {
        LightData light = lighting.lights.at[island * lighting.light_count + index];
        LightSample incident = sample_light(light, point.position);
        if (material.is_shadowed != 0) {
            ShadowSample shadow = sample_shadow(lighting, island, index, point, stencil, vec3(0.0));
            incident.falloff *= shadow.visibility * compute_forward_transmittance(shadow.optical_depth);
        }
        radiance += light.intensity * incident.falloff *
                    evaluate_kajiya_kay(colour, material.specular_colour, material.shininess, point.tangent,
                                        point.to_eye, incident.to_light);
    }
    return radiance;
}

// Radiance, averaged over the fibre's width.
vec3 shade_rung(uint64_t lighting_address, PartData part, FibrePoint point) {
    LightingData lighting = LightingDataRef(lighting_address).at[0];
    MaterialData material = part.material;
    vec3 sqrt_absorption = evaluate_pigment(part.groom, material, point.strand, point.t);
    // The noise is in bind space, so that a strand keeps its glint as the head rotates.
    vec3 noise = mat3(part.motion.hair_from_bind) * get_random_vector(point.strand, TANGENT_STREAM) / part.motion.scale;
    point.tangent = normalize(point.tangent + TANGENT_NOISE_SCALE * material.tangent_noise * noise);
    vec3 radiance = is_model(material.model, MODEL_KAJIYA_KAY)
                        ? shade_kajiya_kay(lighting, part.island, material, sqrt_absorption, point)
                        : shade_marschner(lighting, part.island, material, sqrt_absorption, point);
    return radiance * (1.0 - material.root_darkening * (1.0 - point.t));
}

// The luminance-weighted mean unit direction to the lights, for shading across strands that are several pixels wide.
vec3 compute_key_light_direction(uint64_t lighting_address, PartData part, vec3 position) {
    LightingData lighting = LightingDataRef(lighting_address).at[0];
    vec3 sum = vec3(0.0);
    for (uint index = 0; index < lighting.light_count; index++) {
        LightData light = lighting.lights.at[part.island * lighting.light_count + index];
        LightSample incident = sample_light(light, position);
        sum += incident.to_light * incident.falloff * luminance(light.intensity);
    }
    return normalize_or(sum, vec3(0.0, 1.0, 0.0));
}

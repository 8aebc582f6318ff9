// Multiple scattering, and a correction to direct shadows for clumps finer than the density grid.
//
// Small multilayer perceptrons (MLPs), fitted to a path tracer by tools/fit_scattering, map the results of the lighting
// passes to the amount of light at each scattering order. The amounts do not depend on colour: absorption is applied
// analytically afterwards. No feature has a unit of length, so the result does not depend on the scene's scale. The
// literals that normalise the features are part of the fit.

#include "lighting/fibre.glsl"
#include "lighting/material.h"
#include "lighting/mlp.glsl"
#include "lighting/scattering.h"
#include "lighting/volume_sample.glsl"
#include "lighting/networks.glsl"

// One bit per shading model that the frame uses.
layout(constant_id = 6) const uint MODEL_MASK = 3;

// `model == expected`, which is a constant if the frame uses one model.
bool is_model(uint model, uint expected) {
    return (MODEL_MASK >> expected & 1) != 0 && (MODEL_MASK == 1u << expected || model == expected);
}

// The inputs of an MLP for one source at one point.
struct NetworkInputs {
    vec4 features[FEATURE_VECTOR_COUNT];
    float optical_depth;       // toward the source
    float visibility;          // the fraction of the source that no occluder blocks
    float scattering_estimate; // an approximation of the scattered light, which the MLP's outputs scale; for a light
    float grid_weight;         // the fraction of optical_depth that comes from the density grid; for a light
    float sky_occlusion;       // the fraction of the sky that colliders block; for the sky
    float transmitted_albedo;  // the fraction of light in the TT lobe of a fibre with no absorption; for the sky
};

// The transmittance of one mean chord through a fibre.
struct FibreTransmittance {
    vec3 strand;
    vec3 neighbours;
};

struct Transport {
    vec2 direct_transmittance; // x for a light; for the sky, x for the reflected lobes and y for TT
    vec3 multiple_scattering;
};

NetworkInputs encode_sky_inputs(MediumSample medium, Fibre fibre, float transmitted_albedo, vec3 tangent, vec3 to_eye) {
    NetworkInputs inputs;
    [[unroll]] for (uint vector = 0; vector < FEATURE_VECTOR_COUNT; vector++) inputs.features[vector] = vec4(0.0);
    inputs.features[0] =
        vec4(log(1.0 + 4.0 * medium.cell_optical_depth), log(1.0 + 4.0 * medium.cell_optical_depth_behind),
             log(1.0 + 2.0 * medium.brick_optical_depth), 2.0 * compute_alignment(medium, tangent) - 1.0);
    inputs.features[1] = 2.0 * vec4(medium.sky_visibility - 0.5, 2.0 * dot(medium.bent_normal, to_eye),
                                    2.0 * length(medium.bent_normal), medium.sky_transmittance - 0.5);
    inputs.features[2] = vec4(2.0 * square(dot(tangent, to_eye)), 2.0 * compute_alignment(medium, to_eye),
                              0.5 * log(clamp(fibre.variance, 0.005, 0.8)) + 1.2,
                              0.7 * log(clamp(fibre.logistic_scale, 0.03, 0.9)) + 1.2);
    inputs.features[3] =
        vec4(2.0 * medium.sky_occlusion, 0.5 * log(medium.sky_visibility + 0.02) + 1.0,
             -medium.log_resolution, 2.0 * length(medium.mean_tangent) - 1.0);
    inputs.optical_depth = 0.5 * medium.cell_optical_depth - log(max(medium.sky_visibility, 1e-3));
    inputs.visibility = 1.0;
    inputs.scattering_estimate = 0.0;
    inputs.grid_weight = 1.0;
    inputs.sky_occlusion = medium.sky_occlusion;
    inputs.transmitted_albedo = transmitted_albedo;
    return inputs;
}

// Extends the result of `encode_sky_inputs`, whose features describe the hair itself.
NetworkInputs encode_light_inputs(NetworkInputs inputs, MediumSample medium, ShadowSample shadow, Fibre fibre,
                                  float width, vec3 tangent, vec3 to_eye, vec3 to_light) {
    inputs.grid_weight = 1.0 - shadow.strand_weight;
    float local_opacity =
        1.0 - exp(-2.0 * (medium.cell_optical_depth + medium.brick_optical_depth + shadow.optical_depth));
    float transmittance = shadow.visibility * compute_forward_transmittance(0.5 * (shadow.mean_optical_depth + shadow.grid_optical_depth));
    inputs.optical_depth = shadow.optical_depth;
    inputs.visibility = shadow.visibility;
    inputs.scattering_estimate = local_opacity * transmittance + shadow.in_scattering + 1e-6;

    // Not normalised. Light leaves a fibre on the specular cone, where this is perpendicular to the tangent.
    vec3 half_vector = to_light + to_eye;
    vec3 in_scattering_direction = shadow.in_scattering_moment / (shadow.in_scattering + 1e-4);
    float sin_view = dot(tangent, to_eye), sin_light = dot(tangent, to_light), cos_phase = dot(to_light, to_eye);
    float cone_offset = sin_view + sin_light;
    float mean_squared_cone_offset = compute_alignment(medium, half_vector);
    float cos_azimuth = (cos_phase - sin_view * sin_light) / (cos_from_sin(sin_view) * cos_from_sin(sin_light) + 0.02);
    float lobe_width = 2.0 * (fibre.variance + 0.02);
    float tilt = 10.0 * clamp(fibre.tilt, 0.0, 0.09);
    inputs.features[4] =
        2.0 * vec4(shadow.visibility * exp(-shadow.optical_depth), transmittance,
                   shadow.visibility * shadow.optical_depth_behind / (2.0 + shadow.optical_depth_behind),
                   shadow.mean_transmittance) - 1.0;
    inputs.features[5] = vec4(0.5 * log(shadow.in_scattering / inputs.scattering_estimate + 0.01) + 1.0,
                              2.0 * dot(in_scattering_direction, to_eye), 2.0 * dot(in_scattering_direction, to_light),
                              4.0 * dot(medium.bent_normal, to_light));
    inputs.features[6] = vec4(cos_phase, cos_azimuth, exp(-square(cone_offset) / lobe_width), square(cone_offset));
    inputs.features[7] = vec4(mean_squared_cone_offset, 0.5 * log(inputs.scattering_estimate + 0.003),
                              2.0 * local_opacity * transmittance / inputs.scattering_estimate - 1.0,
                              2.0 * exp(-4.0 * shadow.optical_depth) - 1.0);
    inputs.features[8] = vec4(2.0 * exp(5.0 * (-cos_phase - 1.0)), cone_offset * tilt, 2.0 * square(sin_light),
                              exp(-mean_squared_cone_offset / lobe_width));
    inputs.features[9] = vec4(2.0 * exp(-0.7 * shadow.grid_optical_depth) - 1.0, log(0.3 + shadow.mean_optical_depth),
                              2.0 * shadow.strand_weight - 1.0,
                              2.0 * shadow.visibility * (1.0 - exp(-0.5 * shadow.strand_optical_depth_behind)) - 1.0);
    inputs.features[10] = vec4(log(0.1 + shadow.optical_depth), log(0.1 + shadow.grid_optical_depth),
                               log(clamp(width / shadow.texel_size, 0.01, 1.0)) + 2.0,
                               log(clamp(shadow.texel_size / medium.cell_size, 0.1, 1.0)) + 1.0);
    return inputs;
}

// The light of all orders after absorption. `low` and `high` hold the amounts of orders 0 to 3, and 4 and 5.
vec3 apply_absorption(vec4 low, vec2 high, FibreTransmittance transmittance) {
    transmittance.neighbours = mix(transmittance.neighbours, transmittance.strand, OWN_COLOUR_WEIGHT);
    vec3 log_transmittance = log(max(transmittance.neighbours, 1e-20));
    vec3 higher_orders = low.z * exp(log_transmittance * (SCATTERING_ORDER_2 - 1.0)) +
                         low.w * exp(log_transmittance * (SCATTERING_ORDER_3 - 1.0)) +
                         high.x * exp(log_transmittance * (SCATTERING_ORDER_4 - 1.0)) +
                         high.y * exp(log_transmittance * (SCATTERING_ORDER_5 - 1.0));
    // A single transmission is as likely through a neighbour, with a reflection here, as through this fibre.
    return low.x + low.y * 0.5 * (transmittance.strand + transmittance.neighbours) + transmittance.strand * higher_orders;
}

Float8 decode_gains(Float8 outputs) { return Float8(exp(clamp(outputs.low, -25.0, MAX_LOG_GAIN)), exp(clamp(outputs.high, -25.0, MAX_LOG_GAIN))); }

Transport compute_light_transport(NetworkInputs inputs, FibreTransmittance transmittance) {
    Float8 gains = decode_gains(evaluate_light_mlp(inputs.features));
    // Shadows from the strands need no correction, and are more accurate on unseen grooms without one.
    return Transport(inputs.visibility * exp(-inputs.optical_depth * mix(vec2(1.0), gains.high.zw, inputs.grid_weight)),
                     inputs.scattering_estimate * apply_absorption(gains.low, gains.high.xy, transmittance));
}

// Conserves energy: the paths that do not escape at once are divided among the orders and the colliders.
Transport compute_sky_transport(NetworkInputs inputs, FibreTransmittance transmittance) {
    Float8 gains = decode_gains(evaluate_sky_mlp(inputs.features));
    vec2 direct = exp(-inputs.optical_depth * gains.high.zw);
    float remainder = 1.0 - mix(direct.x, direct.y, inputs.transmitted_albedo);
    float total_gain = dot(gains.low, vec4(1.0)) + gains.high.x + gains.high.y + inputs.sky_occlusion;
    return Transport(direct, remainder / total_gain * apply_absorption(gains.low, gains.high.xy, transmittance));
}

#version 460
// Shades given points, and writes the intermediate values. Workgroup y is the source: a light, or last the sky.

#include "lib/prelude.glsl"
#include "lighting/probe.h"
#include "lighting/shade.glsl"

layout(local_size_x = LIGHTING_GROUP_SIZE) in;
PUSH(ProbePush);

void main() {
    if (gl_GlobalInvocationID.x >= push.probe_count) return;
    LightingData lighting = push.lighting.at[0];
    ProbeData probe = push.probes.at[gl_GlobalInvocationID.x];
    PartData part = push.parts.at[probe.part];
    uint source = gl_WorkGroupID.y;
    ProbeResultDataMut results = push.results;
    uint index = gl_GlobalInvocationID.x * (lighting.light_count + 1) + source;
    FibrePoint point = FibrePoint(probe.strand, probe.t, probe.position, probe.tangent, probe.to_eye, 0.0, part.mean_width * part.motion.scale, 1.0);
    results.at[index].radiance = shade_rung(uint64_t(push.lighting), part, point);
    if (part.material.model == MODEL_KAJIYA_KAY) return;

    vec3 sqrt_absorption = evaluate_pigment(part.groom, part.material, probe.strand, probe.t);
    vec3 own_transmittance = compute_chord_transmittance(sqrt_absorption);
    Fibre fibre = make_fibre(part.material, sqrt_absorption);
    MediumSample medium = sample_medium(lighting, part.island, probe.position, probe.to_eye, own_transmittance);
    vec2 lobe_albedos = load_lobe_albedos(lighting.fibre_table, dot(probe.tangent, probe.to_eye));
    NetworkInputs inputs = encode_sky_inputs(medium, fibre, lobe_albedos.y, probe.tangent, probe.to_eye);
    Transport transport;
    vec3 single_scattering;
    if (source < lighting.light_count) {
        vec3 to_light =
            sample_light(lighting.lights.at[part.island * lighting.light_count + source], probe.position).to_light;
        ShadowSample shadow = sample_shadow(lighting, part.island, source, point, medium.stencil, medium.fibre_transmittance);
        inputs = encode_light_inputs(inputs, medium, shadow, fibre, point.width, probe.tangent, probe.to_eye, to_light);
        transport = compute_light_transport(inputs, FibreTransmittance(own_transmittance, shadow.fibre_transmittance));
        single_scattering = evaluate_fibre_bsdf(lighting.fibre_table, fibre, point.tangent, point.to_eye, to_light);
    } else {
        transport = compute_sky_transport(inputs, FibreTransmittance(own_transmittance, medium.fibre_transmittance));
        vec3 transmitted;
        compute_fibre_albedos(lobe_albedos, fibre, dot(probe.tangent, probe.to_eye), single_scattering,
                              transmitted);
        single_scattering += transmitted;
    }
    results.at[index] = ProbeResultData(inputs.features, inputs.optical_depth, inputs.visibility,
                                        inputs.scattering_estimate, inputs.grid_weight, inputs.sky_occlusion, inputs.transmitted_albedo,
                                        transport.direct_transmittance,
                                        transport.multiple_scattering, single_scattering, results.at[index].radiance);
}

#version 460
// Precomputes the azimuthal lobes, integrated over the fibre's width, by azimuth, inclination and roughness. An entry
// holds the azimuthal density of R, TT, TRT and the residual lobe without absorption, then the mean chord of TT and of
// TRT, and the total energy of R and of TT.

#include "lib/prelude.glsl"
#include "lighting/fibre.glsl"

layout(local_size_x = FIBRE_AZIMUTH_COUNT) in;
PUSH(Uvec4Mut);

const uint SAMPLE_COUNT = 128;

void main() {
    float azimuth = PI * gl_LocalInvocationIndex / (FIBRE_AZIMUTH_COUNT - 1);
    float sin_view = sin(0.5 * PI * gl_WorkGroupID.x / (FIBRE_INCLINATION_COUNT - 1));
    float scale = MIN_LOGISTIC_SCALE *
                  pow(MAX_LOGISTIC_SCALE / MIN_LOGISTIC_SCALE, float(gl_WorkGroupID.y) / (FIBRE_ROUGHNESS_COUNT - 1));
    vec4 density_sums = vec4(0.0);
    vec2 chords = vec2(0.0), energies = vec2(0.0);
    for (uint i = 0; i < SAMPLE_COUNT; i++) {
        float gamma = PI * ((i + 0.5) / SAMPLE_COUNT - 0.5);
        float weight = 0.5 * PI / SAMPLE_COUNT * cos(gamma);
        FibreLobes lobes = compute_fibre_lobes(gamma, sin_view);
        vec3 densities = max(weight * lobes.energies * evaluate_azimuthal(azimuth - lobes.azimuths, scale), 1e-20);
        density_sums += vec4(densities, weight * lobes.residual_energy / (2.0 * PI));
        chords += densities.yz * lobes.chord;
        energies += weight * lobes.energies.xy;
    }
    uint row = gl_WorkGroupID.y * FIBRE_INCLINATION_COUNT + gl_WorkGroupID.x;
    push.at[row * FIBRE_AZIMUTH_COUNT + gl_LocalInvocationIndex] =
        pack_half8(density_sums, vec4(chords / density_sums.yz, energies));
}

// The absorption at one point of one strand.

#include "lib/groom.glsl"
#include "lib/math.glsl"
#include "lighting/material.h"
#include "lighting/scattering.h"
#include "tuning/scattering.h"

// Random number streams.
const uint PIGMENT_STREAM = 100;
const uint GREY_STREAM = 101;
const uint PATCH_JITTER_STREAM = 102;
const uint STREAK_STREAM = 103;
const uint PATCH_PIGMENT_STREAM = 104;
const uint TANGENT_STREAM = 105;

// Each component is uniform in [-1, 1].
vec3 get_random_vector(uint strand, uint stream) { return unpackSnorm4x8(hash(strand + hash(stream))).xyz; }

// Cell noise over the roots: one number per patch of scalp. Jittering the roots feathers the borders.
float sample_patch_noise(GroomData groom, uint strand, float width, uint stream) {
    vec3 position =
        groom.strands.at[strand].root / width + PIGMENT_PATCH_JITTER * get_random_vector(strand, PATCH_JITTER_STREAM);
    uvec3 cell =
        uvec3(ivec3(floor(position + PIGMENT_PATCH_WARP_AMPLITUDE * sin(PIGMENT_PATCH_WARP_FREQUENCY * position.yzx))));
    return random(cell.x + 1021 * cell.y + 1046527 * cell.z, stream);
}

// The square root of absorption, as in material.h. `t` is 0 at the root and 1 at the tip.
vec3 evaluate_pigment(GroomData groom, MaterialData material, uint strand, float t) {
    vec3 sqrt_absorption = material.sqrt_absorption;
    if (material.groom_colour_weight > 0.0 && groom.has_colours != 0) {
        vec3 colour = max(sample_groom_colour(groom, strand, t), 1e-6);
        sqrt_absorption = mix(sqrt_absorption, -log(colour) / material.albedo_exponent, material.groom_colour_weight);
    }
    if (material.tip_length > 0.0) {
        sqrt_absorption =
            mix(material.tip_sqrt_absorption, sqrt_absorption, smoothstep(0.0, material.tip_length, 1.0 - t));
    }
    if (material.streak_fraction > 0.0) {
        bool is_dyed =
            sample_patch_noise(groom, strand, material.streak_width, STREAK_STREAM) < material.streak_fraction;
        if (is_dyed) sqrt_absorption = material.streak_sqrt_absorption;
    }
    if (material.root_length > 0.0) {
        sqrt_absorption = mix(material.root_sqrt_absorption, sqrt_absorption, smoothstep(0.0, material.root_length, t));
    }

    sqrt_absorption *= material.sqrt_absorption_scale;
    if (material.variation > 0.0) {
        float patch_noise = sample_patch_noise(groom, strand, PIGMENT_PATCH_WIDTH, PATCH_PIGMENT_STREAM) - 0.5;
        float strand_noise = random(strand, PIGMENT_STREAM) - 0.5;
        sqrt_absorption *= exp(material.variation * (PIGMENT_PATCH_VARIATION * patch_noise + PIGMENT_STRAND_VARIATION * strand_noise));
    }
    return random(strand, GREY_STREAM) < material.grey_fraction ? min(sqrt_absorption, GREY_SQRT_ABSORPTION) : sqrt_absorption;
}

// The transmittance of one mean chord through a fibre.
vec3 compute_chord_transmittance(vec3 sqrt_absorption) { return exp(-MEAN_CHORD * sqrt_absorption * sqrt_absorption); }

// Heuristic constants of multiple scattering, fibre shading, pigment and the environment.

// Inputs of the MLPs, which were fitted with these values: after a change, run tools/fit_scattering again.
// The constants that only normalise an input are in lighting/scattering.glsl.

// Gather rays per brick, for near and distant islands. Trade banding against time.
const uint MAX_GATHER_DIRECTIONS = 32; // also in Rust
const uint DISTANT_GATHER_DIRECTIONS = 12; // also in Rust
// Bricks per step of a gather ray. Longer steps are faster, and skip thin layers of hair.
const float GATHER_STEP_LENGTH = 1.2;
// Weight of the first step, which is the half step out of the ray's own brick. More increases self-occlusion.
const float GATHER_FIRST_STEP_WEIGHT = 0.4;
// Transmittance at which a gather ray ends. Trades lost light against time.
const float MIN_GATHER_TRANSMITTANCE = 0.01;
// Henyey-Greenstein asymmetry g of in-scattered light. More favours hair that lies toward the light.
const float GATHER_PHASE_ASYMMETRY = 0.4;
// Fraction of the optical depth that attenuates a gather ray; the rest scatters forward. More makes scattering local.
const float GATHER_EXTINCTION_FRACTION = 0.5;
// A brick ends OFFSET - SLOPE (bricks to the nearest collider) of the gather rays, clamped to [0, 1]. Trades light
// leaks through colliders against dark hair on the skin.
const float COLLIDER_OPACITY_OFFSET = 0.2;
const float COLLIDER_OPACITY_SLOPE = 1.2;
// Optical depth per cell added to the weight of each shadow sample in a brick. More moves the brick's mean light from
// that on its hair toward that in its whole volume.
const float INJECTION_WEIGHT_BIAS = 0.01;
// Per unit of optical depth: the attenuation of forward-scattered light from a light, and from the sky. Less carries
// light deeper into the hair. They also set the shadows of Kajiya-Kay hair.
const float FORWARD_EXTINCTION = 0.25;
const float SKY_FORWARD_EXTINCTION = 0.3;
// Cells behind the shading point at which density is sampled again. Trades locality against the depth that is sensed.
const float DENSITY_BEHIND_OFFSET = 1.5;

// Weight of a strand's own colour in that of the fibres around it, since it is most likely among strands of its own kind.
// More keeps streaks saturated; less lets them take their neighbours' tint.
const float OWN_COLOUR_WEIGHT = 0.4;

// Fibre shading.

// Fractions of the bend angle between two rungs, and of a light's angular radius, that widen the longitudinal lobes.
// Trade aliasing of highlights against their sharpness.
const float LOBE_BLUR_PER_BEND_ANGLE = 0.12;
const float LOBE_BLUR_PER_LIGHT_RADIUS = 0.5;
// Factor on each component of the random tangent offset, which calibrates Material::tangent_noise in radians.
// More breaks up highlights further.
const float TANGENT_NOISE_SCALE = 0.57;
// Fractions of a light below which all of it, or its single scattering, is skipped. Trade lost light against time.
const float MIN_LIGHT_CONTRIBUTION = 1e-3;
const float MIN_DIRECT_TRANSMITTANCE = 1e-4;
// Minimum weight of an occluded direction in the sky's reflection, as a fraction of the sky visibility. More is
// smoother, and reflects more of the sky that is occluded.
const float MIN_SKY_REFLECTION_WEIGHT = 0.05;

// Pigment.

// sqrt(absorption per radius) of grey strands. Less is whiter.
const float GREY_SQRT_ABSORPTION = 0.12;
// Metres at the scalp over which pigment varies together. More gives broader bands of colour.
const float PIGMENT_PATCH_WIDTH = 0.008;
// Range of ln(sqrt_absorption) between patches and between strands, at Material::variation = 1. Their ratio trades
// bands of colour against fine grain.
const float PIGMENT_PATCH_VARIATION = 0.6;
const float PIGMENT_STRAND_VARIATION = 2.0;
// Patch widths of random root offset. More feathers the borders of patches and streaks, and blurs them.
const float PIGMENT_PATCH_JITTER = 0.3;
// Domain warp, in patch widths and radians per patch width. More hides the lattice, and makes sizes less uniform.
const float PIGMENT_PATCH_WARP_AMPLITUDE = 0.3;
const float PIGMENT_PATCH_WARP_FREQUENCY = 2.1;

// Factors at Material::wetness = 1. Water fills the steps of the cuticle, and carries light deeper into the hair before
// it turns back. Further from 1 is glossier, darker and less tilted.
const float WET_LONGITUDINAL_ROUGHNESS_SCALE = 0.45; // also in Rust
const float WET_AZIMUTHAL_ROUGHNESS_SCALE = 0.6; // also in Rust
const float WET_SQRT_ABSORPTION_SCALE = 1.5; // also in Rust
const float WET_TILT_SCALE = 0.3; // also in Rust

// The environment.

// Radians: the standard deviation of the prefilter, which approximates a highlight's width. Trades detail in
// reflections against aliasing.
const float ENVIRONMENT_BLUR = 0.22; // also in Rust
// The extracted sun is the radiance above CONTRAST times the mean, within ANGLE radians of the brightest texel. More
// angle or less contrast moves more light into the sun, whose shadows are sharp.
const float SUN_EXTRACTION_ANGLE = 0.3; // also in Rust
const float SUN_EXTRACTION_CONTRAST = 6.0; // also in Rust
// Fraction of the map's power that a sun must exceed. Trades weak suns' shadows against the cost of a light.
const float MIN_SUN_POWER_FRACTION = 0.1; // also in Rust
// Suns per map, at most. Each costs a light.
const uint MAX_SUN_COUNT = 4; // also in Rust

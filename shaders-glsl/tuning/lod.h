// Heuristics of level of detail (LOD): how many strands and segments are drawn.

// Stochastic LOD. The pixel coverage up to which a selected strand is scaled. Higher is faster and noisier.
const float LOD_TARGET_COVERAGE = 0.17; // also in Rust
// Strands. Below this count the selection shrinks only with the square root of the width: few strands are cheap and noisy.
const float LOD_SQRT_STRAND_COUNT = 6000.0; // also in Rust
// The same for near islands, whose number is limited.
const float NEAR_LOD_SQRT_STRAND_COUNT = 100000.0; // also in Rust
// Strands that a part keeps at any distance. Higher steadies distant heads and slows crowds.
const float LOD_MIN_STRAND_COUNT = 256.0; // also in Rust
// Multiples of the keep fraction between which a strand fades out. A wider band pops less and draws more strands.
const float LOD_FADE_START = 0.75;
const float LOD_FADE_END = 1.25; // also in Rust
// Exponent of transmittance in the keep fraction. Visibility is known only as a probability, so noise is least below 1.
const float LOD_TRANSMITTANCE_EXPONENT = 0.7;
// Lower bound on that transmittance, for far and for near islands. Higher covers more of the gaps that the density grid
// misses, and draws more occluded hair. Near islands can afford it, because their strands build the Hi-Z buffer.
const float FAR_LOD_MIN_TRANSMITTANCE = 0.01;
const float NEAR_LOD_MIN_TRANSMITTANCE = 0.1;

// Segment LOD. Pixels by which a segment may deviate from the curve. Higher is faster and shows corners.
const float SEGMENT_TOLERANCE = 0.15;
// Distance between shaded rungs as a fraction of the island's size, then its bounds in pixels. Higher is faster and blurs light along a strand.
const float SHADING_SPACING = 0.022;
const float MIN_SHADING_SPACING_PIXELS = 3.0;
const float MAX_SHADING_SPACING_PIXELS = 48.0;
// A near part with fewer strands than this can afford closer rungs, by the square root of the ratio.
const float SHADING_SPACING_STRAND_COUNT = 100000.0;
// Segments per strand. Higher follows denser curves, and must keep a cluster's rung count within 16 bits.
const float MAX_STRAND_SEGMENTS = 1024.0;

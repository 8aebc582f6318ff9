// Heuristics of frustum and occlusion culling. Looser values cost time; tighter ones can cull visible hair.

// Mean deviation of a culling segment from the curve: in pixels, or as a fraction of the island's size where that is more. Higher takes fewer samples.
const float CULL_TOLERANCE_PIXELS = 0.6;
const float CULL_TOLERANCE_FRACTION = 0.002;
// Greatest deviation as a multiple of that mean. Higher is safer and culls less.
const float MAX_DEVIATION_FACTOR = 3.0;
// Pixels between culling samples, unless the guides' nodes are further apart. Lower follows simulated bends more closely.
const float CULL_SAMPLE_SPACING = 24.0;
// A segment that crosses more Hi-Z tiles, or whose ends differ more in clip w (a ratio), counts as visible untested.
const float MAX_CULL_STEPS = 64.0;
const float MAX_CULL_W_RATIO = 1.5;

// Hi-Z tiles per image height, and their minimum size in pixels. Smaller tiles cull more and take more steps.
const uint HIZ_TILE_ROWS = 68; // also in Rust
const uint MIN_HIZ_TILE_SIZE = 8; // also in Rust
// Margin around a density grid for flyaways, as a fraction of its extent. Higher marches more empty space.
const float GRID_MARGIN_FRACTION = 0.2;
// Clusters that an opaque view must have drawn by the end of an occlusion phase for it to pay for its passes.
const uint MIN_PHASE_CLUSTER_COUNT = 128; // also in Rust

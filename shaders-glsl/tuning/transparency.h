// Heuristics of rasterisation and weighted blended order-independent transparency (OIT).

// Pixels. A thinner strand is widened to this and made fainter to match. Higher is smoother and blurrier.
const float MIN_STRAND_WIDTH = 0.5;
// Pixels. Wider segments meet at mitres; thinner ones meet between two steps, which is cheaper and can leave notches.
const float MITRE_WIDTH = 1.5;
// Widths in pixels over which strands start to be depth-ordered. Lower orders more strands, at one more atomic a fragment.
const float OPAQUE_WIDTH_START = 0.3; // also in Rust
const float OPAQUE_WIDTH_END = 0.9;
// Pixel widths of depth bias toward the camera. scene_depth is sampled at pixel centres, so without it strands on
// sloped skin fail the depth test. Higher lets hair show through thin surfaces.
const float DEPTH_BIAS_PIXELS = 0.8; // also in Rust

// Lower bound on a fragment's OIT weight, which keeps its colour above the accumulators' step. Higher lets hidden hair show.
const float MIN_OIT_WEIGHT = 4e-4;
// Pixels along the edge of a tile whose fragments share a colour exponent, as a shift. Smaller tiles keep dark hair
// precise beside bright hair, and take more atomics.
const uint EXPONENT_TILE_SHIFT = 6; // also in Rust
// Strand area over bounding radius squared, about twice a full head. Denser hair has its weights scaled down, as far as
// the second value, which trades precision for headroom.
const float REFERENCE_DEPTH_COMPLEXITY = 25.0; // also in Rust
const float MIN_WEIGHT_SCALE = 0.1; // also in Rust

// Resolution of an island's deep opacity map: in tiles per brick along a cubic grid's edge, and its minimum in tiles.
// Coarser is faster, lets occluded hair show, and darkens a distant head.
const float OPACITY_TILES_PER_BRICK = 8.0; // also in Rust
const float MIN_OPACITY_MAP_SIZE = 128.0; // also in Rust
// Upper bound on one cell's optical depth. The grid blurs the surface over a cell, so higher makes hair occlude itself.
const float MAX_CELL_OPTICAL_DEPTH = 1.5;
// The same between a near island and the others. Lower lets it show through a thin, dense layer.
const float MAX_OTHERS_CELL_OPTICAL_DEPTH = 4.5;
// Square root of the optical depth per cell below which a ray crosses a brick in one step. Higher is faster and blurrier.
const float SPARSE_SQRT_OPTICAL_DEPTH = 0.04;
// Hair assumed at each end of a long gap between two deep opacity samples, as a fraction of its island's size. Lower
// sharpens layered clumps.
const float CLUMP_THICKNESS = 0.015; // also in Rust

// Heuristic constants of the density grids. The scattering MLPs were fitted with these values: after a change that
// affects the grids of near islands, run tools/fit_scattering again.

// Islands.

// Two parts of an instance get separate grids if their gap over the larger one's size, and their joint size over the
// smaller one's, exceed these. Lower keeps more grids fine, and loses the sky occlusion and scattering between them.
const float ISLAND_GAP_RATIO = 0.15; // also in Rust
const float ISLAND_SIZE_RATIO = 2.5; // also in Rust
// Islands per instance, at most. Each costs a grid and its shadow maps.
const uint MAX_INSTANCE_ISLANDS = 3; // also in Rust

// Grid resolution.

// Bricks per island at the finest and coarsest LOD: cells of about 2.5 mm and 12 mm on a head of long hair.
// More bricks give sharper shadows, and cost memory and time in every lighting pass.
const uint MAX_GRID_BRICKS = 40 << 10; // also in Rust
const uint MIN_GRID_BRICKS = 1 << 9; // also in Rust
// Bricks for all islands together, with and without LOD. Trades the resolution of crowds against memory.
const uint BRICK_POOL_CAPACITY = 1 << 20; // also in Rust
const uint FULL_DETAIL_BRICK_POOL_CAPACITY = 1 << 22; // also in Rust
// A grid has 2^(level - bias) bricks, where level = 3 log2(radius in pixels). This minimum bias keeps cells above about
// 0.1 pixel even if the pool has free capacity. A higher one saves time, but coarser cells brighten hair.
const int MIN_GRID_LEVEL_BIAS = -1; // also in Rust
// Level below which an island uses the DISTANT_ constants: a radius of about 250 pixels. Trades noise against time.
const int DISTANT_GRID_LEVEL = 24; // also in Rust

// Grid bounds.

// Volume of a grid over the volume of the hair at rest. More lets hair move further before the cell size changes,
// and makes cells coarser.
const float GRID_VOLUME_HEADROOM = 1.5;
// Padding on each side, as a fraction of the longest edge. Trades strands outside the grid against resolution.
const float GRID_MARGIN = 0.04;
// Shortest edge over longest edge, at least. Gives flat grooms headroom to move, and makes their cells coarser.
const float MIN_GRID_ASPECT_RATIO = 0.25;
// Factor by which cells grow when the hair does not fit. Larger steps are rarer, and more visible.
const float GRID_CELL_GROWTH = 1.2;

// Splatting.

// Cells. Limits how far the strands of the splatted subset are widened. Wider means fewer strands, and more noise.
const float MAX_SPLAT_WIDTH = 0.2; // also in Rust
const float DISTANT_MAX_SPLAT_WIDTH = 0.4; // also in Rust
// Strands per part, at least. Trades noise in coarse grids against time in crowds.
const float MIN_SPLAT_STRANDS = 256.0;
// Cell crossings per brick and part, at most. More cost time, and make the densest hair no smoother.
const float MAX_SPLAT_SAMPLES_PER_BRICK = 100.0;
// Cells of deviation between an LOD segment and its curve. Trades the accuracy of curls against the segment count.
const float SPLAT_TOLERANCE = 0.15;
// Cells. Shorter segments follow motion better and balance the threads' work, and need more strand evaluations.
const float MAX_SPLAT_SEGMENT_LENGTH = 10.0;
// Required over source segment count: above the first ratio the source segments are used, and they are subdivided once
// more for each multiple of the second. Lower ratios are more accurate, and splat more segments.
const float SPLAT_SOURCE_SEGMENT_RATIO = 0.7;
const float SPLAT_SUBDIVISION_RATIO = 1.5;

// Per brick². A neighbour's weight in the mean tangent is 2^(-falloff distance²). Trades detail against noise.
const float BRICK_TANGENT_FALLOFF = 2.0;

// Heuristics of the deep opacity maps that are rasterised from strands, for shadows and for depth order. The scattering
// MLPs were fitted with these values.

// Pixels across an island of hair over which it changes from the density grid to strand maps. Lower gives small heads
// strand shadows, at a cost that follows their strand count.
const float NEAR_FADE_START_PIXELS = 80.0; // also in Rust
const float NEAR_FADE_END_PIXELS = 110.0; // also in Rust
// Deformed points, of the largest islands first, that get strand maps in a frame; the largest always does. Trades the
// detail of a crowd's front row against time and memory.
const uint NEAR_POINT_BUDGET = 7000000; // also in Rust
const uint FULL_DETAIL_NEAR_POINT_BUDGET = 20000000; // also in Rust
// Size ratio to the first island beyond that budget at which an island has fully faded in. Higher pops less, and fades more.
const float NEAR_FADE_SIZE_RATIO = 1.15; // also in Rust

// Shadow texels across an island, unless they would be smaller or larger than this range of pixels. Trades sharpness
// against time and memory.
const float STRAND_SHADOW_TEXEL_COUNT = 640.0; // also in Rust
const float MIN_STRAND_SHADOW_TEXEL_PIXELS = 1.0; // also in Rust
const float MAX_STRAND_SHADOW_TEXEL_PIXELS = 2.5; // also in Rust
// Strand shadow texels along the edge of one deep shadow texel, at most. Bounds the memory of a close-up.
const float MAX_STRAND_SHADOW_SCALE = 7.0; // also in Rust
// Lower bound on a weak light's resolution, as a fraction of the strongest light's. Lower is faster with fill lights.
const float MIN_STRAND_SHADOW_RESOLUTION = 0.4; // also in Rust
// Quads in a view's map of one island, at most; otherwise a texel is a pixel. Trades depth order against time and memory.
const float MAX_VIEW_OPACITY_QUADS = 130000.0; // also in Rust

// Texels by which a segment may deviate from the curve, and its length at most. Higher is faster; a strand that strays
// from its own shadow shows bands, and a long segment is culled less precisely.
const float OPACITY_SEGMENT_TOLERANCE = 0.3;
const float MAX_OPACITY_SEGMENT_TEXELS = 40.0;
// Texels. A thinner strand is widened to this and made fainter to match. Higher is steadier in motion, and blurrier.
const float MIN_OPACITY_STRAND_TEXELS = 0.5;
// Bounds on one fragment's coverage and optical depth. Higher makes wide strands more opaque and overflows sooner.
const float MAX_OPACITY_COVERAGE = 0.98;
const float MAX_FRAGMENT_OPTICAL_DEPTH = 6.0;

// Optical depth in the density grid below which a strand counts as a flyaway, and beyond which it cannot be a quad's
// front. Trade the resolution at the hair's surface against that in its halo and in its gaps.
const float FLYAWAY_OPTICAL_DEPTH = 0.1;
const float MAX_FRONT_OPTICAL_DEPTH = 3.0;
// The fronts come from one strand in this many, with segments this many times as coarse, and move this many texels toward
// the viewer to make up for it. Coarser is faster, and puts more hair in the unordered first layer.
const uint FRONT_STRAND_STRIDE = 2;
const float FRONT_TOLERANCE_SCALE = 2.0;
const float FRONT_BIAS_TEXELS = 0.3;
// Optical depth in the grid from which strands are pruned, and the rate per unit beyond it. Earlier and faster is quicker,
// and noisier in gaps that the grid misses.
const float OPACITY_PRUNING_START = 2.0;
const float OPACITY_PRUNING_RATE = 0.6;
// Texels before the front over which the first layer's opacity is assumed to lie. Higher orders flyaways further out.
const float OPACITY_FRONT_LAYER_TEXELS = 6.0;

// Texel coverage up to which a shadowing strand is scaled. Higher draws fewer strands, and adds grain to shadows.
const float STRAND_SHADOW_TARGET_COVERAGE = 0.1;
// Optical depth in the grid beyond which shadows come from the grid alone, and the least fraction of strands drawn up to
// there. Higher lets light reach further down gaps, and is slower.
const float MAX_STRAND_SHADOW_OPTICAL_DEPTH = 9.0;
const float MIN_STRAND_SHADOW_KEEP_SCALE = 0.08;
// Layers of a shadow map that follow the quad's front, and the texels within which half of them lie. The rest follow the
// grid's optical depth. More sharpens the lit surface, and blurs what lies behind it.
const float SHADOW_FRONT_LAYER_COUNT = 6.0;
const float SHADOW_FRONT_LAYER_TEXELS = 5.0;
// Fraction of a strand's own coverage that a lookup at its centre line finds. Lower darkens lone strands; higher leaks light.
const float OWN_COVERAGE_FRACTION = 0.7;
// Per unit of optical depth: the weight of a strand in the mean colour of the lit hair. Higher favours the surface.
const float LIT_COLOUR_FALLOFF = 1.0;

// Layers of a view's map for each doubling of depth, and the texels of depth at which doubling starts. More orders the
// surface more finely, and reaches less far behind it.
const float VIEW_LAYERS_PER_OCTAVE = 2.2;
const float VIEW_LAYER_TEXELS = 2.0;
// Fraction of a fragment's OIT weight that is its layer's mean. Higher is exact for thin sheets; lower is steadier.
const float VIEW_LAYER_MEAN_WEIGHT = 0.5;
// Factor on the optical depth in an OIT weight. Layers and texels blur the order, which favours deep strands; higher makes
// up for more of that, and adds noise.
const float VIEW_SHARPNESS = 1.15;
// Upper bound on the optical depth that orders the strands within one layer. Lower keeps an opaque layer above the minimum
// weight of those behind it; higher keeps flyaways visible in front of it.
const float MAX_VIEW_LAYER_OPTICAL_DEPTH = 6.0;
// Mean optical depth within the hair that a view's map has culled. Lower lets such hair outweigh what is in front of it.
const float CULLED_OPTICAL_DEPTH = 2.5;
// Optical depth beyond which hair is occlusion-culled. Lower is faster, and lets the background through.
const float OPAQUE_OPTICAL_DEPTH = 4.5;

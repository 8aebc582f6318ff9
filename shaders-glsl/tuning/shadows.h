// Heuristic constants of the deep shadow maps and the shadow mask. The scattering MLPs were fitted with these values:
// after a change to the maps, run tools/fit_scattering again.

// Deep shadow maps.

// Texels per brick along an edge of a cubic grid. Trades sharpness against time and memory, which grow with its square.
const float SHADOW_TEXELS_PER_BRICK = 5.4; // also in Rust
// Sizes per octave to which a sun's texels are quantised. More waste less resolution, and change size more often.
const float SHADOW_TEXEL_SIZES_PER_OCTAVE = 4.0;
// Sample i lies at optical depth SCALE exp(GROWTH i) - OFFSET: from 0.02 to 19.5. Trades precision near the lit surface
// against range.
const float SHADOW_SAMPLE_SCALE = 0.6;
const float SHADOW_SAMPLE_GROWTH = 0.27;
const float SHADOW_SAMPLE_OFFSET = 0.58;
// Cells of hair assumed at each end of a long span between samples. Less keeps gaps between clumps clear, and puts
// steps into the shadows of sparse hair.
const float SHADOW_SPAN_EXTENT = 3.0;
// Reciprocal of the optical depth per cell that counts fully as the end of the hair. More includes faint halos, which
// stretch the last span; less cuts off sparse hair.
const float SHADOW_LAST_HAIR_SENSITIVITY = 20.0;
// Per unit of optical depth. Texels are filtered as exp(-exponent optical_depth). More lets light spread further into
// the edges of shadows; less lets shadow spread into light.
const float SHADOW_FILTER_EXPONENT = 0.5;

// Occluders: colliders, and the host's surfaces.

// Visibility is OFFSET - SLOPE (cells behind the occluder), clamped to [0, 1]. This depth bias keeps hair on the skin
// out of the skin's own shadow, and leaks light behind thin occluders.
const float OCCLUDER_VISIBILITY_OFFSET = 1.5;
const float OCCLUDER_VISIBILITY_SLOPE = 0.6;
// Bricks at which the collider distance field is clamped. More allows longer ray steps, and culls fewer colliders.
const float MAX_COLLIDER_DISTANCE = 3.0;
// Sphere tracing of that field: the minimum step in bricks, and the step count. Trade missed colliders against time.
const float MIN_COLLIDER_TRACE_STEP = 0.25;
const uint MAX_COLLIDER_TRACE_STEPS = 128;

// The shadow mask.

// Fraction of a grid's radius beyond its box over which sky occlusion fades out. More hides the box, and darkens
// surfaces that are far from the hair.
const float SKY_OCCLUSION_RANGE = 0.25;
// Radius of a penumbra on the host, in cells, beyond which the shadow comes from the grid. Higher keeps shadows sharp for longer.
const float SOFT_SHADOW_PENUMBRA_CELLS = 0.4;
// Fraction of the light that a non-absorbing fibre scatters forward. More lightens the shadows of fair hair.
const float FORWARD_SCATTERING_FRACTION = 0.85; // also in Rust

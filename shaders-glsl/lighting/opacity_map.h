// A deep opacity map (Yuksel and Keyser 2008) that is rasterised from the strands, for a light or for a view.
//
// Texels are grouped into quads of 2 x 2, which share their layer boundaries. One layer of a quad is a 64-bit word of
// four 16-bit optical depths, so one atomic covers two steps of an antialiased line.

const uint OPACITY_LAYER_COUNT = 16;
const uint OPACITY_GROUP_SIZE = 256;
// The fixed-point value of an optical depth of 1.
const float OPACITY_FIXED_POINT_SCALE = 64.0;

struct StrandOpacityMap {
    UintMut fronts;   // for each quad, the key of the depth at which its layers start; null if there is no map
    Uint64Mut layers; // OPACITY_LAYER_COUNT for each quad: each layer's optical depths, then their running sums
    uvec2 size;       // quads
};

// For the passes over a whole pool of maps.
struct OpacityPoolPush {
    Uvec4Mut words;
    uint count;
    uint padding;
};

// The parameters of the passes that shape and style a groom. The settings are those of `Style`, in metres and radians.

#include "lib/field.h"
#include "lib/groom.h"

const uint BAKE_GROUP_SIZE = 256;
const uint RAMP_KEY_COUNT = 5;
// The two levels of clumping, as indices.
const uint CLUMP = 0;
const uint SUBCLUMP = 1;

struct RootData {
    vec3 normal;
    float uncut_length;
    vec3 tangent;
    float comb_strength;
    uint region;
};
BUFFER(RootData, RootData, 4);

struct ShapeData {
    float lift;
    float graduation;
    float droop;
    float lean;
    float volume;
    float tousle;
    vec3 temple;       // x is zero if there is no face to avoid
    uint has_shoulder_split;
    float shoulder_split;
    float hem;         // below all hair if there is no cut
    float hem_slope;
    float fringe_hem;
    float turn_in;
    vec2 root_y_range; // the minimum and maximum y of the roots
};

struct EffectData {
    float amount;
    float size; // a clump's width, or a period
    float variation;
    float ramp[RAMP_KEY_COUNT];
};

struct BakeData {
    GroomData base;         // the strands before styling, which may have fewer points
    GroomData styled;
    Field field;
    RootDataRef roots;
    FloatMut cut_fractions; // for each grown strand, the fraction of its length above the hem; null for imported hair
    Uint64Mut clump_table;  // a spatial hash table for each level of clumping: distance << 32 | centre strand
    Uvec2Mut clump_centres; // for each strand, the nearest centre strand of a clump, and of a sub-clump
    ShapeData shape;
    EffectData clumps[2];
    float clump_noise[2];   // the amplitudes `wander` and `fine_wander`
    EffectData curl;
    EffectData wave;
    EffectData frizz;
    EffectData flyaways;    // variation is the fraction of strands
    EffectData shortening;  // variation is the amount for whole clumps
    EffectData taper;
    float curl_scatter;
    uint clump_table_size;  // slots per level, a power of two
    uint seed;
    uint uses_clumps;       // whether any effect needs clumps
    uint fringe_region;     // RootData::region in the fringe
};
BUFFER(BakeData, BakeData, 8);

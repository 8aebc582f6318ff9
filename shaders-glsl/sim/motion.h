// The motion of one part in one frame, as rendering reads it.

#include "sim/shape.h"

struct Motion {
    mat4x3 hair_from_bind;    // the part's rigid motion
    Uvec4Ref nodes;           // each guide node's deviation from it, see sim/node.glsl; null if all are rigid
    Vec3Ref skinned_vertices; // the mesh's vertices in hair space; null if the roots move rigidly
    PosedShapeRef shapes;
    SurfaceDataRef surface;
    float scale; // of lengths and widths, from bind space to hair space
    uint padding;
};

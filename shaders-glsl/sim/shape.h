// The character's mesh and the collision shapes.

#include "lib/field.h"

// A similarity transform: takes an offset from a pivot in bind space to a point in hair space.
struct Similarity {
    vec4 rotation;
    vec3 position; // of the pivot
    float scale;   // negative for a reflection
};
BUFFER(Similarity, Similarity, 16);

const uint SHAPE_CAPSULE = 0;    // a capsule on the character: hair keeps its rest penetration
const uint SHAPE_SDF_REGION = 1; // the region of the signed distance field (SDF) that one joint moves
const uint SHAPE_PIN = 2;        // a capsule that pins the nodes inside it
const uint SHAPE_OBSTACLE = 3;   // a capsule in the world
const uint NO_JOINT = 0xffffffff;
// A shape ID is one byte: the index plus one, with 0 for none and PIN_TO_ROOT reserved.
const uint MAX_SHAPES = 254;
const uint PIN_TO_ROOT = 255;
// Nodes per axis of an SDF block. All nodes of a block belong to the same joints.
const uint SDF_BLOCK_SIZE = 4;

struct ColliderData {
    vec3 centre;    // in bind space, or hair space for an obstacle
    float radius;   // for an SDF region, of its bounding sphere
    vec3 half_axis; // from the centre to one end
    float friction;
    uint kind;
    uint joint;
};
BUFFER(ColliderData, ColliderData, 8);

struct PosedShape {
    vec4 bound; // bounding sphere over this frame and the previous one
    Similarity before;
    Similarity now;
    ColliderData shape;
    uvec2 padding;
};
BUFFER(PosedShape, PosedShape, 16);

struct VertexSkin {
    uvec4 joints;
    vec4 weights;
};
BUFFER(VertexSkin, VertexSkin, 16);
BUFFER(Uvec3, uvec3, 4);

struct SurfaceData {
    Vec3Ref positions;
    Vec3Ref normals;
    Uvec3Ref triangles;
    VertexSkinRef skins;  // may be null
    Vec3Ref morphs;       // vertex_count offsets per morph target
    UintRef block_joints; // per block, the two joints with most weight on the nearest skin, each plus one
    Field field;
    uvec3 block_counts;
    uint vertex_count;
};
BUFFER(SurfaceData, SurfaceData, 8);

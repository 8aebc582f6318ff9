// A groom on the GPU, in bind space. Strands and guides are each in Morton order of their roots.

struct StrandData {
    vec3 root;
    float width;  // m, at the widest point
    uvec3 guides; // each is guide << 8 | weight, in descending order of weight; the weights sum to 255
    uint colour;  // unorm8 square roots of linear RGB
};
BUFFER(StrandData, StrandData, 16);

// A root's point on the mesh. An imported root may lie off its triangle.
struct SurfacePointData {
    uint triangle;
    vec2 weights; // barycentric, of the triangle's second and third corners
};
BUFFER(SurfacePointData, SurfacePointData, 4);

struct GroomData {
    StrandDataRef strands;
    Uvec2Ref points;      // point_count per strand; see lib/groom.glsl
    UintRef colours;      // one per point, overriding the strand's; may be null
    Vec3Ref guide_points; // guide_segments + 1 per guide
    UintRef guide_strands; // each guide's strand index
    UintRef guide_pins;    // for each guide point, 1 if it is pinned to the character; may be null
    FloatRef guide_radii;  // m, for each guide, the maximum distance from it of any point that follows it
    SurfacePointDataRef surface_points;   // one for each strand; null without a mesh
    uint strand_count;
    uint point_count;
    uint guide_count;
    uint guide_segments;
    float extent;   // m, the offset from a root of a packed coordinate of 1
    uint is_smooth; // 1 for Catmull-Rom interpolation of the points, 0 for linear
    uint has_colours; // whether a file or a map gave them
    uint padding;
};

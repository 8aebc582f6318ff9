// The strands of one part as `deform` left them in this frame, in hair space.

struct DeformedStrands {
    Vec4Mut roots;    // for each strand: its root, then its width in bind space; null if the part is not deformed
    Uvec2Mut points;  // point_count for each strand; see sim/deformed_strands.glsl
    uint point_count;
    uint subdivisions; // spans for each span of the groom, so that a strand with few points bends with its guides
};

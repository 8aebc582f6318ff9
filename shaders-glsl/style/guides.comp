#version 460
// Computes each guide's rest pose from its clumped strand. Curls, waves and frizz are omitted: they would alias.

#include "style/clumps.glsl"

void main() {
    uint guide = gl_GlobalInvocationID.x;
    if (guide >= job.styled.guide_count) return;
    uint strand = job.styled.guide_strands.at[guide];
    uint segment_count = job.styled.guide_segments;
    uvec2 centres = load_clump_centres(strand);
    Vec3Mut nodes = Vec3Mut(job.styled.guide_points);
    for (uint node = 0; node <= segment_count; node++) {
        float t = float(node) / float(segment_count);
        vec3 base = sample_base_position(strand, t);
        vec3 clumped =
            apply_clumping(base, centres, compute_tightness(centres), sample_base_position(centres[CLUMP], t), t);
        vec3 styled = node == 0 ? base : resolve_body_contact(clumped, base, t);
        uint index = guide * (segment_count + 1) + node;
        nodes.at[index] = IS_NULL(job.cut_fractions) ? nodes.at[index] + styled - base : styled;
    }
}

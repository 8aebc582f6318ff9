#version 460
// Adapts each strand's guide weights to its styled shape, and computes each guide's radius of influence.

#include "style/clumps.glsl"

layout(constant_id = 0) const bool UPDATES_WEIGHTS = true;

// The initial weights come from root distances. A clump must move as a unit to stay intact in wind, so a strand takes
// the guides of its sub-clump's centre, blended with the first guide of its clump's centre. A guide whose tip is far
// from the strand's, as on the other side of a shoulder, gets zero weight. The result is packed as StrandData::guides.
uvec3 compute_guide_weights(uint strand) {
    uvec2 centres = load_clump_centres(strand);
    float looseness = compute_looseness(strand);
    bool is_in_subclump = 3.0 * looseness < job.clumps[SUBCLUMP].amount;
    uvec3 guides = job.base.strands.at[is_in_subclump ? centres[SUBCLUMP] : strand].guides;
    vec3 weights = vec3(guides & 255);
    vec3 tip_distances;
    float clump_weight = job.clumps[CLUMP].amount * (1.0 - looseness);
    if (clump_weight > 0.0) {
        uint last_slot = weights.z > 0.0 ? 2 : 1;
        guides[last_slot] = job.base.strands.at[centres[CLUMP]].guides.x;
        weights[last_slot] = 0.0;
        weights *= (1.0 - clump_weight) / (weights.x + weights.y);
        weights[last_slot] = clump_weight;
    }
    RestPoint tip = load_point(job.styled, strand, job.styled.point_count - 1);
    for (int i = 0; i < 3; i++) {
        vec3 guide_position = sample_guide_rest_position(job.styled, guides[i] >> 8, tip.guide_t);
        tip_distances[i] = weights[i] > 0.0 ? distance(load_root(strand) + tip.offset, guide_position) : 1e9;
    }
    weights *= 1.0 - smoothstep(2.0, 4.0, tip_distances / (min3(tip_distances) + 0.005));
    uvec3 quantised = uvec3(weights / (weights.x + weights.y + weights.z) * 255.0 + 0.5);
    guides = guides & ~255u | quantised;
    if ((guides.z & 255) > (guides.y & 255)) guides.yz = guides.zy;
    if ((guides.y & 255) > (guides.x & 255)) guides.xy = guides.yx;
    if ((guides.z & 255) > (guides.y & 255)) guides.yz = guides.zy;
    guides.x = guides.x & ~255u | 255 - (guides.y & 255) - (guides.z & 255);
    return guides;
}

void main() {
    uint strand = gl_GlobalInvocationID.x;
    if (strand >= job.styled.strand_count) return;
    uvec3 guides = job.styled.strands.at[strand].guides;
    if (UPDATES_WEIGHTS) StrandDataMut(job.styled.strands).at[strand].guides = guides = compute_guide_weights(strand);

    vec3 root = load_root(strand);
    for (int i = 0; i < 3 && (guides[i] & 255) > 0; i++) {
        float radius = 0.0;
        for (uint index = 0; index < job.styled.point_count; index++) {
            RestPoint point = load_point(job.styled, strand, index);
            radius = max(radius, distance(root + point.offset,
                                          sample_guide_rest_position(job.styled, guides[i] >> 8, point.guide_t)));
        }
        // Non-negative floats have the same order as their bit patterns.
        atomicMax(UintMut(job.styled.guide_radii).at[guides[i] >> 8], floatBitsToUint(radius));
    }
}

#version 460
// Assigns each strand to the centre strands that are nearest in root position and shape, so no clump crosses a parting.

#include "style/clumps.glsl"

void main() {
    uint strand = gl_GlobalInvocationID.x;
    if (strand >= job.base.strand_count) return;
    vec3 root = load_root(strand);
    vec3 midpoint = sample_base_position(strand, 0.5);
    vec3 tip = sample_base_position(strand, 1.0);
    uint region = job.roots.at[strand].region;
    uvec2 centres = uvec2(strand);
    for (uint level = CLUMP; level <= SUBCLUMP; level++) {
        float size = get_cell_size(level);
        // A strand whose cost exceeds this for every nearby clump is its own centre.
        float min_cost = square(2.0 * size + 0.05 * distance(root, tip));
        // Jitter makes the borders between clumps irregular.
        vec3 jittered_root = root + 0.25 * size * job.clumps[CLUMP].variation * random3(strand);
        for (int i = 0; i < 27; i++) {
            ivec3 cell = ivec3(floor(root / size)) + ivec3(i % 3, i / 3 % 3, i / 9) - 1;
            uint candidate = uint(job.clump_table.at[get_table_slot(hash_clump_cell(cell, level, region), level)]);
            if (candidate >= job.base.strand_count) continue;
            float cost = square(distance(jittered_root, load_root(candidate)));
            if (cost >= min_cost || job.roots.at[candidate].region != region) continue;
            cost += square(0.4 * distance(midpoint, sample_base_position(candidate, 0.5)));
            cost += square(0.25 * distance(tip, sample_base_position(candidate, 1.0)));
            if (cost < min_cost) {
                min_cost = cost;
                centres[level] = candidate;
            }
        }
    }
    job.clump_centres.at[strand] = centres;
}

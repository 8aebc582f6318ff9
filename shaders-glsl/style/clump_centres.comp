#version 460
// Selects the centre strand of each clump and sub-clump.

#include "style/clumps.glsl"

void main() {
    uint strand = gl_GlobalInvocationID.x;
    if (strand >= job.base.strand_count) return;
    for (uint level = CLUMP; level <= SUBCLUMP; level++) {
        vec3 grid_position = load_root(strand) / get_cell_size(level);
        uint key = hash_clump_cell(ivec3(floor(grid_position)), level, job.roots.at[strand].region);
        float seed_distance = distance(fract(grid_position), 0.5 + 0.35 * random3(key));
        atomicMin(job.clump_table.at[get_table_slot(key, level)],
                  uint64_t(floatBitsToUint(seed_distance)) << 32 | strand);
    }
}

#version 460
// For each guide and each coarser LOD level, finds its LOD parent: the most similar simulated guide.

#include "lib/prelude.glsl"
#include "sim/job.glsl"

layout(local_size_x = SIM_GROUP_SIZE) in;

// Number of candidates on each side, in Morton order.
const int SEARCH_RADIUS = 16;

// The root, midpoint and tip. The last two distinguish the sides of a parting.
mat3 load_signature(Vec3Ref points, uint guide) {
    uint first = guide * (part.segment_count + 1);
    return mat3(points.at[first], points.at[first + part.segment_count / 2],
                0.5 * points.at[first + part.segment_count]);
}

void main() {
    load_part_job();
    Vec3Ref points = push.grooms.at[job.index].guide_points;
    WITH_ITEM(guide, part.guide_count) {
        mat3 signature = load_signature(points, guide);
        uint offsets = 0;
        for (uint level = 1; level <= MAX_SIM_LOD_LEVEL; level++) {
            int base = int(guide >> 2 * level), best = base;
            if (base << 2 * level == guide) continue;
            float min_error = 1e30;
            for (int candidate = max(base - SEARCH_RADIUS, 0);
                 candidate <= min(base + SEARCH_RADIUS, int(count_lod_guides(level)) - 1); candidate++) {
                mat3 difference = load_signature(points, candidate << 2 * level) - signature;
                float error = dot(difference[0], difference[0]) + dot(difference[1], difference[1])
                              + dot(difference[2], difference[2]);
                if (error < min_error) best = candidate;
                min_error = min(min_error, error);
            }
            offsets |= uint(best - base & 0xff) << 8 * (level - 1);
        }
        part.lod_parents.at[guide] = offsets;
    }
}

// Clumps and sub-clumps. In each cell of a grid, the strand whose root is nearest to a jittered point is the centre
// strand of a clump.

#include "style/common.glsl"

// A surface intersects about 1.5 cells per cell face of its area, so cells are √1.5 times as wide as clumps.
float get_cell_size(uint level) { return 1.2 * job.clumps[level].size; }

uint hash_clump_cell(ivec3 cell, uint level, uint region) {
    return hash_cell(cell, hash(region + hash(level + 2 * job.seed)));
}

uint get_table_slot(uint key, uint level) { return level * job.clump_table_size + (key & (job.clump_table_size - 1)); }

// The centre strands of a strand's clump and sub-clump. A sub-clump belongs entirely to one clump.
uvec2 load_clump_centres(uint strand) {
    if (job.uses_clumps == 0) return uvec2(strand);
    uint subclump_centre = job.clump_centres.at[strand][SUBCLUMP];
    return uvec2(job.clump_centres.at[subclump_centre][CLUMP], subclump_centre);
}

// A random multiplier on the clumping amount, for the clump and for the sub-clump.
vec2 compute_tightness(uvec2 centres) {
    return 1.0 - job.clumps[CLUMP].variation * 0.8 *
                 vec2(random_for_strand(centres[CLUMP], 2), random_for_strand(centres[SUBCLUMP], 3));
}

bool is_flyaway(uint strand) { return random_for_strand(strand, 6) < job.flyaways.variation; }

// From 0 for a strand that follows its clumps fully to 1 for one that ignores them. Most strands are near 0.
float compute_looseness(uint strand) {
    return is_flyaway(strand) ? 1.0 : job.clumps[CLUMP].variation * pow(random_for_strand(strand, 7) + 1e-6, 3.0);
}

// Moves a point toward the centre strands of its clump and sub-clump, each by `tightness` times the style's amount,
// and adds their noise.
vec3 apply_clumping(vec3 point, uvec2 centres, vec2 tightness, vec3 clump_axis, float t) {
    if (job.uses_clumps == 0) return point;
    float clump_weight = evaluate_effect(job.clumps[CLUMP], t);
    float subclump_weight = tightness[SUBCLUMP] * evaluate_effect(job.clumps[SUBCLUMP], t);
    if (subclump_weight > 0.0) point = mix(point, sample_base_position(centres[SUBCLUMP], t), subclump_weight);
    point = mix(point, clump_axis, tightness[CLUMP] * clump_weight);
    float noise_weight = smoothstep(0.0, 0.5, sqrt(t)) * (0.35 + 0.65 * t);
    return point + noise_weight * (job.clump_noise[CLUMP] * spline_noise(2.5 * t, centres[CLUMP], 4) +
                                   job.clump_noise[SUBCLUMP] * spline_noise(4.0 * t, centres[SUBCLUMP], 5));
}

// Applies `turn_in` to the end of a grown strand, and projects out of the body any point that styling pushed into it.
vec3 resolve_body_contact(vec3 point, vec3 base, float t) {
    if (IS_NULL(job.field.values)) return point;
    vec4 body = sample_field(job.field, base);
    vec3 horizontal = normalize_or(vec3(body.x, 0.0, body.z), vec3(0.0));
    point -= horizontal * job.shape.turn_in * square(saturate(2.5 * t - 1.5)) * saturate(body.w / 0.03);
    // At most the base strand's distance, so that roots do not move and imported intersections are preserved.
    float min_distance = min(body.w, SKIN_CLEARANCE);
    if (distance(point, base) < body.w - min_distance) return point;
    for (int i = 0; i < 2; i++) {
        body = sample_field(job.field, point);
        point += body.xyz * max(min_distance - body.w, 0.0);
    }
    return point;
}

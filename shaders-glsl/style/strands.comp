#version 460
// Styles each strand. Curls and waves are evaluated in a parallel-transport frame along the clump's axis.

#include "style/clumps.glsl"

// The helix that a strand follows around its clump's axis.
struct Helix {
    uint seed_strand;   // the strand that seeds its noise
    float frequency;    // turns per metre; the sign is the handedness
    float phase;        // in turns
    float radius_scale; // multiplies the style's radius
};

Helix make_curl_helix(uint strand, uvec2 centres, float looseness) {
    float scatter = job.curl_scatter;
    float variation = job.curl.variation;
    uint seed_strand = random_for_strand(centres[SUBCLUMP], 10) < square(scatter) ? centres[SUBCLUMP] : centres[CLUMP];
    float radius_scale = exp2(variation * (1.4 * random_for_strand(seed_strand, 11) - 0.7));
    float period = job.curl.size * radius_scale * exp2(variation * (random_for_strand(seed_strand, 12) - 0.5));
    float phase_offset = scatter * (random_for_strand(centres[SUBCLUMP], 13) - 0.5) +
                         looseness * (random_for_strand(strand, 14) - 0.5);
    return Helix(seed_strand, (random_for_strand(seed_strand, 15) < 0.5 ? 1.0 : -1.0) / period,
                 random_for_strand(seed_strand, 16) + phase_offset, radius_scale);
}

Helix make_wave_helix(uvec2 centres) {
    float variation = job.wave.variation;
    uint clump_centre = centres[CLUMP];
    vec3 variation_noise = value_noise(load_root(clump_centre) / (0.5 * job.wave.size), 17);
    float phase = variation * (1.5 * variation_noise.x + 0.6 * (random_for_strand(clump_centre, 18) - 0.5) +
                               0.2 * (random_for_strand(centres[SUBCLUMP], 19) - 0.5));
    return Helix(clump_centre, exp2(0.4 * variation * variation_noise.y) / job.wave.size, phase,
                 1.0 + variation * (random_for_strand(clump_centre, 20) - 0.5));
}

// The offset from the axis, in units of the style's radius.
vec2 evaluate_helix(Helix helix, float variation, float arc_length) {
    float turns = arc_length * abs(helix.frequency);
    vec3 variation_noise = variation * spline_noise(0.5 * turns, helix.seed_strand, 21);
    float angle = TAU * (sign(helix.frequency) * (turns + 0.35 * variation_noise.x) + helix.phase);
    // The root lies on the axis, so even a ramp that starts high takes part of a turn to reach its radius.
    return smoothstep(0.0, 0.4, turns) * helix.radius_scale * (1.0 + 0.4 * variation_noise.y) *
           vec2(cos(angle), sin(angle));
}

// The fraction of its length that a strand keeps. The ramp is the probability density, sampled by rejection.
float sample_length_fraction(uint strand, uvec2 centres) {
    float candidate = 1.0;
    for (uint attempt = 0; attempt < 16 && job.shortening.amount > 0.0; attempt++) {
        candidate = random_for_strand(strand + attempt * 0x9e3779b9u, 22);
        if (random_for_strand(strand + attempt * 0x9e3779b9u, 23) < evaluate_ramp(job.shortening.ramp, candidate)) {
            break;
        }
    }
    float clump_shortening =
        0.6 * random_for_strand(centres[CLUMP], 24) + 0.4 * random_for_strand(centres[SUBCLUMP], 25);
    return (1.0 - job.shortening.amount * (1.0 - candidate)) * (1.0 - job.shortening.variation * clump_shortening);
}

void main() {
    uint strand = gl_GlobalInvocationID.x;
    if (strand >= job.styled.strand_count) return;
    uvec2 centres = load_clump_centres(strand);
    bool is_flyaway_strand = is_flyaway(strand);
    float looseness = compute_looseness(strand);
    vec2 tightness = compute_tightness(centres) * (1.0 - looseness);
    Helix curl = make_curl_helix(strand, centres, looseness);
    Helix wave = make_wave_helix(centres);
    float frizz_scale = 0.35 + 2.6 * pow(random_for_strand(strand, 8) + 1e-6, 3.0);
    float length_fraction = sample_length_fraction(strand, centres);

    // A flyaway models new growth: it is short, and too light to droop.
    vec3 flyaway_direction = vec3(0.0);
    if (is_flyaway_strand) {
        length_fraction *= mix(0.3, 1.0, random_for_strand(strand, 9));
        flyaway_direction = (0.7 * job.roots.at[strand].normal + 0.7 * random3(strand)) *
                            mix(0.3, 1.0, square(random_for_strand(strand, 26)));
    }

    uint clump_centre = centres[CLUMP];
    uint last = job.styled.point_count - 1;
    RootData clump_root = job.roots.at[clump_centre];
    vec3 root = load_root(strand);
    vec3 axis = load_root(clump_centre);
    vec3 tangent = clump_root.normal;
    vec3 binormal = cross(clump_root.normal, clump_root.tangent);
    vec3 next_axis = axis;
    float arc_length = 0.0;
    for (uint index = 0; index <= last; index++) {
        float point_t = float(index) / float(last);
        float t = point_t * length_fraction;
        vec3 previous_axis = axis;
        axis = next_axis;
        next_axis = sample_base_position(clump_centre, min(float(index + 1) / float(last), 1.0) * length_fraction);
        arc_length += distance(previous_axis, axis);
        tangent = normalize_or(next_axis - previous_axis, tangent);
        binormal = normalize_or(binormal - dot(binormal, tangent) * tangent, perpendicular(tangent));
        vec3 normal = cross(tangent, binormal);

        RestPoint base = sample_base_point(strand, t);
        float guide_t = base.guide_t;
        vec3 point = apply_clumping(base.offset, centres, tightness, axis, t);
        vec2 offset = vec2(0.0);
        if (job.curl.amount > 0.0) {
            offset += evaluate_effect(job.curl, guide_t) * evaluate_helix(curl, job.curl.variation, arc_length);
        }
        if (job.wave.amount > 0.0) {
            offset += evaluate_effect(job.wave, guide_t) *
                      evaluate_helix(wave, job.wave.variation, arc_length) * vec2(1.0, 0.45);
        }
        if (job.frizz.amount > 0.0) {
            offset += evaluate_effect(job.frizz, guide_t) * frizz_scale *
                      spline_noise(2.0 * arc_length / job.frizz.size, strand, 27).xy;
        }
        point += offset.x * binormal + offset.y * normal;
        if (is_flyaway_strand) {
            point += evaluate_effect(job.flyaways, point_t) *
                     (flyaway_direction + 0.35 * spline_noise(4.0 * point_t, strand, 28));
        }
        point = index == 0 ? root : resolve_body_contact(point, base.offset, t);

        RestPoint styled = RestPoint(point - root, guide_t, base.width * (1.0 - evaluate_effect(job.taper, point_t)));
        Uvec2Mut(job.styled.points).at[strand * (last + 1) + index] = pack_point(styled, job.styled.extent);
    }
}

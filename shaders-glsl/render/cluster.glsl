// Indexing of a cluster's visible rungs, which are concatenated strand by strand and split into batches.
//
// A strand's segments are grouped into at most 32 sections, with one visibility bit each.

#include "render/view.glsl"

// Shading needs so many registers that it slows a rasteriser. So each has two pipelines: one reads the output of the
// `colours` pass, and one shades inline, for a view whose colours overflow their buffer.
layout(constant_id = 7) const bool HAS_PRECOMPUTED_COLOURS = false;

// Binary search for the last `index` from 1 to 31 at which `test` holds, or 0 if there is none.
#define FIND_LAST(index, test)                               \
    index = 0;                                               \
    [[unroll]] for (uint step = 16; step > 0; step /= 2) {   \
        index += step;                                       \
        if (!(test)) index -= step;                          \
    }

void clear_indirect_args() { push.indirect_args.at[0] = IndirectArgs(uint[3](0, 0, 0), uint[3](0, 0, 0), uint[3](0, 0, 0), 0, 0); }

// Whether the other of the two pipelines draws this view.
bool uses_other_shading_mode() { return HAS_PRECOMPUTED_COLOURS != (IndirectArgsRef(push.indirect_args).at[0].rung_count <= push.view.at[0].colour_capacity); }

// The first and last lanes are a halo for tangents, and the second to last starts no segment.
const uint SEGMENTS_PER_BATCH = CLUSTER_SIZE - 3;

// The first rank of each period that this occlusion phase draws, and the number of ranks.
uvec2 get_phase_ranks(Draw draw) {
    uvec2 ends = ((draw.subset >> 8) * push.view.at[0].phase + MAX_STRANDS_PER_PERIOD - 1) / MAX_STRANDS_PER_PERIOD;
    return uvec2(ends.x, ends.y - ends.x);
}

// Maps a dense index to those strands, so that no lane is spent on one that is pruned or belongs to another phase.
uint get_selected_strand(Draw draw, uint selection_index) {
    uvec2 ranks = get_phase_ranks(draw);
    uint period_bits = draw.subset & 0xff;
    return ((selection_index / ranks.y) << period_bits) | (bitfieldReverse(ranks.x + selection_index % ranks.y) >> (32 - period_bits));
}

uint count_batches(uint rung_count) { return div_ceil(rung_count, SEGMENTS_PER_BATCH); }

uint count_section_segments(uint segments) { return div_ceil(segments, 32); }

// Each section has the rungs that start its segments, and the last of a run has one more.
uint count_rungs_before(uint sections, uint segments, uint section) {
    uint earlier_mask = (1u << section) - 1;
    return count_section_segments(segments) * bitCount(sections & earlier_mask) + bitCount(sections & ~(sections >> 1) & earlier_mask);
}

uint count_rungs(uint sections, uint segments) {
    if (sections == 0) return 0;
    uint last = findMSB(sections), segments_per_section = count_section_segments(segments);
    return count_rungs_before(sections, segments, last) + min(segments_per_section, segments - last * segments_per_section) + 1;
}

// A rung's fractional point index. It is rounded, so that a rung on a point loads only that point.
float get_point_coordinate(GroomData groom, uint rung, uint segments) {
    return round(float(rung * (groom.point_count - 1)) / float(segments) * 1024.0) / 1024.0;
}

// Whether the rungs skip some of the groom's points.
bool skips_points(GroomData groom, uint segments) { return DEBUG != DEBUG_GUIDES && segments + 1 < groom.point_count; }

// Offset, in segments, at which a rung samples lighting and optical depth. A rung that skips points samples a random
// position in the interval that it represents, which is unbiased.
float get_sample_offset(GroomData groom, uint strand, float rung, uint segments) {
    vec2 interval = clamp(rung + vec2(-0.5, 0.5), 0.0, float(segments)) - rung;
    return skips_points(groom, segments) ? mix(interval.x, interval.y, random(strand, 2)) : 0.0;
}

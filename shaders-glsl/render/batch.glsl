// Evaluates a batch of a cluster's rungs into group-shared memory, a lane for each.

#include "render/cluster.glsl"
#include "lighting/part_position.glsl"

shared StrandVisibility strand_visibility[CLUSTER_SIZE];
shared vec4 rung_positions[CLUSTER_SIZE]; // hair space, and the width in metres

// State shared by all lanes of a workgroup.
struct Batch {
    Cluster cluster;
    Draw draw;
    uint number;
};

struct Rung {
    uint strand;
    uint number;     // index along the strand
    uint index;      // index among the cluster's rungs
    GuideBinding binding;
    bool is_drawn;   // false in halo lanes, which only supply a position for tangents
    bool has_previous;
    bool has_next;
};

PartData get_part(Batch batch) { return push.view.at[0].parts.at[batch.cluster.part]; }

uint get_rung_end(uint slot) { return strand_visibility[slot].root_offset_z_and_rung_end >> 16; }

Rung decode_rung(Batch batch, uint lane) {
    Rung rung;
    uint unclamped_index = batch.number * SEGMENTS_PER_BATCH + lane - 1, segments = batch.cluster.segments;
    rung.index = uint(clamp(int(unclamped_index), 0, int(batch.cluster.rung_count) - 1));
    rung.is_drawn = unclamped_index == rung.index && lane - 1 <= SEGMENTS_PER_BATCH;

    uint slot, section;
    FIND_LAST(slot, get_rung_end(slot - 1) <= rung.index);
    StrandVisibility visibility = strand_visibility[slot];
    uint strand_rung = rung.index - (slot > 0 ? get_rung_end(slot - 1) : 0), segments_per_section = count_section_segments(segments);
    FIND_LAST(section, count_rungs_before(visibility.sections, segments, section) <= strand_rung);
    uint section_rung = strand_rung - count_rungs_before(visibility.sections, segments, section);
    rung.strand = get_selected_strand(batch.draw, batch.cluster.first_selected + slot);
    rung.number = section * segments_per_section + section_rung;
    rung.has_previous = section_rung > 0 || (visibility.sections << 1 >> section & 1) != 0;
    rung.has_next = section_rung < segments_per_section && rung.number < segments;
    rung.binding.root_offset = vec3(unpackHalf2x16(visibility.root_offset_xy), unpackHalf2x16(visibility.root_offset_z_and_rung_end).x);
    return rung;
}

// Returns the lane's rung. Call it in uniform control flow.
Rung load_batch(uint cluster, uint number, out Batch batch) {
    uint lane = gl_LocalInvocationIndex;
    batch.cluster = ClusterRef(push.view.at[0].clusters).at[cluster];
    batch.draw = push.view.at[0].draws.at[batch.cluster.draw];
    batch.number = number;
    strand_visibility[lane] = StrandVisibilityRef(push.view.at[0].strands).at[cluster * CLUSTER_SIZE + lane];
    barrier();

    Rung rung = decode_rung(batch, lane);
    if (DEBUG != DEBUG_GUIDES && (IS_OPAQUE || !is_deformed(get_part(batch)))) rung.binding.guides = get_part(batch).groom.strands.at[rung.strand].guides;
    return rung;
}

// Fills `rung_positions`. Call it in uniform control flow.
void evaluate_rungs(Batch batch, Rung rung, uint lane) {
    PartData part = get_part(batch);
    if (DEBUG == DEBUG_GUIDES) {
        vec3 node = deform_guide_node(part.groom, part.motion, rung.strand, rung.number);
        rung_positions[lane] = vec4(node, 0.7 / batch.draw.pixels_per_metre);
    } else {
        float point_coordinate = get_point_coordinate(part.groom, rung.number, batch.cluster.segments);
        // An opaque view blends its guides here, as the PS5 study does.
        vec4 position = IS_OPAQUE ? evaluate_strand(part.groom, part.motion, rung.strand, rung.binding, point_coordinate)
                                  : evaluate_part(part, rung.strand, rung.binding, point_coordinate, false);
        rung_positions[lane] = vec4(position.xyz, position.w * batch.cluster.width_scale);
    }
    barrier();
}

// The unit tangent at a drawn rung, and the angle in radians between its two segments.
vec4 compute_tangent_and_angle(Rung rung, uint lane) {
    vec3 position = rung_positions[lane].xyz;
    vec3 incoming = position - rung_positions[lane - uint(rung.has_previous)].xyz;
    vec3 outgoing = rung_positions[lane + uint(rung.has_next)].xyz - position;
    outgoing = normalize_or(outgoing, normalize_or(incoming, vec3(0.0, 1.0, 0.0)));
    incoming = normalize_or(incoming, outgoing);
    return vec4(normalize_or(incoming + outgoing, outgoing), distance(incoming, outgoing));
}

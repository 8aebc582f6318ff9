// Rasterises a part's deformed strands into a deep opacity map, in two dispatches: one finds each quad's front, and the
// next adds to the layers. The density grid culls and prunes the strands that lie too deep to matter.
//
// The shader defines the three functions that are declared here, and calls `rasterise_part`.

#include "lib/jobs.glsl"
#include "lib/stochastic_lod.glsl"
#include "lighting/opacity_map.glsl"
#include "lighting/part.h"
#include "sim/deformed_strands.glsl"
#include "style/lod_error.glsl"

const uint RASTER_GROUP_SIZE = 128;
layout(local_size_x = RASTER_GROUP_SIZE) in;

const uint LANES_PER_SEGMENT = 4;

struct MapVertex {
    vec2 texel;          // a texel spans whole coordinates
    float depth;         // m
    float width;         // texels
    float optical_depth; // from the density grid; negative if the vertex has no projection
};

struct OpacityRaster {
    StrandOpacityMap map;
    bool finds_fronts;
    float texel_size;    // m in bind space, at the centre of the part
    float keep_fraction; // of unoccluded strands
    float min_keep_scale; // lower bound on the factor by which occlusion reduces that
    float max_optical_depth;
};

// `position` is in hair space, and `width` in metres.
MapVertex project_to_map(vec3 position, float width);
// The fractional layer of a depth in a quad.
float compute_layer(uvec2 quad, float depth, float front);
// Called once for each segment that adds to the layers. `t` is its curve parameter, and `area` is in square texels.
void visit_segment(uint strand, float t, MapVertex vertex, float area);

shared MapVertex map_vertices[RASTER_GROUP_SIZE];
shared uint segment_lanes[RASTER_GROUP_SIZE];
shared float segment_weights[RASTER_GROUP_SIZE];
shared uint listed_segment_count;

// Wu's antialiased line, for every LANES_PER_SEGMENT-th column of quads from `first`.
void rasterise_segment(OpacityRaster raster, MapVertex a, MapVertex b, float weight, uint first, uint seed) {
    // From here x is the major axis.
    vec2 delta = b.texel - a.texel;
    bool is_steep = abs(delta.y) > abs(delta.x);
    vec2 start = is_steep ? a.texel.yx : a.texel, size = vec2(is_steep ? raster.map.size.yx : raster.map.size);
    delta = is_steep ? delta.yx : delta;
    float inverse_extent = 1.0 / delta.x, slope = delta.y * inverse_extent;
    float width = 0.5 * (a.width + b.width) * sqrt(1.0 + slope * slope);
    float filtered_width = max(width, MIN_OPACITY_STRAND_TEXELS), radius = 0.5 * (filtered_width + 1.0);
    float min_x = min(start.x, start.x + delta.x), max_x = min(max(start.x, start.x + delta.x), 2.0 * size.x);
    bool is_flyaway = max(a.optical_depth, b.optical_depth) < FLYAWAY_OPTICAL_DEPTH;

    for (float column = max(floor(0.5 * min_x), 0.0) + float(first); 2.0 * column < max_x; column += float(LANES_PER_SEGMENT)) {
        // The parts of the quad's two texel columns that the segment crosses, and its centre line in each.
        vec2 from = clamp(2.0 * column + vec2(0.0, 1.0), min_x, max_x), to = clamp(2.0 * column + vec2(1.0, 2.0), min_x, max_x);
        vec2 centres = start.y + (0.5 * (from + to) - start.x) * slope;
        float depth = mix(a.depth, b.depth, (0.5 * (from.x + to.y) - start.x) * inverse_extent);
        float first_row = max(floor(0.5 * (min(centres.x, centres.y) - radius + 0.5)), 0.0);
        float last_row = min(floor(0.5 * (max(centres.x, centres.y) + radius - 0.5)), size.y - 1.0);
        for (float row = first_row; row <= last_row; row++) {
            uvec2 quad = uvec2(is_steep ? vec2(row, column) : vec2(column, row));
            uint index = quad.y * raster.map.size.x + quad.x;
            if (raster.finds_fronts) {
                // A stale read can only be too low, and saves most of the atomics.
                uint key = encode_front(depth - FRONT_BIAS_TEXELS * raster.texel_size / FRONT_TOLERANCE_SCALE, is_flyaway);
                if (key > raster.map.fronts.at[index]) atomicMax(raster.map.fronts.at[index], key);
                continue;
            }
            vec4 offsets = abs(2.0 * row + vec4(0.5, 0.5, 1.5, 1.5) - centres.xyxy);
            vec4 coverage = clamp(radius - offsets, 0.0, min(filtered_width, 1.0)) * (width / filtered_width);
            // Scaling the coverage, and not its logarithm, keeps the mean transmittance under pruning, as far as it can.
            coverage *= weight;
            vec4 optical_depths = (max(coverage - 1.0, 0.0) - log(1.0 - MAX_OPACITY_COVERAGE * min(coverage, 1.0))) * (to - from).xyxy;
            float dither = 0.5 + 0.99 * to_signed_fraction(seed + quad.x * 0xc13fa9a9u + quad.y * 0x91e10da5u);
            uvec4 units = uvec4(min(optical_depths, MAX_FRAGMENT_OPTICAL_DEPTH) * OPACITY_FIXED_POINT_SCALE + dither);
            if (is_steep) units = units.xzyw;
            uint64_t word = packUint2x32(units.xz | units.yw << 16);
            uint layer = get_layer_index(compute_layer(quad, depth, load_front(raster.map, index)));
            if (word != 0) atomicAdd(raster.map.layers.at[index * OPACITY_LAYER_COUNT + layer], word);
        }
    }
}

// The LOD weight of a segment, or zero if it is culled or pruned.
float compute_segment_weight(OpacityRaster raster, MapVertex a, MapVertex b, uint strand) {
    float optical_depth = min(a.optical_depth, b.optical_depth);
    float max_optical_depth = raster.finds_fronts ? MAX_FRONT_OPTICAL_DEPTH : raster.max_optical_depth;
    vec2 extent = abs(b.texel - a.texel), size = vec2(2 * raster.map.size);
    bool is_inside = all(greaterThan(max(a.texel, b.texel) + a.width, vec2(-1.0))) &&
                     all(lessThan(min(a.texel, b.texel) - a.width, size + 1.0));
    // Written so that a NaN fails it.
    if (!(optical_depth >= 0.0 && optical_depth < max_optical_depth && is_inside && extent.x + extent.y > 1e-4)) return 0.0;
    float keep_scale = exp(-OPACITY_PRUNING_RATE * max(optical_depth - OPACITY_PRUNING_START, 0.0));
    return compute_lod_weight(rank(strand), raster.keep_fraction * max(keep_scale, raster.min_keep_scale));
}

// A lane projects one point. The segments that survive are listed, so that no lane idles while they are rasterised.
void rasterise_part(OpacityRaster raster, PartData part, Job job) {
    // The fronts need only be near the surface, so their pass takes fewer strands and longer segments.
    uint stride = raster.finds_fronts ? FRONT_STRAND_STRIDE : 1;
    if (raster.finds_fronts) raster.texel_size *= FRONT_TOLERANCE_SCALE;
    float span_count = float(part.groom.point_count - 1);
    float length_count = get_strand_length(part.lod_error) / (MAX_OPACITY_SEGMENT_TEXELS * raster.texel_size);
    float shape_count = compute_lod_segment_count(part.lod_error, OPACITY_SEGMENT_TOLERANCE * raster.texel_size);
    if (part.groom.is_smooth == 0) shape_count = min(shape_count, span_count);
    float required_count = min(max(shape_count, length_count), 1024.0);
    // Segments that end on the groom's points need one load for each end.
    uint segment_count = uint(required_count > 0.6 * span_count ? span_count * ceil(required_count / span_count - 0.25) : ceil(required_count));
    float width_scale = part.motion.scale * (float(segment_count) < span_count ? compute_lod_width_scale(part.lod_error, float(segment_count)) : 1.0);

    uint lane = gl_LocalInvocationIndex, item_count = div_ceil(part.groom.strand_count, stride) * (segment_count + 1);
    for (uint first = job.group * (RASTER_GROUP_SIZE - 1); first < item_count; first += job.groups * (RASTER_GROUP_SIZE - 1)) {
        uint item = min(first + lane, item_count - 1), strand = item / (segment_count + 1) * stride, point = item % (segment_count + 1);
        bool is_candidate = is_selected(rank(strand), raster.keep_fraction);
        MapVertex start = MapVertex(vec2(0.0), 0.0, 0.0, -1.0);
        if (is_candidate) {
            float point_coordinate = round(float(point) * span_count / float(segment_count) * 1024.0) / 1024.0;
            vec4 position = evaluate_deformed_strand(part.deformed, part.groom.is_smooth != 0, strand, point_coordinate);
            start = project_to_map(position.xyz, position.w * width_scale);
        }
        barrier();
        map_vertices[lane] = start;
        if (lane == 0) listed_segment_count = 0;
        barrier();

        MapVertex end = map_vertices[min(lane + 1, RASTER_GROUP_SIZE - 1)];
        float weight = is_candidate && point < segment_count ? compute_segment_weight(raster, start, end, strand) : 0.0;
        if (weight > 0.0) {
            segment_lanes[atomicAdd(listed_segment_count, 1)] = lane;
            segment_weights[lane] = weight;
        }
        barrier();

        for (uint index = lane; index < listed_segment_count * LANES_PER_SEGMENT; index += RASTER_GROUP_SIZE) {
            uint source = segment_lanes[index / LANES_PER_SEGMENT];
            rasterise_segment(raster, map_vertices[source], map_vertices[source + 1], segment_weights[source],
                              index % LANES_PER_SEGMENT, hash(first + source));
        }
        if (!raster.finds_fronts && lane < listed_segment_count) {
            uint source = segment_lanes[lane];
            MapVertex a = map_vertices[source], b = map_vertices[source + 1];
            float t = random(first + source, 3), area = distance(a.texel, b.texel) * a.width * segment_weights[source];
            a.texel = mix(a.texel, b.texel, t);
            a.optical_depth = mix(a.optical_depth, b.optical_depth, t);
            visit_segment((first + source) / (segment_count + 1),
                          (float((first + source) % (segment_count + 1)) + t) / float(segment_count), a, area);
        }
    }
}

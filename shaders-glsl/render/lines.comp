#version 460
// The compute (software) rasteriser. A workgroup projects a batch of rungs, then regroups its lanes so that several
// share the pixels of each segment.

#include "lib/prelude.glsl"
#include "render/fragment.glsl"
#include "render/rung_vertex.glsl"
#include "render/tasks.glsl"

// Fewer steps spend the time on line set-up, and more leave lanes idle.
const uint STEPS_PER_LANE = 4;

// A segment clipped to the frustum. Ends are in pixels, with depth.
struct Line {
    vec3 start;
    vec3 end;
    vec2 range;  // curve parameters of the ends on the unclipped segment
    vec2 widths; // pixels
    uint lane;
    uint seed;
};

shared Line lines[CLUSTER_SIZE];
shared RungVertex vertices[CLUSTER_SIZE];
shared uint line_count, step_count;

// Clips the segment that starts at `lane` (Liang-Barsky), and appends what remains.
void clip_and_append_line(uint lane, uint seed) {
    vec4 a = vertices[lane].clip, b = vertices[lane + 1].clip;
    vec2 widths = vec2(vertices[lane].width, vertices[lane + 1].width), range = vec2(0.0, 1.0);
    // The side planes are offset by the widths of the strand and the filter.
    vec2 ndc_per_pixel = 2.0 / vec2(push.size);
    vec2 a_side = a.w + ndc_per_pixel * (widths.x + 2.0 * a.w), b_side = b.w + ndc_per_pixel * (widths.y + 2.0 * b.w);
    float a_inside[6] = {a.z, a.w - a.z, a_side.x - a.x, a_side.x + a.x, a_side.y - a.y, a_side.y + a.y};
    float b_inside[6] = {b.z, b.w - b.z, b_side.x - b.x, b_side.x + b.x, b_side.y - b.y, b_side.y + b.y};
    float min_inside = 0.0;
    [[unroll]] for (uint i = 0; i < 6; i++) min_inside = min(min_inside, min(a_inside[i], b_inside[i]));
    if (min_inside < 0.0) {
        [[unroll]] for (uint i = 0; i < 6; i++) {
            float crossing = a_inside[i] / (a_inside[i] - b_inside[i]);
            if (a_inside[i] < 0.0) range.x = max(range.x, b_inside[i] < 0.0 ? 2.0 : crossing);
            else if (b_inside[i] < 0.0) range.y = min(range.y, crossing);
        }
        vec4 unclipped_start = a;
        a = mix(unclipped_start, b, range.x);
        b = mix(unclipped_start, b, range.y);
        widths = mix(widths.xx, widths.yy, range);
    }
    Line line = Line(to_screen(a), to_screen(b), range, widths / vec2(a.w, b.w), lane, seed);
    vec2 extent = abs(line.end.xy - line.start.xy);
    // Written so that a NaN fails it.
    if (!(range.x < range.y && extent.x + extent.y < 1e6 && extent.x + extent.y > 1e-4)) return;
    lines[atomicAdd(line_count, 1)] = line;
    atomicAdd(step_count, uint(max(extent.x, extent.y)));
}

// Steps along the major axis from `first`, `stride` pixels at a time, and fills the span across it.
void draw_line(Line line, ViewStrandMap strands, uint first, uint stride) {
    RungVertex from = vertices[line.lane], to = vertices[line.lane + 1];
    vec3 delta = line.end - line.start;
    float inverse_length_squared = 1.0 / dot(delta.xy, delta.xy);
    vec2 normal = vec2(-delta.y, delta.x) * sqrt(inverse_length_squared);
    vec2 widths = line.widths * compute_off_axis_scale(line.start.xy, normal) * compute_slant_scale(normal);
    float max_width = max(widths.x, widths.y);
    bool is_mitred = max_width > MITRE_WIDTH;

    // From here x is the major axis.
    bool is_steep = abs(delta.y) > abs(delta.x);
    vec2 start = is_steep ? line.start.yx : line.start.xy, end = is_steep ? line.end.yx : line.end.xy;
    vec2 size = vec2(is_steep ? push.size.yx : push.size);
    float inverse_extent = 1.0 / (end.x - start.x), slope = (end.y - start.y) * inverse_extent;
    float side = sign(is_steep ? normal.x : normal.y);
    float radius = compute_filter_radius(max_width, 1.0), overshoot = is_mitred ? radius : 0.0;
    float last = min(max(start.x, end.x) + overshoot, size.x);

    for (float x = max(ceil(min(start.x, end.x) - overshoot - 0.5), 0.0) + 0.5 + float(first); x < last; x += float(stride)) {
        float centre = start.y + (x - start.x) * slope;
        float t = saturate((x - start.x) * inverse_extent), segment_t = mix(line.range.x, line.range.y, t);
        vec3 screen = vec3(is_steep ? vec2(centre, x) : vec2(x, centre), line.start.z + t * delta.z);
        FragmentGeometry geometry = FragmentGeometry(screen, mix(widths.x, widths.y, t), from.lod_weight, line.seed);
        FragmentShading shading = FragmentShading(mix(from.colour, to.colour, segment_t), mix(from.weight, to.weight, segment_t),
                               mix(from.light_side, to.light_side, segment_t), mix(from.motion, to.motion, segment_t));
        float transmittance = sample_strand_transmittance(strands, geometry);
        for (float y = max(ceil(centre - radius - 0.5), 0.0) + 0.5; y < min(centre + radius, size.y); y++) {
            vec2 pixel = is_steep ? vec2(y, x) : vec2(x, y);
            if (is_mitred) {
                if (dot(pixel - line.start.xy, line.range.x > 0.0 ? delta.xy : from.screen_tangent) < 0.0) continue;
                if (dot(pixel - line.end.xy, line.range.y < 1.0 ? delta.xy : to.screen_tangent) >= 0.0) continue;
            }
            if (!IS_OPAQUE || abs(y - centre) <= compute_filter_radius(geometry.width, 1.0)) {
                add_fragment(geometry, shading, transmittance, uvec2(pixel), side * (y - centre));
            }
        }
    }
}

void process_batch(Batch batch, Rung rung, uint lane) {
    vertices[lane] = project_rung(batch, rung, lane);
    if (lane == 0) line_count = step_count = 0;
    barrier();
    if (vertices[lane].lod_weight > 0.0) clip_and_append_line(lane, hash(rung.strand + 1));
    barrier();
    uint count = line_count, shift = findMSB(clamp(step_count / max(STEPS_PER_LANE * count, 1), 1, CLUSTER_SIZE));
    for (uint line = lane >> shift; line < count; line += CLUSTER_SIZE >> shift) {
        draw_line(lines[line], batch.draw.strand_map, lane & ((1u << shift) - 1), 1u << shift);
    }
}

void main() { process_task(); }

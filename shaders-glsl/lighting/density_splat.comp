#version 460
// Voxelises a subset of each part's strands into its island's grid, widened to preserve the total area.

#include "lib/prelude.glsl"
#include "lib/jobs.glsl"
#include "lighting/density.glsl"
#include "lighting/part_position.glsl"
#include "lighting/pigment.glsl"
#include "style/lod_error.glsl"
#include "tuning/density.h"

layout(local_size_x = DENSITY_GROUP_SIZE) in;
PUSH(DensityPush);

// Longer segments, in cells, are invalid and skipped.
const float MAX_VALID_EXTENT = 1024.0;
// The most that one segment adds to a layer of cells, in fixed point, to keep clear of 16-bit overflow.
const float MAX_AMOUNT_PER_LAYER = 8192.0;
const float GOLDEN_RATIO_CONJUGATE = 0.618034;

// Splats the fixed-point `amount` trilinearly at `position`, in cells. One 64-bit atomic updates up to four cells.
void add_to_cells(DensityGrid grid, vec3 position, float amount, float dither) {
    uvec3 min_cell = uvec3(position - 0.5);
    vec3 t = fract(position - 0.5);
    vec4 along_x = (min_cell.x & 1u) == 0 ? vec4(1.0 - t.x, t.x, 0.0, 0.0) : vec4(0.0, 1.0 - t.x, t.x, 0.0);
    vec4 along_z = (min_cell.z & 1u) == 0 ? vec4(1.0 - t.z, t.z, 0.0, 0.0) : vec4(0.0, 1.0 - t.z, t.z, 0.0);
    min_cell.xz &= ~1u;
    uvec3 offsets[2] = {get_cell_offsets(grid, min_cell), get_cell_offsets(grid, min_cell + uvec3(2, 1, 2))};
    [[unroll]] for (uint corner = 0; corner < 8; corner++) {
        uvec3 corner_bits = uvec3(corner, corner >> 1, corner >> 2) & 1u;
        vec2 x = corner_bits.x == 0 ? along_x.xy : along_x.zw;
        vec2 z = (corner_bits.z == 0 ? along_z.xy : along_z.zw) * (corner_bits.y == 0 ? 1.0 - t.y : t.y) * amount;
        uvec4 amounts = uvec4(x.xyxy * z.xxyy + dither);
        uint64_t word = packUint2x32(amounts.xz | amounts.yw << 16);
        uint cell = grid.first_brick * CELLS_PER_BRICK + offsets[corner_bits.x].x + offsets[corner_bits.y].y +
                    offsets[corner_bits.z].z;
        if (word != 0) atomicAdd(push.cells.at[cell / 4], word);
    }
}

void add_to_brick(uint brick, float amount, vec3 tangent, vec3 transmittance, float dither) {
    u64vec3 colour = u64vec3(uvec3(amount * transmittance + 0.999 * dither));
    atomicAdd(push.colour_sums.at[brick], colour.r | colour.g << 21 | colour.b << 42);
    ivec4 sums = ivec4(round(amount * vec4(tangent, 1.0)));
    atomicAdd(push.brick_sums.at[2 * brick], pack_signed_pair(sums.xy));
    atomicAdd(push.brick_sums.at[2 * brick + 1], pack_signed_pair(sums.zw));
}

// Splats one sample per layer of cells along the major axis. `start`, `end` and `width` are in cells.
void splat_segment(DensityGrid grid, vec3 start, vec3 end, float width, vec3 transmittance, float dither) {
    vec3 delta = end - start;
    float major_extent = max3(abs(delta));
    if (!(major_extent > 0.0 && major_extent < MAX_VALID_EXTENT)) return;
    vec3 axis = abs(delta.x) == major_extent   ? vec3(1, 0, 0)
                : abs(delta.y) == major_extent ? vec3(0, 1, 0)
                                               : vec3(0, 0, 1);
    vec2 ends = vec2(dot(start, axis), dot(end, axis));
    float major_min = min(ends.x, ends.y), major_max = major_min + major_extent;
    vec3 tangent = normalize(delta);
    float amount_per_layer =
        min(width * length(delta) / major_extent * DENSITY_FIXED_POINT_SCALE, MAX_AMOUNT_PER_LAYER);

    uint brick = 0;
    float brick_amount = 0.0;
    for (float layer = floor(major_min); layer < major_max; layer++) {
        float from = max(layer, major_min), to = min(layer + 1.0, major_max);
        vec3 position = start + delta * ((0.5 * (from + to) - ends.x) / (ends.y - ends.x));
        position = mix(position, vec3(layer + 0.5), equal(axis, vec3(1.0)));
        if (!(all(greaterThan(position, vec3(0.5))) && all(lessThan(position, vec3(4 * grid.size) - 0.5)))) continue;
        float amount = amount_per_layer * (to - from);
        add_to_cells(grid, position, amount, 0.999 * fract(dither + layer * GOLDEN_RATIO_CONJUGATE));

        uint next_brick = get_brick_index(grid, uvec3(position) >> 2);
        if (next_brick != brick && brick_amount > 0.0) add_to_brick(brick, brick_amount, tangent, transmittance, dither);
        brick_amount = (next_brick == brick ? brick_amount : 0.0) + amount;
        brick = next_brick;
    }
    if (brick_amount > 0.0) add_to_brick(brick, brick_amount, tangent, transmittance, dither);
}

void main() {
    Job job = find_job(push.jobs);
    if (job.groups == 0) return;
    PartData part = push.parts.at[job.index];
    DensityGrid grid = push.grids.at[part.island];
    float cell_size = grid.cell_size / part.motion.scale; // in bind space
    float source_segments = float(part.groom.point_count - 1);

    float required_segments = max(compute_lod_segment_count(part.lod_error, SPLAT_TOLERANCE * cell_size),
                                  get_strand_length(part.lod_error) / (MAX_SPLAT_SEGMENT_LENGTH * cell_size));
    uint segment_count =
        uint(ceil(required_segments > SPLAT_SOURCE_SEGMENT_RATIO * source_segments
                      ? source_segments * ceil(required_segments / (SPLAT_SUBDIVISION_RATIO * source_segments))
                      : required_segments));
    float strand_count = float(part.groom.strand_count);
    GridAllocation allocation = push.allocations.at[part.island];
    float max_subset_size = MAX_SPLAT_SAMPLES_PER_BRICK * float(allocation.brick_count) * cell_size /
                            max(get_strand_length(part.lod_error), cell_size);
    uint subset_size = uint(min(
        strand_count,
        max(min(strand_count * part.mean_width / (allocation.max_strand_width * cell_size), max_subset_size),
            MIN_SPLAT_STRANDS)));
    float width_scale =
        strand_count / float(subset_size) *
        (segment_count < uint(source_segments) ? compute_lod_width_scale(part.lod_error, float(segment_count)) : 1.0);

    uint thread_count = job.groups * DENSITY_GROUP_SIZE;
    for (uint item = job.group * DENSITY_GROUP_SIZE + gl_LocalInvocationIndex; item < subset_size * segment_count;
         item += thread_count) {
        uint strand = min(uint((float(item / segment_count) + 0.5) * strand_count / float(subset_size)),
                          part.groom.strand_count - 1);
        GuideBinding binding = GuideBinding(part.groom.strands.at[strand].guides, vec3(0.0));
        vec4 ends[2];
        for (uint end = 0; end < 2; end++) {
            float point_index = float(item % segment_count + end) * source_segments / float(segment_count);
            ends[end] = evaluate_part(part, strand, binding, point_index, true);
            ends[end].xyz = (ends[end].xyz - grid.origin) / grid.cell_size;
        }
        vec3 sqrt_absorption = evaluate_pigment(part.groom, part.material, strand, (float(item % segment_count) + 0.5) / float(segment_count));
        splat_segment(grid, ends[0].xyz, ends[1].xyz, 0.5 * (ends[0].w + ends[1].w) * width_scale / cell_size,
                      compute_chord_transmittance(sqrt_absorption), random(item, 0));
    }
}

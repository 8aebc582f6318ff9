#version 460
// Deforms every point of the near parts, once for all later passes. A workgroup takes DEFORM_GROUP_STRANDS strands.

#include "lib/prelude.glsl"
#include "lib/jobs.glsl"
#include "lighting/part_position.glsl"

const uint GROUP_SIZE = 128;
layout(local_size_x = GROUP_SIZE) in;
PUSH(DeformPush);

shared GuideBinding bindings[DEFORM_GROUP_STRANDS];
shared vec4 roots[DEFORM_GROUP_STRANDS];

void main() {
    Job job = find_job(push.jobs);
    if (job.groups == 0) return;
    PartData part = push.parts.at[job.index];
    uint lane = gl_LocalInvocationIndex, first_strand = job.group * DEFORM_GROUP_STRANDS;
    uint strand_count = min(part.groom.strand_count - first_strand, DEFORM_GROUP_STRANDS);
    if (lane < strand_count) {
        uint strand = first_strand + lane;
        GuideBinding binding = bindings[lane] = load_guide_binding(part.groom, part.motion, strand);
        vec3 root = evaluate_strand_linear(part.groom, part.motion, strand, binding, 0.0).xyz;
        part.deformed.roots.at[strand] = roots[lane] = vec4(root, part.groom.strands.at[strand].width);
    }
    barrier();
    uint point_count = part.deformed.point_count;
    for (uint item = lane; item < strand_count * point_count; item += GROUP_SIZE) {
        uint slot = item / point_count;
        float point_coordinate = float(item % point_count) / float(part.deformed.subdivisions);
        vec4 position = evaluate_strand(part.groom, part.motion, first_strand + slot, bindings[slot], point_coordinate);
        part.deformed.points.at[first_strand * point_count + item] =
            pack_deformed_point(position.xyz - roots[slot].xyz, saturate(position.w / max(roots[slot].w, 1e-30)));
    }
}

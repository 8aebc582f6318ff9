#version 460
// Writes the deformed position of every point of a groom, in hair space.

#include "lib/prelude.glsl"
#include "sim/export.h"
#include "sim/evaluate_strand.glsl"

layout(local_size_x = EXPORT_GROUP_SIZE) in;
PUSH(ExportDataRef);

void main() {
    ExportData job = push.at[0];
    uint strand = gl_GlobalInvocationID.x;
    if (strand >= job.groom.strand_count) return;
    GuideBinding binding = load_guide_binding(job.groom, job.motion, strand);
    for (uint point = 0; point < job.groom.point_count; point++) {
        vec4 position = evaluate_strand(job.groom, job.motion, strand, binding, float(point));
        job.points.at[strand * job.groom.point_count + point] = position.xyz;
    }
}

#version 460
// Culls strands and lists their visible rungs, with a thread for each strand and a workgroup for each cluster. Most
// hair is occluded, and no later pass touches it.

#include "lib/prelude.glsl"
#include "lib/jobs.glsl"
#include "render/prefix_sum.glsl"
#include "render/strand_cull.glsl"

layout(local_size_x = CLUSTER_SIZE) in;

// Appends a task for each batch, up to TASKS_PER_CLUSTER of them.
void append_tasks(uint cluster, uint rung_count) {
    uint batches = count_batches(rung_count), count = min(batches, TASKS_PER_CLUSTER);
    uint first = atomicAdd(push.indirect_args.at[0].task_count, count);
    for (uint batch = 0; batch < count; batch++) push.view.at[0].tasks.at[first + batch] = cluster * TASKS_PER_CLUSTER + batch;
    uvec3 groups = uvec3(min(first + count, TASKS_PER_ROW), div_ceil(first + count, TASKS_PER_ROW), div_ceil(batches, TASKS_PER_CLUSTER));
    [[unroll]] for (uint axis = 0; axis < 3; axis++) atomicMax(push.indirect_args.at[0].groups[axis], groups[axis]);
}

void main() {
    Job job = find_job(push.jobs);
    if (job.groups == 0) return;
    ViewDataRef view = push.view;
    Draw draw = view.at[0].draws.at[job.index];
    PartData part = view.at[0].parts.at[draw.part];
    uint lane = gl_LocalInvocationIndex, cluster = get_group_index();
    uint strand = get_selected_strand(draw, job.group * CLUSTER_SIZE + lane);
    // A strand gets the same segments in whichever cluster it falls.
    uint segments = choose_segment_count(draw, part, job.group / get_phase_ranks(draw).y);

    uint sections = 0;
    GuideBinding binding = GuideBinding(uvec3(0), vec3(0.0));
    if (DEBUG == DEBUG_GUIDES) {
        if (strand < part.groom.guide_count) sections = get_section_mask(0.0, float(segments), segments);
    } else if (strand < part.groom.strand_count && is_selected(rank(strand), draw.keep_fraction)) {
        if (IS_OPAQUE || !is_deformed(part)) binding = load_guide_binding(part.groom, part.motion, strand);
        sections = cull_strand(draw, part, strand, binding, segments);
    }

    uint inclusive_rung_count = compute_prefix_sum(count_rungs(sections, segments));
    uvec2 root_offset = uvec2(packHalf2x16(binding.root_offset.xy), packHalf2x16(vec2(binding.root_offset.z, 0.0)));
    view.at[0].strands.at[cluster * CLUSTER_SIZE + lane] = StrandVisibility(sections, root_offset.x, root_offset.y | inclusive_rung_count << 16);
    if (lane + 1 < CLUSTER_SIZE) return;

    uint first_rung = inclusive_rung_count > 0 ? atomicAdd(push.indirect_args.at[0].rung_count, inclusive_rung_count) : 0;
    view.at[0].clusters.at[cluster] = Cluster(job.index, draw.part, job.group * CLUSTER_SIZE, segments,
                                              compute_width_scale(part, segments), first_rung, inclusive_rung_count, 0);
    if (inclusive_rung_count > 0) append_tasks(cluster, inclusive_rung_count);
}

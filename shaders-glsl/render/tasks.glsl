// Runs a compute shader over the task list. The shader defines `process_batch` and calls `process_task`.

#include "render/batch.glsl"

layout(local_size_x = CLUSTER_SIZE) in;

void process_batch(Batch batch, Rung rung, uint lane);

// One batch per workgroup: a loop would keep the view's tables in registers. The dispatch's z axis covers clusters with
// more than TASKS_PER_CLUSTER batches.
void process_task() {
    uint index = gl_WorkGroupID.y * TASKS_PER_ROW + gl_WorkGroupID.x, count = IndirectArgsRef(push.indirect_args).at[0].task_count;
    // Lavapipe executes loads that follow a return, so surplus workgroups load a valid task too.
    uint task = UintRef(push.view.at[0].tasks).at[min(index, count - 1)], cluster = task / TASKS_PER_CLUSTER;
    uint number = gl_WorkGroupID.z * TASKS_PER_CLUSTER + task % TASKS_PER_CLUSTER;
    if (index >= count || number >= count_batches(ClusterRef(push.view.at[0].clusters).at[cluster].rung_count)) return;
    Batch batch;
    Rung rung = load_batch(cluster, number, batch);
    process_batch(batch, rung, gl_LocalInvocationIndex);
}

// The payload from the task shader to the mesh shader.

#include "render/view.h"

struct RibbonTask {
    uint first_cluster;
    uint batch_ends[CLUSTER_SIZE]; // for each cluster, one past its last mesh workgroup
};

taskPayloadSharedEXT RibbonTask task;

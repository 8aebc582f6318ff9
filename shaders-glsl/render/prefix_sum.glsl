// Inclusive prefix sum (Hillis-Steele scan) over a workgroup of CLUSTER_SIZE lanes.

#include "render/view.h"

shared uint partial_sums[CLUSTER_SIZE];

// Call it in uniform control flow.
uint compute_prefix_sum(uint value) {
    uint lane = gl_LocalInvocationIndex;
    [[unroll]] for (uint stride = 1; stride < CLUSTER_SIZE; stride *= 2) {
        partial_sums[lane] = value;
        barrier();
        if (lane >= stride) value += partial_sums[lane - stride];
        barrier();
    }
    return value;
}

// Maps a workgroup of a batched dispatch to its job.

#include "lib/jobs.h"

struct Job {
    uint index;
    uint group;  // within the job
    uint groups; // of the job; zero for the surplus workgroups that round a dispatch up
};

uint get_group_index() { return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x; }

Job find_job(JobTable table) {
    uint group = get_group_index();
    uint low = 0, high = table.count - 1;
    uint first = 0, end = table.groups;
    while (low < high) {
        uint middle = (low + high) / 2;
        uint boundary = table.ends.at[middle];
        if (group < boundary) {
            high = middle;
            end = boundary;
        } else {
            low = middle + 1;
            first = boundary;
        }
    }
    return Job(low, group - first, group < end ? end - first : 0);
}

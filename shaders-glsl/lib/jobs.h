// A batched dispatch: jobs of different sizes that share one command.

struct JobTable {
    UintRef ends; // for each job, one past its last workgroup
    uint count;
    uint groups;
};

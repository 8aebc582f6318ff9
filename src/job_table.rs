//! One dispatch shared by jobs of different sizes, so that the number of dispatches does not grow with the scene.

use crate::Result;
use crate::gpu::Recorder;
use crate::shaders::JobTable;

/// The workgroup count per axis that Vulkan guarantees (`maxComputeWorkGroupCount`).
const MAX_GROUPS_PER_AXIS: u32 = 65_535;

impl JobTable {
    /// Uploads a table from the workgroup count of each job.
    pub(crate) fn upload(recorder: &Recorder, group_counts: impl IntoIterator<Item = u32>) -> Result<Self> {
        let mut total = 0;
        let ends: Vec<u32> = group_counts
            .into_iter()
            .map(|group_count| {
                total += group_count;
                total
            })
            .collect();
        Ok(Self { ends: recorder.upload(&ends)?, count: ends.len() as u32, groups: total })
    }

    /// The workgroup counts that cover every job.
    pub(crate) fn dispatch_size(&self) -> [u32; 3] {
        compute_dispatch_size(self.groups)
    }
}

/// The workgroup counts of a 2D dispatch with at least `group_count` workgroups in total.
pub(crate) fn compute_dispatch_size(group_count: u32) -> [u32; 3] {
    let row_count = group_count.div_ceil(MAX_GROUPS_PER_AXIS).max(1);
    [group_count.div_ceil(row_count), row_count, 1]
}

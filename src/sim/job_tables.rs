//! The job tables of one frame, with one row per instance or part. See sim/job.h.

use bytemuck::Zeroable;
use glam::UVec4;

use crate::Result;
use crate::gpu::{Buffer, Recorder};
use crate::shaders::{GroomData, InstanceJob, PartJob, PosedShape, SimPush, StepData, WindData};
use crate::shaders::{SCRATCH_PLANE_COUNT, SOLVER_ROD, SPLAT_THREADS_PER_NODE};

// Shaders load these rows in 16-byte words.
const _: () = assert!((size_of::<InstanceJob>() | size_of::<PartJob>() | size_of::<PosedShape>()).is_multiple_of(16));

/// The vectors keep their capacity between frames.
#[derive(Default)]
pub(super) struct JobTables {
    pub instances: Vec<InstanceJob>,
    pub parts: Vec<PartJob>,
    /// One per row of `parts`.
    pub grooms: Vec<GroomData>,
    /// Temporary storage for the instance that is being added.
    pub steps: Vec<StepData>,
    pub winds: Vec<WindData>,
    rod_scratch: Option<Buffer<UVec4>>,
}

impl JobTables {
    pub fn clear(&mut self) {
        self.instances.clear();
        self.parts.clear();
        self.grooms.clear();
    }

    pub fn get_instance(&self, part: &PartJob) -> &InstanceJob {
        &self.instances[part.instance_index as usize]
    }

    /// Uploads the tables, and returns the push constants that point to them.
    pub fn upload(&mut self, recorder: &Recorder) -> Result<SimPush> {
        self.allocate_rod_scratch(recorder)?;
        Ok(SimPush {
            instances: recorder.upload(&self.instances)?,
            parts: recorder.upload(&self.parts)?,
            grooms: recorder.upload(&self.grooms)?,
            ..SimPush::zeroed()
        })
    }

    /// Assigns a range of the scratch buffer to each rod part that takes a step.
    fn allocate_rod_scratch(&mut self, recorder: &Recorder) -> Result<()> {
        let count_words = |part: &PartJob| {
            let guide_count = count_stepped_guides(part, &self.instances[part.instance_index as usize], SOLVER_ROD);
            (guide_count * part.segment_count) as usize * SCRATCH_PLANE_COUNT as usize
        };
        let word_count: usize = self.parts.iter().map(count_words).sum();
        let scratch = recorder.gpu().reserve_amortised(&mut self.rod_scratch, "rod scratch", word_count)?;
        let mut offset = 0;
        for part in &mut self.parts {
            part.scratch = scratch.address_of(offset);
            offset += count_words(part);
        }
        Ok(())
    }
}

pub(super) fn thread_count_if(condition: bool, thread_count: u32) -> u32 {
    if condition { thread_count } else { 0 }
}

/// The number of a part's guides that `solver` simulates in this frame.
pub(super) fn count_stepped_guides(part: &PartJob, instance: &InstanceJob, solver: u32) -> u32 {
    let guide_count = part.guide_count.div_ceil(1 << (2 * part.lod_level));
    thread_count_if(part.solver == solver && instance.step_count > 0, guide_count)
}

/// The number of threads that splat a part into the contact grid.
pub(super) fn count_splat_threads(part: &PartJob) -> u32 {
    let node_count = part.guide_count.div_ceil(part.splat_stride) * part.segment_count;
    thread_count_if(part.volume > 0.0, node_count * SPLAT_THREADS_PER_NODE)
}

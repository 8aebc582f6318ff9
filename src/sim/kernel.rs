//! Batched dispatches: one dispatch of a shader serves all instances or all parts.

use super::job_tables::JobTables;
use crate::Result;
use crate::gpu::{Pass, Recorder, Shader};
use crate::shaders::{InstanceJob, JobTable, PartJob, SIM_GROUP_SIZE, SimPush};

pub(super) struct Kernel {
    shader: &'static Shader,
    specialisation_constant: Option<u32>,
    /// `None` if no job has any threads.
    jobs: Option<JobTable>,
}

impl Kernel {
    /// A dispatch with `count_threads` threads for each instance.
    pub fn for_instances(
        recorder: &Recorder,
        tables: &JobTables,
        shader: &'static Shader,
        count_threads: impl Fn(&InstanceJob) -> u32,
    ) -> Result<Self> {
        Self::new(recorder, shader, tables.instances.iter().map(&count_threads))
    }

    /// A dispatch with `count_threads` threads for each part.
    pub fn for_parts(
        recorder: &Recorder,
        tables: &JobTables,
        shader: &'static Shader,
        count_threads: impl Fn(&PartJob, &InstanceJob) -> u32,
    ) -> Result<Self> {
        Self::new(recorder, shader, tables.parts.iter().map(|part| count_threads(part, tables.get_instance(part))))
    }

    fn new(
        recorder: &Recorder,
        shader: &'static Shader,
        thread_counts: impl Iterator<Item = u32> + Clone,
    ) -> Result<Self> {
        let group_counts = thread_counts.map(|thread_count| thread_count.div_ceil(SIM_GROUP_SIZE));
        let has_work = group_counts.clone().any(|group_count| group_count > 0);
        let jobs = has_work.then(|| JobTable::upload(recorder, group_counts)).transpose()?;
        Ok(Self { shader, specialisation_constant: None, jobs })
    }

    /// Sets the shader's specialisation constant 0.
    pub fn specialise(self, value: bool) -> Self {
        Self { specialisation_constant: Some(value.into()), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_none()
    }

    pub fn dispatch(&self, pass: &Pass, push: SimPush) -> Result<()> {
        let Some(jobs) = self.jobs else { return Ok(()) };
        pass.dispatch_specialised(
            self.shader,
            self.specialisation_constant.as_slice(),
            &SimPush { jobs, ..push },
            jobs.dispatch_size(),
        )
    }

    /// An empty kernel records no barrier either.
    pub fn dispatch_after_barrier(&self, pass: &Pass, push: SimPush) -> Result<()> {
        if !self.is_empty() {
            pass.barrier();
        }
        self.dispatch(pass, push)
    }
}

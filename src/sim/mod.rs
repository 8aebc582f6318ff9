//! Guide simulation. docs/physics.md describes the model.
//!
//! A frame has three stages on the CPU. `prepare` validates each instance and allocates its buffers. `schedule`,
//! `instance_job` and `part_job` advance its state (`model::state`) and fill the job tables. `pose`, `start`, `step`
//! and `publish` then each record one pass for all instances.

mod contact_grid;
pub(crate) mod export;
mod instance_job;
mod job_tables;
mod kernel;
mod part_job;
mod pose;
mod prepare;
mod publish;
mod schedule;
mod start;
mod step;

use self::job_tables::JobTables;
use crate::gpu::Recorder;
use crate::model::state::{InstanceState, RootBindingCache};
use crate::{Error, Instance, Result, World};

#[derive(Default)]
pub(crate) struct Simulator {
    /// The last world that passed validation.
    validated_world: World,
    root_bindings: RootBindingCache,
    tables: JobTables,
}

impl Simulator {
    /// Advances `instances` by `seconds`, and records the passes that do so on the GPU.
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        instances: &mut [Instance],
        world: &World,
        seconds: f32,
    ) -> Result<()> {
        if !(seconds.is_finite() && seconds >= 0.0) {
            return Err(Error::Invalid(format!("seconds must be finite and >= 0, got {seconds}")));
        }
        if self.validated_world != *world {
            self.validated_world = prepare::clone_validated(world)?;
        }
        for (index, instance) in instances.iter_mut().enumerate() {
            prepare::prepare_instance(recorder.gpu(), instance, world, &mut self.root_bindings)
                .map_err(Error::prefix_with_index("instance", index))?;
        }
        self.tables.clear();
        let result = (instances.iter_mut())
            .try_for_each(|instance| {
                instance_job::advance_instance(recorder, instance, world, seconds, &mut self.tables)
            })
            .and_then(|()| self.record_passes(recorder));
        if result.is_err() {
            // The state has advanced, but the GPU will not run the passes that it assumes.
            instances.iter_mut().for_each(discard_state);
        }
        result
    }

    fn record_passes(&mut self, recorder: &mut Recorder) -> Result<()> {
        if self.tables.instances.is_empty() {
            return Ok(());
        }
        let push = self.tables.upload(recorder)?;
        pose::record(recorder, &self.tables, push)?;
        start::record(recorder, &self.tables, push)?;
        step::record(recorder, &self.tables, push)?;
        publish::record(recorder, &self.tables, push)
    }
}

fn discard_state(instance: &mut Instance) {
    instance.state = InstanceState::default();
    instance.parts.iter_mut().for_each(|part| part.state = None);
}

//! The output of `Hair::light`, which the views of the same frame read.

use super::parts::Parts;
use crate::gpu::{Address, Recorder};
use crate::model::state::SimulationId;
use crate::{Error, Instance, Result};

pub(crate) struct LightingOutput {
    pub frame: u64,
    /// One per instance.
    pub simulation_ids: Vec<SimulationId>,
    pub parts: Parts,
    /// The address of the `LightingData`.
    pub lighting: Address,
    pub light_count: usize,
}

impl LightingOutput {
    /// Returns `output`, or an error unless it is from this frame and for these `instances`.
    pub fn require_current<'a>(
        output: &'a Option<Self>,
        recorder: &Recorder,
        instances: &[Instance],
    ) -> Result<&'a Self> {
        let part_keys = (0..)
            .zip(instances)
            .flat_map(|(index, instance)| instance.parts.iter().map(move |part| (index, part.groom.data().points)));
        output
            .as_ref()
            .filter(|output| output.frame == recorder.gpu().frame())
            .filter(|output| {
                output.simulation_ids.iter().eq(instances.iter().map(|instance| &instance.state.simulation_id))
            })
            .filter(|output| {
                let Parts { table, rows, islands, .. } = &output.parts;
                let parts = rows.iter().map(|&row| &table[row]);
                parts.map(|part| (islands[part.island as usize].instance, part.groom.points)).eq(part_keys)
            })
            .ok_or_else(|| Error::Invalid("call Hair::light first, in this frame and with the same instances".into()))
    }
}

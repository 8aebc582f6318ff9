//! The frame's lights, in the form that shaders read.

use bytemuck::Zeroable;

use super::parts::Parts;
use crate::gpu::{Address, Recorder};
use crate::shaders::LightingData;
use crate::{Instance, Lights, Result};

/// Uploads the lights in each island's hair space. The result has no grids, shadow maps or volumes.
pub(crate) fn upload_lights(
    recorder: &Recorder,
    instances: &[Instance],
    parts: &Parts,
    lights: &Lights,
    fibre_table: Address,
) -> Result<LightingData> {
    let sources = parts.islands.iter().flat_map(|island| {
        let [origin, _] = instances[island.instance].get_origins();
        lights.lights.iter().map(move |light| light.source.to_data(origin))
    });
    Ok(LightingData {
        lights: recorder.upload(&sources.collect::<Vec<_>>())?,
        fibre_table,
        sky: lights.environment.to_data(),
        light_count: lights.lights.len() as u32,
        island_count: parts.islands.len() as u32,
        ..Zeroable::zeroed()
    })
}

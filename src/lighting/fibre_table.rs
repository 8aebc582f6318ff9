//! The `fibre table` pass: precomputes the azimuthal lobes of the fibre BSDF, for all materials.

use crate::Result;
use crate::gpu::{Buffer, Recorder};
use crate::shaders::{self, FIBRE_AZIMUTH_COUNT, FIBRE_INCLINATION_COUNT, FIBRE_ROUGHNESS_COUNT};

/// Eight half floats per entry. See `fibre_table.comp`.
pub(crate) type FibreTable = Buffer<[u32; 4]>;

/// Allocates the table, and records the pass that fills it.
pub(crate) fn record(recorder: &mut Recorder) -> Result<FibreTable> {
    let entry_count = FIBRE_AZIMUTH_COUNT * FIBRE_INCLINATION_COUNT * FIBRE_ROUGHNESS_COUNT;
    let table = recorder.gpu().buffer("fibre table", entry_count as usize)?;
    let group_counts = [FIBRE_INCLINATION_COUNT, FIBRE_ROUGHNESS_COUNT, 1];
    recorder
        .pass("fibre table", |pass| pass.dispatch(shaders::LIGHTING_FIBRE_TABLE, &table.address(), group_counts))?;
    Ok(table)
}

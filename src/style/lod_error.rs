//! The LOD error pass: measures, once per groom, its deviation and length at 1, 2, 4, ... segments per strand.

use std::sync::{Arc, Weak};

use crate::gpu::{Address, Buffer, Gpu, Recorder};
use crate::shaders::{self, LOD_ERROR_LEVEL_COUNT, LodErrorData, LodErrorPush};
use crate::{Groom, Result};

/// The label of the pass and of its buffers in timings and memory reports.
const LABEL: &str = "chords";

/// One table per live groom.
#[derive(Default)]
pub(crate) struct LodErrorTables(Vec<LodErrorTable>);

pub(crate) struct LodErrorTable {
    groom: Weak<Groom>,
    buffer: Buffer<LodErrorData>,
    is_measured: bool,
}

impl LodErrorTables {
    /// Frees the tables of dropped grooms.
    pub fn evict_unused(&mut self) {
        self.0.retain(|table| table.groom.strong_count() > 0);
    }

    /// The address of the `LodErrorData` of `groom`, which must be baked. A new table is unmeasured.
    pub fn get_or_allocate(&mut self, gpu: &Gpu, groom: &Arc<Groom>) -> Result<Address> {
        if let Some(table) = self.0.iter().find(|table| table.groom.as_ptr() == Arc::as_ptr(groom)) {
            return Ok(table.buffer.address());
        }
        let buffer = gpu.buffer(LABEL, 1)?;
        let address = buffer.address();
        self.0.push(LodErrorTable { groom: Arc::downgrade(groom), buffer, is_measured: false });
        Ok(address)
    }

    /// The tables whose pass has not been recorded.
    pub fn iter_unmeasured(&mut self) -> impl Iterator<Item = &mut LodErrorTable> {
        self.0.iter_mut().filter(|table| !table.is_measured)
    }
}

impl LodErrorTable {
    pub fn record(&mut self, recorder: &mut Recorder) -> Result<()> {
        // A table that a failed frame left unmeasured can outlive its groom.
        let Some(groom) = self.groom.upgrade() else { return Ok(()) };
        let push = LodErrorPush { groom: recorder.upload(&[groom.data()])?, lod_error: self.buffer.address() };
        recorder.pass(LABEL, |pass| pass.dispatch(shaders::STYLE_LOD_ERROR, &push, [LOD_ERROR_LEVEL_COUNT, 1, 1]))?;
        self.is_measured = true;
        Ok(())
    }
}

//! The `deform` pass: evaluates every point of the near parts once, for all later passes of the frame.

use glam::{UVec2, Vec4};

use super::parts::Parts;
use crate::Result;
use crate::gpu::{Address, Buffer, Recorder};
use crate::shaders::{self, DEFORM_GROUP_STRANDS, DeformPush, JobTable};

#[derive(Default)]
pub(crate) struct DeformPass {
    /// For each near part, in the order of the part table.
    buffers: Vec<PartBuffers>,
}

#[derive(Default)]
struct PartBuffers {
    roots: Option<Buffer<Vec4>>,
    points: Option<Buffer<UVec2>>,
}

impl DeformPass {
    /// Also adds the buffers to the near rows of `parts`, and uploads the table again.
    pub fn record(&mut self, recorder: &mut Recorder, parts: &mut Parts) -> Result<()> {
        let near_islands = parts.islands.iter().filter(|island| island.near_weight > 0.0);
        let near_rows: Vec<usize> = near_islands.flat_map(|island| island.parts.clone()).collect();
        if near_rows.is_empty() {
            return Ok(());
        }
        self.buffers.resize_with(near_rows.len().max(self.buffers.len()), Default::default);
        for (row, PartBuffers { roots, points }) in near_rows.into_iter().zip(&mut self.buffers) {
            let part = &mut parts.table[row];
            let strand_count = part.groom.strand_count as usize;
            let point_count = strand_count * part.deformed.point_count as usize;
            part.deformed.roots = recorder.gpu().reserve(roots, "deformed strands", strand_count)?.address();
            part.deformed.points = recorder.gpu().reserve(points, "deformed strands", point_count)?.address();
        }
        parts.address = recorder.upload(&parts.table)?;
        let group_counts = parts.table.iter().map(|part| match part.deformed.roots == Address::default() {
            true => 0,
            false => part.groom.strand_count.div_ceil(DEFORM_GROUP_STRANDS),
        });
        let push = DeformPush { jobs: JobTable::upload(recorder, group_counts)?, parts: parts.address };
        recorder.pass("deform", |pass| pass.dispatch(shaders::LIGHTING_DEFORM, &push, push.jobs.dispatch_size()))
    }
}

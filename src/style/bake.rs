//! Records the passes that drape, clump and style a groom.

use crate::Result;
use crate::gpu::{Address, Recorder};
use crate::model::groom::{BakeJob, Groom};
use crate::shaders::{self, BAKE_GROUP_SIZE, BakeData};

/// Records the passes that fill the buffers of `groom`. It does nothing once a call has succeeded.
pub(crate) fn record_bake(recorder: &mut Recorder, groom: &Groom) -> Result<()> {
    let mut pending = groom.lock_pending_bake();
    if let Some(job) = pending.as_ref() {
        record_job(recorder, job)?;
    }
    *pending = None;
    Ok(())
}

fn record_job(recorder: &mut Recorder, job: &BakeJob) -> Result<()> {
    let BakeData { base, styled, cut_fractions, .. } = job.data;
    let push = recorder.upload(&[job.data])?;
    let count_groups = |thread_count: u32| [thread_count.div_ceil(BAKE_GROUP_SIZE), 1, 1];
    let strand_groups = count_groups(styled.strand_count);
    let is_grown = cut_fractions != Address::default();
    let needs_styling = base.points != styled.points;
    recorder.pass("style", |pass| {
        if is_grown {
            pass.dispatch(shaders::STYLE_DRAPE, &push, strand_groups)?;
            pass.barrier();
        }
        if let Some(clump_table) = &job.clump_table {
            pass.fill(clump_table, u32::MAX);
            pass.barrier();
            pass.dispatch(shaders::STYLE_CLUMP_CENTRES, &push, strand_groups)?;
            pass.barrier();
            pass.dispatch(shaders::STYLE_ASSIGN_CLUMPS, &push, strand_groups)?;
            pass.barrier();
        }
        if needs_styling {
            pass.dispatch(shaders::STYLE_GUIDES, &push, count_groups(styled.guide_count))?;
            pass.dispatch(shaders::STYLE_STRANDS, &push, strand_groups)?;
            pass.barrier();
        }
        let has_interpolated_strands = styled.guide_count < styled.strand_count;
        let updates_weights = has_interpolated_strands && (is_grown || job.clump_table.is_some());
        pass.dispatch_specialised(shaders::STYLE_GUIDE_WEIGHTS, &[updates_weights.into()], &push, strand_groups)
    })
}

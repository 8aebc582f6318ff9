//! The `export` pass: writes the deformed points of a part, as they are rendered.

use glam::Vec3;

use crate::gpu::{Buffer, Recorder};
use crate::shaders::{self, EXPORT_GROUP_SIZE, ExportData};
use crate::{Error, Instance, Result};

pub(crate) fn record(
    recorder: &mut Recorder,
    instance: &Instance,
    part_index: usize,
    points: &Buffer<Vec3>,
) -> Result<()> {
    let Some(part) = instance.parts.get(part_index) else {
        let part_count = instance.parts.len();
        return Err(Error::Invalid(format!(
            "part must be < {part_count}, the instance's part count, got {part_index}"
        )));
    };
    let groom = part.groom.data();
    let [motion, _] = instance.get_motions(part_index)?;
    let point_count = groom.strand_count as usize * groom.point_count as usize;
    if points.len() < point_count {
        let message = format!("points.len() must be >= {point_count}, the groom's point count, got {}", points.len());
        return Err(Error::Invalid(message));
    }
    let job = recorder.upload(&[ExportData { groom, motion, points: points.address() }])?;
    recorder.pass("export", |pass| {
        pass.dispatch(shaders::SIM_EXPORT, &job, [groom.strand_count.div_ceil(EXPORT_GROUP_SIZE), 1, 1])
    })
}

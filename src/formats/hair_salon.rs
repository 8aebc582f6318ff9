//! USC-HairSalon's `.data`: a strand count, then each strand's point count and points.

use std::path::Path;

use glam::Vec3;

use super::binary_reader::BinaryFile;
use super::curves::CurveSet;
use super::error::{Limit, Result, invalid};
use super::hierarchy::FileContents;

pub(super) fn read(path: &Path) -> Result<FileContents> {
    let mut file = BinaryFile::open(path)?;
    let strand_count = file.read_count("strand count")?;
    file.ensure_remaining::<u32>(strand_count, "hair-salon strands")?;
    Limit::POINTS.check((file.remaining() / 12).saturating_sub(strand_count as u64 / 3) as usize)?;
    let mut set = CurveSet::default();
    for _ in 0..Limit::STRANDS.check(strand_count)? {
        let point_count = file.read_count("point count")?;
        set.points.extend(file.read_array::<Vec3>(point_count, "points")?);
        set.counts.push(point_count as u32);
    }
    // The format has no signature, and many other files end in .data.
    match file.remaining() {
        0 => FileContents::from_set(set),
        remaining => Err(invalid!("is not a hair-salon file: {remaining} bytes follow its {strand_count} strands")),
    }
}

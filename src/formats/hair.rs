//! Cem Yuksel's `.hair`: a header, then the arrays that its flags select.

use std::io::Write;
use std::path::Path;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use glam::Vec3;

use super::OutputFile;
use super::binary_reader::BinaryFile;
use super::curves::CurveSet;
use super::error::{Limit, Result, invalid};
use super::hierarchy::FileContents;
use crate::groom::Strands;
use crate::groom::strands::estimate_mean;

const MAGIC: [u8; 4] = *b"HAIR";
const HAS_SEGMENTS: u32 = 1;
const HAS_POINTS: u32 = 2;
const HAS_WIDTHS: u32 = 4;
const HAS_TRANSPARENCIES: u32 = 8;
const HAS_COLOURS: u32 = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 4],
    strand_count: u32,
    point_count: u32,
    flags: u32,
    // Defaults for absent arrays.
    default_segment_count: u32,
    default_width: f32,
    default_transparency: f32,
    default_colour: Vec3,
    description: [u8; 88],
}

pub(super) fn read(path: &Path) -> Result<FileContents> {
    let mut file = BinaryFile::open(path)?;
    let header: Header = file.read_value("header")?;
    if header.magic != MAGIC {
        let magic = header.magic.escape_ascii();
        return Err(invalid!("is not in the .hair format: its signature is \"{magic}\", not \"HAIR\""));
    }
    let strand_count = Limit::STRANDS.check(header.strand_count as usize)?;
    let point_count = Limit::POINTS.check(header.point_count as usize)?;
    let get_length = |flag: u32, count: usize| if header.flags & flag != 0 { count } else { 0 };

    let segment_counts: Vec<u16> = file.read_array(get_length(HAS_SEGMENTS, strand_count), "segment counts")?;
    let mut set = CurveSet { name: "the file".into(), ..CurveSet::default() };
    set.points = file.read_array(get_length(HAS_POINTS, point_count), "points")?;
    set.widths = file.read_array(get_length(HAS_WIDTHS, point_count), "widths")?;
    file.read_array::<f32>(get_length(HAS_TRANSPARENCIES, point_count), "transparencies")?;
    set.colours = file.read_array(get_length(HAS_COLOURS, point_count), "colours")?;
    if set.widths.is_empty() && header.default_width > 0.0 {
        set.widths = vec![header.default_width];
    }
    set.counts = match header.flags & HAS_SEGMENTS {
        0 => vec![Limit::POINTS.check(header.default_segment_count as usize + 1)? as u32; strand_count],
        _ => segment_counts.iter().map(|&count| u32::from(count) + 1).collect(),
    };
    FileContents::from_set(set)
}

pub(super) fn write(file: &mut OutputFile, strands: &Strands) -> Result<()> {
    let count_segments = |(index, strand): (usize, &[Vec3])| {
        let point_count = strand.len();
        u16::try_from(point_count.wrapping_sub(1))
            .map_err(|_| invalid!("strand {index} has {point_count} points, but .hair allows 1 to 65,536"))
    };
    let segment_counts: Vec<u16> = strands.iter().enumerate().map(count_segments).collect::<Result<_>>()?;
    let widths = strands.widths.as_deref().unwrap_or_default();
    let colours = strands.colours.as_deref().unwrap_or_default();
    let arrays: [(u32, bool, &[u8]); 4] = [
        (HAS_SEGMENTS, is_varying(&segment_counts), cast_slice(&segment_counts)),
        (HAS_POINTS, true, cast_slice(&strands.points)),
        (HAS_WIDTHS, is_varying(widths), cast_slice(widths)),
        (HAS_COLOURS, !colours.is_empty(), cast_slice(colours)),
    ];
    let arrays = arrays.iter().filter(|(_, is_stored, _)| *is_stored);
    let header = Header {
        magic: MAGIC,
        strand_count: strands.len() as u32,
        point_count: strands.points.len() as u32,
        flags: arrays.clone().map(|(flag, ..)| flag).sum(),
        default_segment_count: segment_counts.first().copied().unwrap_or(0).into(),
        default_width: widths.first().copied().unwrap_or(0.0),
        default_colour: if colours.is_empty() { Vec3::ONE } else { estimate_mean(colours) },
        ..Header::zeroed()
    };
    file.write_all(bytes_of(&header))?;
    for (.., bytes) in arrays {
        file.write_all(bytes)?;
    }
    Ok(())
}

fn is_varying<T: PartialEq>(values: &[T]) -> bool {
    values.iter().any(|value| *value != values[0])
}

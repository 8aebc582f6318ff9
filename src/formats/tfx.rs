//! TressFX 4: strands of equal point count in a `.tfx` file, and their skin weights in a `.tfxbone` of the same name.

use std::io::Write;
use std::path::Path;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use glam::{Vec2, Vec3, Vec4};

use super::OutputFile;
use super::binary_reader::BinaryFile;
use super::curves::{CurveSet, flip_v};
use super::error::{Limit, Result, invalid};
use super::hierarchy::FileContents;
use crate::geometry::{Polyline, Skin};
use crate::groom::Strands;
use crate::groom::strands::estimate_mean;

/// Offsets are in bytes from the start of the file, and are 0 for absent arrays.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    version: f32,
    strand_count: u32,
    points_per_strand: u32,
    points_offset: u32,
    strand_uvs_offset: u32,
    point_uvs_offset: u32,
    strand_widths_offset: u32,
    point_colours_offset: u32,
    reserved: [u32; 32],
}

/// The fourth component is the inverse mass: 0 pins the point.
type Point = [f32; 4];

pub(super) fn read(path: &Path) -> Result<FileContents> {
    let mut file = BinaryFile::open(path)?;
    let header: Header = file.read_value("header")?;
    if !(3.0..6.0).contains(&header.version) || (header.points_offset as usize) < size_of::<Header>() {
        return Err(invalid!(
            "is not a binary TressFX file (version {:?}, point offset {}): export it again with the TressFX 4 exporter",
            header.version,
            header.points_offset
        ));
    }
    let strand_count = Limit::STRANDS.check(header.strand_count as usize)?;
    let point_count = Limit::POINTS.check(strand_count * header.points_per_strand as usize)?;
    let points: Vec<Point> = read_array_at(&mut file, header.points_offset, point_count, "points")?;
    let colours: Vec<Point> = read_array_at(&mut file, header.point_colours_offset, point_count, "colours")?;
    let uvs: Vec<Vec2> = read_array_at(&mut file, header.strand_uvs_offset, strand_count, "UVs")?;
    let mut set = CurveSet {
        points: points.iter().map(|point| Vec3::from_slice(point)).collect(),
        pinned: points.iter().map(|point| point[3] == 0.0).collect(),
        counts: vec![header.points_per_strand; strand_count],
        widths: read_array_at(&mut file, header.strand_widths_offset, strand_count, "widths")?,
        colours: colours.iter().map(|colour| Vec3::from_slice(colour)).collect(),
        root_uvs: uvs.into_iter().map(flip_v).collect(),
        ..CurveSet::default()
    };

    let bones_path = ["tfxbone", "TFXBONE"]
        .map(|extension| path.with_extension(extension))
        .into_iter()
        .find(|candidate| candidate.is_file());
    let mut joint_names = Vec::new();
    let mut warnings = Vec::new();
    if let Some(bones_path) = &bones_path {
        match read_bones(bones_path, strand_count) {
            Ok(skinning) => (joint_names, set.skins) = skinning,
            Err(error) => warnings.push(format!("ignored the skin weights of {}", error.with_path(bones_path))),
        }
    }
    Ok(FileContents { joint_names, warnings, sources: Vec::from_iter(bones_path), ..FileContents::from_set(set)? })
}

fn read_array_at<T: Pod>(file: &mut BinaryFile, offset: u32, count: usize, field: &str) -> Result<Vec<T>> {
    file.seek(offset.into())?.read_array(if offset == 0 { 0 } else { count }, field)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Influence {
    bone: i32,
    weight: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StrandBones {
    strand: u32,
    influences: [Influence; 4],
}

fn read_bones(path: &Path, strand_count: usize) -> Result<(Vec<String>, Vec<Skin>)> {
    let mut file = BinaryFile::open(path)?;
    let bone_count = Limit::new(u16::MAX.into(), "bones").check(file.read_count("bone count")?)?;
    let mut names = Vec::new();
    for _ in 0..bone_count {
        file.read_value::<u32>("bone index")?;
        let length = file.read_count("name length")?;
        names.push(String::from_utf8_lossy(&file.read_array(length, "bone name")?).trim_end_matches('\0').into());
    }
    let stored_count = file.read_count("strand count")?;
    if stored_count != strand_count {
        return Err(invalid!("its strand count is {stored_count}, but that of the .tfx is {strand_count}"));
    }
    let to_skin = |record: &StrandBones| {
        let is_valid =
            |Influence { bone, weight }| (0..bone_count as i32).contains(&bone) && weight > 0.0 && weight < 2.0;
        let influences =
            record.influences.map(|influence| if is_valid(influence) { influence } else { Influence::zeroed() });
        // The exporter keeps the four largest weights and does not renormalise them.
        let sum: f32 = influences.iter().map(|influence| influence.weight).sum();
        let skin = Skin {
            joints: influences.map(|influence| influence.bone as u16),
            weights: influences.map(|influence| influence.weight / sum),
        };
        (sum > 0.0).then_some(skin).ok_or_else(|| invalid!("strand {} has no valid bone weight", record.strand))
    };
    Ok((names, file.read_array(strand_count, "weights")?.iter().map(to_skin).collect::<Result<_>>()?))
}

pub(super) fn write(file: &mut OutputFile, strands: &Strands) -> Result<()> {
    // TressFX loads only point counts that divide its work group size of 64.
    let points_per_strand = strands.iter().map(<[_]>::len).max().unwrap_or(0).next_power_of_two().clamp(4, 64);
    let mut points = Vec::<Vec4>::new();
    let mut colours = Vec::<Vec4>::new();
    for strand in 0..strands.len() {
        let range = strands.range(strand);
        if range.len() < 2 {
            return Err(invalid!("strand {strand} has {} points, but .tfx requires at least 2", range.len()));
        }
        // Padding keeps every vertex, and so the exact shape.
        let polyline = Polyline::new(&strands.points[range.clone()]);
        let samples: Vec<_> = match range.len() <= points_per_strand {
            true => polyline.subdivide(points_per_strand).collect(),
            false => (0..points_per_strand)
                .map(|index| polyline.locate(index as f32 / (points_per_strand - 1) as f32))
                .collect(),
        };
        for (index, (segment, t)) in samples.into_iter().enumerate() {
            let first = range.start + segment;
            let interpolate = |values: &[Vec3]| values[first].lerp(values[first + 1], t);
            let pinned = strands.pinned.as_ref().map_or(index < 2, |pinned| pinned[first + t.round() as usize]);
            points.push(interpolate(&strands.points).extend(if pinned { 0.0 } else { 1.0 }));
            colours.extend(strands.colours.as_ref().map(|colours| interpolate(colours).extend(1.0)));
        }
    }
    let uvs: Vec<Vec2> = strands.root_uvs.iter().flatten().copied().map(flip_v).collect();
    let mean_widths = strands
        .widths
        .iter()
        .flat_map(|widths| (0..strands.len()).map(|strand| estimate_mean(&widths[strands.range(strand)])));
    let widths: Vec<f32> = mean_widths.collect();

    let arrays: [&[u8]; 5] = [cast_slice(&points), cast_slice(&uvs), &[], cast_slice(&widths), cast_slice(&colours)];
    let mut file_size = size_of::<Header>();
    let [points_offset, strand_uvs_offset, point_uvs_offset, strand_widths_offset, point_colours_offset] =
        arrays.map(|bytes| {
            file_size += bytes.len();
            if bytes.is_empty() { 0 } else { (file_size - bytes.len()) as u32 }
        });
    Limit::new(u32::MAX as usize, "bytes as .tfx").check(file_size)?;
    let header = Header {
        version: 4.0,
        strand_count: strands.len() as u32,
        points_per_strand: points_per_strand as u32,
        points_offset,
        strand_uvs_offset,
        point_uvs_offset,
        strand_widths_offset,
        point_colours_offset,
        reserved: [0; 32],
    };
    file.write_all(bytes_of(&header))?;
    Ok(arrays.iter().try_for_each(|bytes| file.write_all(bytes))?)
}

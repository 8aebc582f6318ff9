//! Packs CPU data into the formats of `lib/groom.h` and `lib/field.h`, and unpacks baked points into strands.

use glam::{UVec2, UVec3, Vec3, Vec3Swizzles};
use half::f16;
use rayon::prelude::*;

use crate::Result;
use crate::geometry::polyline::SegmentLocation;
use crate::geometry::{DistanceField, Polyline, lerp_segment};
use crate::gpu::BufferSet;
use crate::groom::style::{DEFAULT_WIDTH, Style};
use crate::groom::{Blend, ImportedStrands, Layout, Root, Strands};
use crate::shaders::{Field, StrandData, SurfacePointData};

/// Uploads `field` as half floats, whose precision is highest near the surface, where it matters.
pub(crate) fn upload_distance_field(
    buffers: &mut BufferSet,
    name: &'static str,
    field: &DistanceField,
) -> Result<Field> {
    let to_half = |&distance: &f32| f16::from_f32(distance).clamp(f16::MIN, f16::MAX);
    let values = buffers.upload(name, &field.values.par_iter().map(to_half).collect::<Vec<_>>())?;
    Ok(Field { values, origin: field.origin, cell_size: field.cell_size, size: field.size, padding: 0 })
}

/// The file's widths along a strand, unless `style.width` overrides them.
fn get_imported_widths<'a>(imported: &'a ImportedStrands, style: &Style, strand: usize) -> Option<&'a [f32]> {
    let widths = imported.strands.widths.as_ref().filter(|_| style.width.is_none())?;
    Some(&widths[imported.point_range(strand)])
}

fn find_max_width(widths: &[f32]) -> f32 {
    widths.iter().copied().fold(0.0, f32::max)
}

/// A strand's width in metres. `reduce` converts a file's per-point widths to one value.
fn compute_width(layout: &Layout, style: &Style, strand: usize, reduce: impl Fn(&[f32]) -> f32) -> f32 {
    let widths = layout.imported.as_ref().and_then(|imported| get_imported_widths(imported, style, strand));
    layout.roots()[strand].width * widths.map_or(style.width.unwrap_or(DEFAULT_WIDTH), reduce)
}

pub(super) fn compute_mean_width(layout: &Layout, style: &Style, strand: usize) -> f32 {
    compute_width(layout, style, strand, |widths| widths.iter().sum::<f32>() / widths.len() as f32)
}

pub(super) fn pack_strands(layout: &Layout, style: &Style) -> Vec<StrandData> {
    let pack_strand = |(strand, (root, blend)): (usize, (&Root, &Blend))| {
        let imported_colour = (layout.imported.as_ref())
            .and_then(|imported| Some(imported.strands.colours.as_ref()?[imported.point_range(strand).start]));
        let [_, second, third] = blend.weights.map(|weight| (weight * 255.0).round() as u32);
        StrandData {
            root: root.position,
            width: compute_width(layout, style, strand, find_max_width),
            guides: UVec3::from(blend.guides) << 8 | UVec3::new(255 - second - third, second, third),
            colour: pack_colour(imported_colour.unwrap_or(root.colour)),
        }
    };
    layout.roots().par_iter().zip(layout.blends()).enumerate().map(pack_strand).collect()
}

/// Each root's point on the mesh, or none without a mesh.
pub(super) fn pack_surface_points(layout: &Layout) -> Vec<SurfacePointData> {
    let pack_root = |root: &Root| SurfacePointData {
        triangle: root.surface_point.triangle,
        weights: root.surface_point.barycentrics.yz(),
    };
    if layout.is_bound { layout.roots().par_iter().map(pack_root).collect() } else { Vec::new() }
}

/// Every strand's points, subdivided to `max_point_count`. The encoding is that of `pack_point` in `lib/groom.glsl`.
pub(super) fn pack_points(imported: &ImportedStrands, style: &Style, extent: f32) -> Vec<UVec2> {
    let point_count = imported.max_point_count;
    let mut packed = vec![UVec2::ZERO; imported.strand_indices.len() * point_count];
    packed.par_chunks_mut(point_count).enumerate().for_each(|(strand, packed)| {
        let polyline = Polyline::new(imported.points(strand));
        let widths = get_imported_widths(imported, style, strand).map(|widths| (widths, find_max_width(widths)));
        for (packed, location) in packed.iter_mut().zip(polyline.subdivide(point_count)) {
            let offset = (lerp_segment(polyline.points, location) - polyline.points[0]) * (32767.0 / extent);
            let [x, y, z] = (offset.round().as_ivec3().as_uvec3() & 0xffff).to_array();
            let t = lerp_segment(&polyline.parameters, location);
            let width = widths.map_or(1.0, |(widths, max_width)| lerp_segment(widths, location) / max_width);
            *packed = UVec2::new(x | y << 16, z | pack_unorm8(t) << 16 | pack_unorm8(width) << 24);
        }
    });
    packed
}

/// `point_count` colours for each strand, or none if every strand has a constant colour.
pub(super) fn pack_point_colours(layout: &Layout, point_count: usize) -> Vec<u32> {
    let Some(imported) = &layout.imported else { return Vec::new() };
    let Some(colours) = &imported.strands.colours else { return Vec::new() };
    let strands = || (0..imported.strand_indices.len()).into_par_iter();
    if strands().all(|strand| colours[imported.point_range(strand)].windows(2).all(|pair| pair[0] == pair[1])) {
        return Vec::new();
    }
    let pack_strand = |strand: usize| {
        let colours = &colours[imported.point_range(strand)];
        let locations = locate_baked_points(imported, strand, point_count);
        locations.into_iter().map(move |location| pack_colour(lerp_segment(colours, location)))
    };
    strands().flat_map_iter(pack_strand).collect()
}

/// Builds strands from `positions`, which has one element for each baked point.
pub(super) fn unpack_strands(layout: &Layout, style: &Style, positions: &[Vec3]) -> Strands {
    let roots = layout.roots();
    let point_count = positions.len() / roots.len();
    let taper_scale = |point: usize| {
        let key = point as f32 / (point_count - 1) as f32 * 4.0;
        let location = ((key as usize).min(3), key - key.floor().min(3.0));
        1.0 - style.taper.amount * lerp_segment(&style.taper.ramp, location)
    };
    let Some(imported) = &layout.imported else {
        let strand_widths = |strand: usize| {
            (0..point_count).map(move |point| compute_mean_width(layout, style, strand) * taper_scale(point))
        };
        let colours = || roots.iter().flat_map(|root| std::iter::repeat_n(root.colour, point_count)).collect();
        return Strands {
            points: positions.to_vec(),
            ends: (1..=roots.len()).map(|strand| (strand * point_count) as u32).collect(),
            widths: Some((0..roots.len()).flat_map(strand_widths).collect()),
            colours: layout.has_colour_map.then(colours),
            ..Strands::default()
        };
    };

    let input = &imported.strands;
    let mut root_indices = vec![0; roots.len()];
    imported.strand_indices.iter().enumerate().for_each(|(root, &strand)| root_indices[strand as usize] = root);
    // For each output point: its index in `positions`, and its location in the per-point arrays of `input`.
    let mut output_points: Vec<(usize, SegmentLocation)> = Vec::with_capacity(input.points.len());
    let mut ends = Vec::with_capacity(roots.len());
    for root in root_indices {
        let first_point = imported.point_range(root).start;
        for (index, (segment, fraction)) in (root * point_count..).zip(locate_baked_points(imported, root, point_count))
        {
            // Points that only pad a strand are dropped, unless curls needed more points.
            if point_count > imported.max_point_count || fraction == 0.0 || fraction == 1.0 {
                output_points.push((index, (first_point + segment, fraction)));
            }
        }
        ends.push(output_points.len() as u32);
    }
    let point_width = |&(index, location): &(usize, SegmentLocation)| {
        let imported_width = input.widths.as_ref().map(|widths| lerp_segment(widths, location));
        Some(style.width.or(imported_width)? * taper_scale(index % point_count))
    };
    let locations = || output_points.iter().map(|&(_, location)| location);
    Strands {
        points: output_points.iter().map(|&(index, _)| positions[index]).collect(),
        ends,
        widths: output_points.iter().map(point_width).collect(),
        colours: (input.colours.as_ref())
            .map(|colours| locations().map(|location| lerp_segment(colours, location)).collect()),
        pinned: (input.pinned.as_ref())
            .map(|pins| locations().map(|(point, fraction)| pins[point + fraction.round() as usize]).collect()),
        ..input.clone()
    }
}

/// The location on the imported polyline of each of a strand's `point_count` baked points.
fn locate_baked_points(imported: &ImportedStrands, strand: usize, point_count: usize) -> Vec<SegmentLocation> {
    let base: Vec<_> = Polyline::new(imported.points(strand)).subdivide(imported.max_point_count).collect();
    let steps = (point_count - 1) / (imported.max_point_count - 1);
    let subdivide_span = |pair: &[SegmentLocation]| {
        let (segment, start) = pair[0];
        let end = if pair[1].0 == segment { pair[1].1 } else { 1.0 };
        (0..steps).map(move |step| (segment, start + (end - start) * step as f32 / steps as f32))
    };
    base.windows(2).flat_map(subdivide_span).chain(base.last().copied()).collect()
}

fn pack_unorm8(value: f32) -> u32 {
    u32::from((value * 255.0 + 0.5) as u8)
}

/// RGBA8 with a gamma of 2.
fn pack_colour(linear: Vec3) -> u32 {
    let [red, green, blue] = linear.to_array().map(|channel| pack_unorm8(channel.sqrt()));
    red | green << 8 | blue << 16 | 255 << 24
}

//! The parameters and scratch buffers of the passes that drape, clump and style a groom.

use bytemuck::Zeroable;
use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::packing;
use crate::Result;
use crate::geometry::{Aabb, DistanceField};
use crate::gpu::{Address, Buffer, BufferSet, Gpu};
use crate::groom::style::{Shape, Style};
use crate::groom::{FRINGE_REGION, Layout, Root};
use crate::shaders::{BakeData, EffectData, Field, GroomData, RootData, ShapeData};

/// A hem height, in metres, below all hair.
const NO_HEM: f32 = -1e9;

/// A bake that has not been recorded yet, and the buffers that only it needs.
pub(crate) struct BakeJob {
    pub data: BakeData,
    /// The buffer of `data.clump_table`, if the style uses clumps.
    pub clump_table: Option<Buffer<u64>>,
    _scratch: BufferSet,
}

impl BakeJob {
    /// A bake that writes `styled` from base strands of `base_point_count` points.
    pub fn new(
        gpu: &Gpu,
        layout: &Layout,
        style: &Style,
        styled: GroomData,
        base_point_count: usize,
        body: Option<&DistanceField>,
    ) -> Result<Self> {
        const NAME: &str = "styling";
        let mut scratch = BufferSet::new(gpu);
        let strand_count = layout.roots().len();
        let points = match &layout.imported {
            Some(imported) => scratch.upload(NAME, &packing::pack_points(imported, style, styled.extent))?,
            None => scratch.allocate_zeroed::<UVec2>(NAME, strand_count * base_point_count)?,
        };
        let is_grown = layout.imported.is_none();
        let cut_fractions =
            if is_grown { scratch.allocate_zeroed::<f32>(NAME, strand_count)? } else { Address::default() };
        let pack_root = |&Root { normal, length, tangent, comb_strength, region, .. }: &Root| RootData {
            normal,
            uncut_length: length * style.shape.length,
            tangent,
            comb_strength,
            region,
        };
        let clump_table_size = strand_count.next_power_of_two().max(1 << 16);
        let clump_table = style.uses_clumps().then(|| gpu.buffer::<u64>(NAME, 2 * clump_table_size)).transpose()?;
        // Strands read the guide weights of their clumps' centre strands while those are overwritten, so need a copy.
        let base_strands = match style.uses_clumps() {
            true => scratch.upload(NAME, &packing::pack_strands(layout, style))?,
            false => styled.strands,
        };
        let Style { clumps, curl, wave, frizz, flyaways, length_variation, taper, .. } = style;
        let make_effect = |amount, size, variation, ramp| EffectData { amount, size, variation, ramp };
        let data = BakeData {
            base: GroomData { strands: base_strands, points, point_count: base_point_count as u32, ..styled },
            styled,
            field: match body {
                Some(body) => packing::upload_distance_field(&mut scratch, NAME, body)?,
                None => Field::zeroed(),
            },
            roots: scratch.upload(NAME, &layout.roots().par_iter().map(pack_root).collect::<Vec<_>>())?,
            cut_fractions,
            clump_table: clump_table.as_ref().map(Buffer::address).unwrap_or_default(),
            clump_centres: scratch.allocate_zeroed::<UVec2>(NAME, strand_count)?,
            shape: if is_grown { pack_shape(&style.shape, layout.roots()) } else { ShapeData::zeroed() },
            clumps: [
                make_effect(clumps.amount, clumps.size, clumps.variation, clumps.ramp),
                make_effect(clumps.fine_amount, clumps.fine_size, clumps.variation, clumps.fine_ramp),
            ],
            clump_noise: [clumps.wander, clumps.fine_wander],
            curl: make_effect(curl.radius, curl.period, curl.variation, curl.ramp),
            wave: make_effect(wave.amplitude, wave.period, wave.variation, wave.ramp),
            frizz: make_effect(frizz.amplitude, frizz.period, 0.0, frizz.ramp),
            flyaways: make_effect(flyaways.amplitude, 0.0, flyaways.share, flyaways.ramp),
            shortening: make_effect(length_variation.amount, 0.0, length_variation.per_lock, length_variation.ramp),
            taper: make_effect(taper.amount, 0.0, 0.0, taper.ramp),
            curl_scatter: curl.scatter,
            clump_table_size: clump_table_size as u32,
            seed: style.seed,
            uses_clumps: clump_table.is_some().into(),
            fringe_region: FRINGE_REGION,
        };
        Ok(Self { data, clump_table, _scratch: scratch })
    }

    /// A bake for strands that are already in their final shape. It computes only the guides' radii.
    pub fn without_styling(gpu: &Gpu, groom: GroomData) -> Self {
        Self {
            data: BakeData { base: groom, styled: groom, ..BakeData::zeroed() },
            clump_table: None,
            _scratch: BufferSet::new(gpu),
        }
    }
}

fn pack_shape(shape: &Shape, roots: &[Root]) -> ShapeData {
    let root_bounds = Aabb::from_par_points(roots.par_iter().map(|root| root.position));
    ShapeData {
        lift: shape.lift_degrees.to_radians(),
        graduation: shape.graduation,
        droop: shape.droop,
        lean: shape.lean,
        volume: shape.volume,
        tousle: shape.tousle,
        temple: shape.temple.map_or(Vec3::ZERO, Vec3::from),
        has_shoulder_split: shape.shoulder_split.is_some().into(),
        shoulder_split: shape.shoulder_split.unwrap_or_default(),
        hem: shape.hem.unwrap_or(NO_HEM),
        hem_slope: shape.hem_slope,
        fringe_hem: shape.fringe_hem.or(shape.hem).unwrap_or(NO_HEM),
        turn_in: shape.turn_in,
        root_y_range: Vec2::new(root_bounds.min.y, root_bounds.max.y),
    }
}

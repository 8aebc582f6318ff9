//! The frame's part table: one row for each groom of each instance.

use bytemuck::Zeroable;

use super::islands::{Island, choose_near_islands, group_parts};
use super::material_cache::MaterialCache;
use crate::gpu::{Address, Recorder};
use crate::shaders::{DeformedStrands, GroomData, PartData};
use crate::style::lod_error::LodErrorTables;
use crate::{Error, Instance, Part, Result};

pub(crate) struct Parts {
    /// The address of the uploaded `table`.
    pub address: Address,
    /// In the order of the islands.
    pub table: Vec<PartData>,
    /// For each part in the order of [`iter_parts`], its row of `table`.
    pub rows: Vec<usize>,
    /// For each row, the total length of its strands in bind space, in metres.
    pub strand_lengths: Vec<f32>,
    pub islands: Vec<Island>,
}

impl Parts {
    /// Validates the parts and uploads the table. It allocates the LOD error table of each new groom, unmeasured.
    pub fn upload(
        recorder: &Recorder,
        instances: &[Instance],
        materials: &mut MaterialCache,
        lod_errors: &mut LodErrorTables,
    ) -> Result<Self> {
        lod_errors.evict_unused();
        let part_count = iter_parts(instances).count();
        let mut table: Vec<PartData> = Vec::with_capacity(part_count);
        let mut rows = vec![0; part_count];
        let mut strand_lengths = Vec::with_capacity(part_count);
        let mut islands = Vec::with_capacity(instances.len());
        for (instance_index, instance) in instances.iter().enumerate() {
            let first_part = table.len();
            for group in group_parts(instance) {
                let first_row = table.len();
                for &part_index in &group.part_indices {
                    let add_context = |error| {
                        Error::prefix_with_index("instance", instance_index)(Error::prefix_with_index(
                            "part", part_index,
                        )(error))
                    };
                    let part = &instance.parts[part_index];
                    let [motion, previous_motion] = instance.get_motions(part_index).map_err(add_context)?;
                    rows[first_part + part_index] = table.len();
                    strand_lengths.push(part.groom.strand_count() as f32 * part.groom.mean_length());
                    table.push(PartData {
                        groom: part.groom.data(),
                        motion,
                        previous_motion,
                        material: materials.update(table.len(), &part.material).map_err(add_context)?,
                        lod_error: lod_errors.get_or_allocate(recorder.gpu(), &part.groom)?,
                        deformed: describe_deformed_strands(&part.groom.data(), motion.nodes != Address::default()),
                        island: islands.len() as u32,
                        mean_width: part.groom.mean_width(),
                    });
                }
                let count_points =
                    |part: &PartData| u64::from(part.groom.strand_count) * u64::from(part.deformed.point_count);
                islands.push(Island {
                    instance: instance_index,
                    parts: first_row..table.len(),
                    bounding_sphere: instance
                        .compute_bounding_sphere(group.part_indices.iter().map(|&index| &instance.parts[index])),
                    size: group.bounds.size().max_element() * table[first_row].motion.scale,
                    pixels_per_metre: instance.pixels_per_metre,
                    point_count: table[first_row..].iter().map(count_points).sum(),
                    near_weight: 0.0,
                });
            }
        }
        materials.truncate(table.len());
        choose_near_islands(&mut islands);
        Ok(Self { address: recorder.upload(&table)?, table, rows, strand_lengths, islands })
    }

    /// Whether any part's material is shadowed.
    pub fn has_shadows(&self) -> bool {
        self.table.iter().any(|part| part.material.is_shadowed != 0)
    }
}

/// The layout of a groom's deformed points, with no buffers yet. Simulated strands get a span for each guide segment.
fn describe_deformed_strands(groom: &GroomData, is_simulated: bool) -> DeformedStrands {
    let span_count = groom.point_count - 1;
    let subdivisions = if is_simulated { groom.guide_segments.div_ceil(span_count) } else { 1 };
    DeformedStrands { point_count: span_count * subdivisions + 1, subdivisions, ..Zeroable::zeroed() }
}

/// Each part of each instance.
pub(crate) fn iter_parts(instances: &[Instance]) -> impl Iterator<Item = &Part> {
    instances.iter().flat_map(|instance| &instance.parts)
}

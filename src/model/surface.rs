//! A character's mesh on the GPU.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{DVec3, UVec3, Vec3};
use rayon::prelude::*;

use crate::geometry::{Aabb, DistanceField, Mesh, Skin, TriangleBvh};
use crate::gpu::{Address, BufferSet, Gpu};
use crate::shaders::{ColliderData, Field, SDF_BLOCK_SIZE, SHAPE_SDF_REGION, SurfaceData, VertexSkin};
use crate::{Error, Result};

/// SDF blocks within this distance of the skin, in metres, are assigned to its joints. Other blocks do not collide.
const NARROW_BAND_WIDTH: f32 = 0.035;
/// Minimum skinning weight at which a block also belongs to a second joint.
const MIN_SECOND_JOINT_WEIGHT: f32 = 0.2;
/// Maximum number of SDF regions. Beyond it, the joints with the fewest blocks do not collide.
const MAX_SDF_REGIONS: usize = 128;
/// The joint index of a mesh without a skin. No pose has this joint, so its transform is the identity.
const UNSKINNED_JOINT: u16 = u16::MAX - 1;

/// The mesh that hair is rooted in and collides with. Any number of instances may share it.
pub struct Surface {
    pub(crate) mesh: Arc<Mesh>,
    /// The address of its `SurfaceData`.
    pub(crate) data: Address,
    pub(crate) joint_count: usize,
    /// The signed distance field (SDF), partitioned into one rigid region per joint.
    pub(crate) sdf_regions: Vec<ColliderData>,
    buffers: BufferSet,
}

/// The GPU addresses of an instance's posed mesh. Each array has three `f32` per vertex, in the world's axes.
/// The addresses are valid until the next [`Hair::simulate`](crate::Hair::simulate). In a frame without that call, the
/// previous values equal the current ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PosedSurface {
    /// In metres from `origin`.
    pub positions: Address,
    /// In the previous frame, in metres from `previous_origin`.
    pub previous_positions: Address,
    /// Unit normals. They follow the joints, but neither morphs nor the host's own vertices.
    pub normals: Address,
    /// The instance's position in the world.
    pub origin: DVec3,
    /// Its position in the previous frame.
    pub previous_origin: DVec3,
}

impl Surface {
    /// Uploads a mesh. With its distance `field`, which should extend 4 cm beyond the skin, hair collides with it.
    ///
    /// # Errors
    /// If the arrays of the mesh or the field are inconsistent, or do not fit in memory.
    pub fn new(gpu: &Gpu, mesh: Arc<Mesh>, field: Option<&DistanceField>) -> Result<Self> {
        validate(&mesh, field)?;
        let skins = mesh.skin.as_deref().unwrap_or_default();
        let to_vertex_skin =
            |skin: &Skin| VertexSkin { joints: skin.joints.map(u32::from).into(), weights: skin.weights };
        let mut buffers = BufferSet::new(gpu);
        let mut data = SurfaceData {
            positions: buffers.upload("surface", &mesh.positions)?,
            normals: match mesh.normals.len() == mesh.positions.len() {
                true => buffers.upload("surface", &mesh.normals)?,
                false => buffers.upload("surface", &mesh.compute_smooth_normals())?,
            },
            triangles: buffers.upload("surface", &mesh.triangles)?,
            skins: buffers.upload("surface", &skins.iter().map(to_vertex_skin).collect::<Vec<_>>())?,
            morphs: buffers.upload("surface", &mesh.morphs.concat())?,
            block_joints: Address::default(),
            field: Field::zeroed(),
            block_counts: UVec3::ZERO,
            vertex_count: mesh.positions.len() as u32,
        };
        let mut sdf_regions = Vec::new();
        if let Some(field) = field.filter(|_| !mesh.triangles.is_empty()) {
            let blocks = SdfBlocks::new(field);
            let block_joints = blocks.assign_joints(&mesh);
            sdf_regions = blocks.build_regions(&block_joints);
            data.block_joints = buffers.upload("distance field", &block_joints)?;
            data.field = super::groom::upload_distance_field(&mut buffers, "distance field", field)?;
            data.block_counts = blocks.counts;
        }
        let joint_count =
            skins.iter().flat_map(Skin::iter_influences).map(|(joint, _)| joint as usize + 1).max().unwrap_or(0);
        Ok(Self { data: buffers.upload("surface", &[data])?, mesh, joint_count, sdf_regions, buffers })
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.buffers.gpu
    }
}

fn validate(mesh: &Mesh, field: Option<&DistanceField>) -> Result<()> {
    mesh.validate().map_err(Error::Invalid)?;
    match field {
        Some(field) if !is_valid_field(field) => Err(Error::Invalid(format!(
            "a distance field must have cell > 0, size >= 2 and one value per node, got cell {}, size {} and {} values",
            field.cell_size,
            field.size,
            field.values.len()
        ))),
        _ => Ok(()),
    }
}

fn is_valid_field(field: &DistanceField) -> bool {
    let node_count = field.size.as_u64vec3().element_product();
    field.cell_size > 0.0 && field.size.min_element() >= 2 && node_count == field.values.len() as u64
}

/// Divides a distance field into cubic blocks, each of which moves rigidly with the joints of the nearest skin.
struct SdfBlocks<'a> {
    field: &'a DistanceField,
    /// Blocks per axis.
    counts: UVec3,
    /// In metres.
    block_size: f32,
}

impl<'a> SdfBlocks<'a> {
    fn new(field: &'a DistanceField) -> Self {
        let counts = (field.size - 1).map(|cell_count| cell_count.div_ceil(SDF_BLOCK_SIZE));
        Self { field, counts, block_size: field.cell_size * SDF_BLOCK_SIZE as f32 }
    }

    fn compute_centre(&self, index: usize) -> Vec3 {
        let index = index as u32;
        let counts = self.counts;
        let block = UVec3::new(index % counts.x, index / counts.x % counts.y, index / (counts.x * counts.y));
        self.field.origin + (block.as_vec3() + 0.5) * self.block_size
    }

    /// Returns `SurfaceData::block_joints`: per block, two 16-bit IDs, each a joint index plus one, or zero for none.
    fn assign_joints(&self, mesh: &Mesh) -> Vec<u32> {
        let skinned = mesh.skin.as_ref().map(|skins| (skins, TriangleBvh::new(mesh)));
        let find_joints = |index: usize| {
            let centre = self.compute_centre(index);
            if self.field.sample(centre) > NARROW_BAND_WIDTH + self.block_size {
                return 0;
            }
            let Some((skins, bvh)) = &skinned else { return u32::from(UNSKINNED_JOINT) + 1 };
            let nearest = bvh.find_nearest(centre);
            let corners = mesh.triangles[nearest.triangle as usize].into_iter().zip(nearest.barycentrics.to_array());
            let mut weights: Vec<(u16, f32)> = Vec::new();
            for (vertex, barycentric) in corners {
                for (joint, weight) in skins[vertex as usize].iter_influences() {
                    match weights.iter_mut().find(|(other, _)| *other == joint) {
                        Some((_, sum)) => *sum += weight * barycentric,
                        None => weights.push((joint, weight * barycentric)),
                    }
                }
            }
            weights.sort_by(|a, b| b.1.total_cmp(&a.1));
            let to_id = |&(joint, _): &(u16, f32)| u32::from(joint.saturating_add(1));
            let second = weights.get(1).filter(|(_, weight)| *weight >= MIN_SECOND_JOINT_WEIGHT);
            weights.first().map_or(0, to_id) | second.map_or(0, to_id) << 16
        };
        (0..self.counts.element_product() as usize).into_par_iter().map(find_joints).collect()
    }

    /// Returns one collision shape per joint, in descending order of block count.
    fn build_regions(&self, block_joints: &[u32]) -> Vec<ColliderData> {
        let mut regions = BTreeMap::<u32, (usize, Aabb)>::new();
        for (index, &ids) in block_joints.iter().enumerate().filter(|(_, ids)| **ids != 0) {
            let centre = self.compute_centre(index);
            // A region's bounds need to contain only its skin, not the band around it.
            if self.field.sample(centre) < self.block_size {
                let point = Aabb::from_point(centre);
                for joint in [ids & 0xffff, ids >> 16].into_iter().filter_map(|id| id.checked_sub(1)) {
                    let (block_count, bounds) = regions.entry(joint).or_insert((0, point));
                    *block_count += 1;
                    *bounds = bounds.union(point);
                }
            }
        }
        let mut regions = Vec::from_iter(regions);
        regions.sort_by_key(|&(_, (block_count, _))| std::cmp::Reverse(block_count));
        let to_shape = |(joint, (_, Aabb { min, max })): (u32, (usize, Aabb))| ColliderData {
            centre: min.midpoint(max),
            radius: min.distance(max) / 2.0 + self.block_size,
            kind: SHAPE_SDF_REGION,
            joint,
            ..ColliderData::zeroed()
        };
        regions.into_iter().take(MAX_SDF_REGIONS).map(to_shape).collect()
    }
}

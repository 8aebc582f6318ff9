//! Binds the roots of imported strands to the nearest points of a mesh.

use std::collections::HashMap;
use std::iter::repeat;

use glam::Vec3;

use super::{LayoutError, Strands, SurfacePoint};
use crate::geometry::{Mesh, TriangleBvh};

/// Nearest-point queries on a mesh, restricted by each strand's skin weights where it has any.
pub(super) struct RootBinder<'a> {
    pub mesh: &'a Mesh,
    strands: &'a Strands,
    bvh: TriangleBvh,
    /// For each of `strands.joint_names`, the triangles that the joint influences.
    joint_bvhs: Vec<TriangleBvh>,
}

impl<'a> RootBinder<'a> {
    /// Returns `None` if `mesh` is absent or has no triangles.
    pub fn new(mesh: Option<&'a Mesh>, strands: &'a Strands) -> Result<Option<Self>, LayoutError> {
        let Some(mesh) = mesh.filter(|mesh| !mesh.triangles.is_empty()) else { return Ok(None) };
        mesh.validate().map_err(LayoutError::InvalidMesh)?;
        let mut joint_triangles: HashMap<&String, Vec<usize>> =
            strands.joint_names.iter().zip(repeat(Vec::new())).collect();
        if let Some(skins) = &mesh.skin
            && !joint_triangles.is_empty()
        {
            for (index, triangle) in mesh.triangles.iter().enumerate() {
                for (joint, _) in triangle.iter().flat_map(|&vertex| skins[vertex as usize].iter_influences()) {
                    let list = mesh.joint_names.get(usize::from(joint)).and_then(|name| joint_triangles.get_mut(name));
                    list.into_iter().filter(|list| list.last() != Some(&index)).for_each(|list| list.push(index));
                }
            }
        }
        let build_bvh =
            |name| TriangleBvh::from_subset(mesh, joint_triangles.remove(name).unwrap_or_default().into_iter());
        let joint_bvhs = strands.joint_names.iter().map(build_bvh).collect();
        Ok(Some(Self { mesh, strands, bvh: TriangleBvh::new(mesh), joint_bvhs }))
    }

    /// The surface point nearest to `position`, which is at or near the root of `strand`.
    pub fn bind_root(&self, position: Vec3, strand: usize) -> SurfacePoint {
        let on_joint = self.find_joint_bvh(strand).map(|bvh| bvh.find_nearest(position));
        let nearest =
            on_joint.filter(|hit| hit.distance.is_finite()).unwrap_or_else(|| self.bvh.find_nearest(position));
        SurfacePoint { triangle: nearest.triangle, barycentrics: nearest.barycentrics }
    }

    /// The triangles of the strand's dominant joint. Searching only these keeps arm hair from binding to the chest.
    fn find_joint_bvh(&self, strand: usize) -> Option<&TriangleBvh> {
        let (joint, _) = self.strands.skins.as_ref()?[strand].iter_influences().max_by(|a, b| a.1.total_cmp(&b.1))?;
        self.joint_bvhs.get(usize::from(joint))
    }
}

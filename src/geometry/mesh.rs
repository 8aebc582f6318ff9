//! Indexed triangle meshes with skin weights and morph targets.

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::Aabb;

/// A triangle mesh in its bind pose, in metres, Y up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Vertex positions.
    pub positions: Vec<Vec3>,
    /// A unit normal for each vertex.
    pub normals: Vec<Vec3>,
    /// Vertex indices, anticlockwise seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// A texture coordinate for each vertex, with (0, 0) at the image's top left.
    pub uvs: Option<Vec<Vec2>>,
    /// Named per-vertex values that can drive growth, such as glTF's `COLOR_0`.
    pub attributes: Vec<(String, Vec<Vec4>)>,
    /// The skin weights of each vertex.
    pub skin: Option<Vec<Skin>>,
    /// The names of the joints that `skin` indexes, which a groom's own skin weights are matched to. May be empty.
    pub joint_names: Vec<String>,
    /// For each morph target, an offset for each vertex.
    pub morphs: Vec<Vec<Vec3>>,
}

/// The linear blend skinning weights of one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Skin {
    /// Joint indices.
    pub joints: [u16; 4],
    /// Weights that sum to one.
    pub weights: [f32; 4],
}

impl Skin {
    /// Each joint with a non-zero weight, and that weight.
    pub(crate) fn iter_influences(&self) -> impl Iterator<Item = (u16, f32)> + use<> {
        self.joints.into_iter().zip(self.weights).filter(|&(_, weight)| weight != 0.0)
    }

    /// The joint with the maximum weight.
    #[cfg(feature = "scene")]
    pub(crate) fn dominant_joint(&self) -> u16 {
        self.joints[Vec4::from(self.weights).max_position()]
    }
}

impl Mesh {
    /// Checks that indices are in range, that positions are finite, and that each optional array has one value per
    /// vertex. `normals` is exempt, because its users compute normals if the length differs.
    pub(crate) fn validate(&self) -> Result<(), String> {
        let vertex_count = self.positions.len();
        if let Some(index) = self.triangles.as_flattened().iter().find(|&&index| index as usize >= vertex_count) {
            return Err(format!(
                "Mesh::triangles must hold indices below the vertex count {vertex_count}, got {index}"
            ));
        }
        if let Some((index, position)) = self.positions.iter().enumerate().find(|(_, position)| !position.is_finite()) {
            return Err(format!("Mesh::positions[{index}] must be finite, got {position}"));
        }
        let validate_length = |field: &str, length: usize| match length == vertex_count {
            true => Ok(()),
            false => Err(format!("Mesh::{field} must have one value per vertex ({vertex_count}), got {length}")),
        };
        self.skin.iter().try_for_each(|skin| validate_length("skin", skin.len()))?;
        self.uvs.iter().try_for_each(|uvs| validate_length("uvs", uvs.len()))?;
        for (name, values) in &self.attributes {
            validate_length(&format!("attributes[{name:?}]"), values.len())?;
        }
        for (index, offsets) in self.morphs.iter().enumerate() {
            validate_length(&format!("morphs[{index}]"), offsets.len())?;
        }
        Ok(())
    }

    /// The positions of a triangle's corners.
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|vertex| self.positions[vertex as usize])
    }

    /// The bounding box of the vertices, as `[min, max]`. Both are zero if there are no vertices.
    pub fn bounds(&self) -> [Vec3; 2] {
        Aabb::from_points(self.positions.iter().copied()).unwrap_or_default().into()
    }

    /// The values of the attribute with this name.
    pub fn attribute(&self, name: &str) -> Option<&[Vec4]> {
        self.attributes.iter().find(|(attribute_name, _)| attribute_name == name).map(|(_, values)| &values[..])
    }

    /// Transforms the mesh and its morph targets. A reflection also reverses the winding, so faces point outward.
    pub fn transform(&mut self, transform: Affine3A) {
        let normal_matrix = transform.matrix3.inverse().transpose();
        self.positions.iter_mut().for_each(|position| *position = transform.transform_point3(*position));
        self.normals.iter_mut().for_each(|normal| *normal = (normal_matrix * *normal).normalize_or_zero());
        self.morphs.iter_mut().flatten().for_each(|offset| *offset = transform.transform_vector3(*offset));
        if transform.matrix3.determinant() < 0.0 {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
    }

    /// Normalises the normals, and replaces those that are absent or zero with smooth ones.
    #[cfg(feature = "scene")]
    pub(crate) fn fill_missing_normals(&mut self) {
        self.normals.resize(self.positions.len(), Vec3::ZERO);
        let smooth = std::cell::LazyCell::new(|| self.compute_smooth_normals());
        let normalise = |(vertex, normal): (usize, &Vec3)| normal.try_normalize().unwrap_or_else(|| smooth[vertex]);
        self.normals = self.normals.iter().enumerate().map(normalise).collect();
    }

    /// Maps each vertex to the first vertex at the same position, which welds the seams that exporters split.
    pub(crate) fn compute_weld_map(&self) -> Vec<u32> {
        let [min, max] = self.bounds();
        let cells_per_metre = (1 << 20) as f32 / (max - min).max_element().max(f32::MIN_POSITIVE.sqrt());
        let quantise = |position: Vec3| {
            let cell = ((position - min) * cells_per_metre + 0.5).as_u64vec3();
            cell.x << 42 | cell.y << 21 | cell.z
        };
        let mut sorted_vertices: Vec<(u64, u32)> =
            self.positions.iter().map(|&position| quantise(position)).zip(0..).collect();
        sorted_vertices.sort_unstable();
        let mut remap = vec![0; sorted_vertices.len()];
        for coincident in sorted_vertices.chunk_by(|a, b| a.0 == b.0) {
            coincident.iter().for_each(|&(_, vertex)| remap[vertex as usize] = coincident[0].1);
        }
        remap
    }

    /// Angle-weighted unit vertex normals, which are smooth across split seams.
    pub fn compute_smooth_normals(&self) -> Vec<Vec3> {
        let remap = self.compute_weld_map();
        let mut sums = vec![Vec3::ZERO; remap.len()];
        for (index, triangle) in self.triangles.iter().enumerate() {
            let corners = self.corners(index);
            for (corner, &vertex) in triangle.iter().enumerate() {
                let [next, previous] = [1, 2].map(|step| corners[(corner + step) % 3] - corners[corner]);
                let normal = next.cross(previous);
                let angle = normal.length().atan2(next.dot(previous));
                sums[remap[vertex as usize] as usize] += normal.normalize_or_zero() * angle;
            }
        }
        remap.iter().map(|&vertex| sums[vertex as usize].normalize_or(Vec3::Y)).collect()
    }
}

//! Merges the meshes of a character into one skinned mesh.

use glam::Vec4;

use super::{Character, Part};
use crate::geometry::{Mesh, Skin};

/// The skin weights of a vertex that is bound only to `joint`.
pub(super) fn make_rigid_skin(joint: u16) -> Skin {
    Skin { joints: [joint; 4], weights: [1.0, 0.0, 0.0, 0.0] }
}

/// Appends the skinned `submesh` to `merged`, and returns its part, with the material of `material`.
///
/// UVs and attributes that only one of the meshes has are zero on the other, so a density map grows no hair there.
pub(super) fn append_submesh(merged: &mut Mesh, submesh: Mesh, material: Part) -> Part {
    fn extend_at<T: Clone + Default>(values: &mut Vec<T>, start: usize, new_values: Vec<T>) {
        values.resize(start, T::default());
        values.extend(new_values);
    }
    let first_vertex = merged.positions.len();
    let first_triangle = merged.triangles.len() as u32;
    let uses_vertex_colour = submesh.attribute(Character::VERTEX_COLOUR).is_some();
    merged.positions.extend(submesh.positions);
    merged.normals.extend(submesh.normals);
    merged
        .triangles
        .extend(submesh.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + first_vertex as u32)));
    merged.skin.get_or_insert_default().extend(submesh.skin.into_iter().flatten());
    let vertex_count = merged.positions.len();
    if let Some(uvs) = submesh.uvs {
        extend_at(merged.uvs.get_or_insert_default(), first_vertex, uvs);
    }
    merged.uvs.iter_mut().for_each(|uvs| uvs.resize(vertex_count, Default::default()));
    for (name, values) in submesh.attributes {
        let index = merged.attributes.iter().position(|(existing, _)| *existing == name).unwrap_or_else(|| {
            merged.attributes.push((name, Vec::new()));
            merged.attributes.len() - 1
        });
        extend_at(&mut merged.attributes[index].1, first_vertex, values);
    }
    merged.attributes.iter_mut().for_each(|(_, values)| values.resize(vertex_count, Vec4::ZERO));
    Part { triangles: first_triangle..merged.triangles.len() as u32, uses_vertex_colour, ..material }
}

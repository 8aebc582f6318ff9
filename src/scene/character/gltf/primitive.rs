//! Reads one glTF primitive in mesh space.

use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};
use serde::Deserialize;
use serde_json::Value;

use super::file::{GltfFile, require_valid};
use crate::geometry::{Mesh, Skin};
use crate::scene::character::error::ReadError;
use crate::scene::character::merge::make_rigid_skin;

/// `joints` maps the skin's joints to the character's. Vertices without weights are bound to the first.
pub fn read_primitive(
    file: &GltfFile,
    primitive: &Primitive,
    uv_set: u32,
    joints: &[u16],
    is_skinned: bool,
) -> Result<Mesh, ReadError> {
    let find_accessor = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
    let Some(positions) = find_accessor(Semantic::Positions) else { return Ok(Mesh::default()) };
    let mut mesh = Mesh { positions: bytemuck::cast_vec(file.read_floats::<3>(positions)?), ..Mesh::default() };
    let vertex_count = mesh.positions.len();
    mesh.triangles = read_triangles(file, primitive, vertex_count as u32)?;
    let read_vectors = |accessor: Option<Index<Accessor>>| match accessor {
        Some(accessor) => read_vertex_attribute(file, accessor, vertex_count, Vec3::from_array),
        None => file.reserve_scalars(3 * vertex_count as u64).map(|()| vec![Vec3::ZERO; vertex_count]),
    };
    mesh.normals = read_vectors(find_accessor(Semantic::Normals))?;
    mesh.morphs =
        primitive.targets.iter().flatten().map(|target| read_vectors(target.positions)).collect::<Result<_, _>>()?;
    mesh.uvs = find_accessor(Semantic::TexCoords(uv_set))
        .map(|uvs| read_vertex_attribute(file, uvs, vertex_count, Vec2::from_array))
        .transpose()?;
    for (set, colours) in (0..).map_while(|set| Some((set, find_accessor(Semantic::Colors(set))?))) {
        mesh.attributes
            .push((format!("COLOR_{set}"), read_vertex_attribute(file, colours, vertex_count, Vec4::from_array)?));
    }

    file.reserve_scalars(6 * vertex_count as u64)?;
    let mut skin = vec![Skin::default(); vertex_count];
    let sets = (0..).map_while(|set| {
        find_accessor(Semantic::Joints(set)).zip(find_accessor(Semantic::Weights(set))).filter(|_| is_skinned)
    });
    for (indices, weights) in sets {
        let [indices, weights] =
            [indices, weights].map(|accessor| read_vertex_attribute(file, accessor, vertex_count, |set: [f32; 4]| set));
        for ((skin, indices), weights) in skin.iter_mut().zip(indices?).zip(weights?) {
            for (index, weight) in indices.into_iter().zip(weights) {
                // Keeps the four largest weights.
                let min_slot = Vec4::from(skin.weights).min_position();
                if weight > skin.weights[min_slot] {
                    skin.joints[min_slot] = *joints
                        .get(index as usize)
                        .ok_or_else(|| format!("joint index {index} is out of bounds for {} joints", joints.len()))?;
                    skin.weights[min_slot] = weight;
                }
            }
        }
    }
    for skin in &mut skin {
        let weight_sum: f32 = skin.weights.iter().sum();
        *skin = if weight_sum.is_normal() {
            Skin { weights: skin.weights.map(|weight| weight / weight_sum), ..*skin }
        } else {
            make_rigid_skin(joints[0])
        };
    }
    Ok(Mesh { skin: Some(skin), ..mesh })
}

/// Adds the application-specific attributes, whose names start with an underscore.
pub fn add_custom_attributes(file: &GltfFile, raw: &Value, mesh: &mut Mesh) -> Result<(), ReadError> {
    for (name, accessor) in
        raw["attributes"].as_object().into_iter().flatten().filter(|(name, _)| name.starts_with('_'))
    {
        let values =
            read_vertex_attribute(file, Index::deserialize(accessor)?, mesh.positions.len(), Vec4::from_array)?;
        mesh.attributes.push((name.clone(), values));
    }
    Ok(())
}

fn read_vertex_attribute<T, const N: usize>(
    file: &GltfFile,
    accessor: Index<Accessor>,
    vertex_count: usize,
    convert: fn([f32; N]) -> T,
) -> Result<Vec<T>, ReadError> {
    let values = file.read_floats(accessor)?;
    if values.len() != vertex_count {
        return Err(format!("accessor {accessor} has {} elements for {vertex_count} vertices", values.len()).into());
    }
    Ok(values.into_iter().map(convert).collect())
}

fn read_triangles(file: &GltfFile, primitive: &Primitive, vertex_count: u32) -> Result<Vec<[u32; 3]>, ReadError> {
    let indices =
        primitive.indices.map_or_else(|| Ok((0..vertex_count).collect()), |indices| file.read_indices(indices))?;
    if let Some(index) = indices.iter().find(|&&index| index >= vertex_count) {
        return Err(format!("vertex index {index} is out of bounds for {vertex_count} vertices").into());
    }
    let windows = indices.windows(3);
    Ok(match require_valid(primitive.mode)? {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => {
            windows.enumerate().map(|(i, window)| [window[0], window[1 + i % 2], window[2 - i % 2]]).collect()
        }
        Mode::TriangleFan => windows.map(|window| [window[1], window[2], indices[0]]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    })
}

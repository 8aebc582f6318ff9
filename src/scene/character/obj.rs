//! Reads Wavefront OBJ meshes and their materials.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use image::ImageReader;

use super::error::ReadError;
use super::merge::{append_submesh, make_rigid_skin};
use super::rig::Rig;
use super::{Character, Part};
use crate::geometry::Mesh;

pub(super) fn read_character(path: &Path) -> Result<Character, ReadError> {
    let sources = RefCell::new(Vec::new());
    let resolve_sibling = |name: &str| {
        let file = path.with_file_name(name.replace('\\', "/"));
        sources.borrow_mut().push(file.clone());
        file
    };
    // OBJ files are often distributed without their MTL file.
    let read_library = |name: &Path| match read_text(&resolve_sibling(&name.to_string_lossy())) {
        Ok(text) => tobj::load_mtl_buf(&mut text.as_bytes()),
        Err(_) => Ok(Default::default()),
    };
    let (models, materials) =
        tobj::load_obj_buf(&mut read_text(path)?.as_bytes(), &tobj::GPU_LOAD_OPTIONS, read_library)?;
    let materials = materials.map_err(|error| format!("invalid material library: {error}"))?;
    let mut textures = HashMap::new();
    for name in materials.iter().filter_map(|material| material.diffuse_texture.as_ref()) {
        // The name follows any options, such as `-s 1 1 1`.
        let file =
            resolve_sibling(name.rsplit_once(' ').filter(|_| name.starts_with('-')).map_or(name, |(_, file)| file));
        let decode = || Ok::<_, ReadError>(ImageReader::open(&file)?.with_guessed_format()?.decode()?.into_rgba8());
        if !textures.contains_key(name) {
            textures.insert(name, Arc::new(decode().map_err(|error| format!("texture {}: {error}", file.display()))?));
        }
    }

    let mut merged = Mesh::default();
    let mut parts = Vec::new();
    for tobj::Model { mesh, .. } in models.iter().filter(|model| !model.mesh.indices.is_empty()) {
        let mut part = append_submesh(&mut merged, convert_mesh(mesh), Part::default());
        if let Some(material) = mesh.material_id.and_then(|index| materials.get(index)) {
            part.texture = material.diffuse_texture.as_ref().map(|name| textures[name].clone());
            part.colour = match part.texture {
                Some(_) => Vec3::ONE,
                None => material.diffuse.map(Vec3::from).filter(|colour| colour.is_finite()).unwrap_or(part.colour),
            };
        }
        parts.push(part);
    }
    merged.fill_missing_normals();
    let rig = Rig::from_joints(&[("root", None, Vec3::ZERO)]);
    Ok(Character { sources: sources.take(), ..Character::new(merged, parts, rig, Vec::new()) })
}

fn read_text(path: &Path) -> std::io::Result<String> {
    // Lines may end in a carriage return alone. The blank lines that this creates from CRLF are ignored.
    Ok(String::from_utf8_lossy(&std::fs::read(path)?).trim_start_matches('\u{feff}').replace('\r', "\n"))
}

fn convert_mesh(source: &tobj::Mesh) -> Mesh {
    let to_vectors = |values: &[f32]| values.as_chunks().0.iter().copied().map(Vec3::from_array).collect::<Vec<_>>();
    let vertex_count = source.positions.len() / 3;
    let uvs = source.texcoords.as_chunks().0.iter().map(|&[u, v]| Vec2::new(u, 1.0 - v));
    let colours = to_vectors(&source.vertex_color).into_iter().map(|colour| colour.extend(1.0));
    Mesh {
        positions: to_vectors(&source.positions),
        normals: if source.normals.len() == 3 * vertex_count {
            to_vectors(&source.normals)
        } else {
            vec![Vec3::ZERO; vertex_count]
        },
        triangles: source.indices.as_chunks().0.to_vec(),
        uvs: (uvs.len() == vertex_count).then(|| uvs.collect()),
        attributes: Vec::from_iter(
            (colours.len() == vertex_count).then(|| (Character::VERTEX_COLOUR.into(), colours.collect())),
        ),
        skin: Some(vec![make_rigid_skin(0); vertex_count]),
        ..Mesh::default()
    }
}

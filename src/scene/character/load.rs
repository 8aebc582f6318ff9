//! Selects the reader for a character file, and validates the result.

use std::path::Path;

use super::error::ReadError;
use super::{Character, CharacterError, gltf, obj};

type ReadFn = fn(&Path) -> Result<Character, ReadError>;

impl Character {
    /// Whether `path` has an extension that [`load`](Self::load) supports, ignoring case.
    pub fn is_character_file(path: &Path) -> bool {
        find_reader(path).is_some()
    }

    /// Reads a `.gltf`, `.glb` or `.obj` file. The mesh is in the space of the file's scene.
    pub fn load(path: &Path) -> Result<Self, CharacterError> {
        read_and_validate(path).map_err(|error| CharacterError::File { path: path.into(), message: error.to_string() })
    }
}

fn find_reader(path: &Path) -> Option<ReadFn> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "gltf" | "glb" => Some(gltf::read_character),
        "obj" => Some(obj::read_character),
        _ => None,
    }
}

fn read_and_validate(path: &Path) -> Result<Character, ReadError> {
    let character = find_reader(path).ok_or("the extension must be .gltf, .glb or .obj")?(path)?;
    let mesh = &character.mesh;
    if mesh.triangles.is_empty() {
        return Err("the file has no triangles".into());
    }
    let mut vectors = mesh.positions.iter().chain(mesh.morphs.iter().flatten());
    if let Some(vector) = vectors.find(|vector| !vector.length_squared().is_finite()) {
        return Err(format!("vertex positions and morph offsets must have a finite length, got {vector:?}").into());
    }
    Ok(character)
}

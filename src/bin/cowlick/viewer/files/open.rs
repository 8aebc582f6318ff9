//! Applies a dropped or selected file to the scene, according to its type.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cowlick::groom::{self, Maps};
use cowlick::scene::character::Character;
use cowlick::scene::{CameraSettings, CharacterSettings, GroomSettings, SceneFile};

use crate::viewer::document::Revision;

enum FileKind {
    Scene,
    Groom,
    Character,
    Environment,
}

impl FileKind {
    fn from_path(path: &Path) -> Option<FileKind> {
        Some(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str()? {
            "toml" => FileKind::Scene,
            "gltf" | "glb" => FileKind::Character,
            "hdr" | "exr" => FileKind::Environment,
            _ if groom::is_groom_file(path) => FileKind::Groom,
            _ if SceneFile::built_in_names().any(|name| path.as_os_str() == name) => FileKind::Scene,
            _ => return None,
        })
    }
}

pub fn can_open(path: &Path) -> bool {
    FileKind::from_path(path).is_some()
}

/// Returns the revision after opening `path`, and whether it is a new scene rather than an edit of `revision`.
pub fn open_file(path: &Path, mut revision: Revision) -> Result<(Revision, bool)> {
    let Some(kind) = FileKind::from_path(path) else {
        bail!(
            "{}: unsupported file type; the viewer opens scenes (.toml), grooms, characters (.gltf, .glb, .obj) and \
             environments (.hdr, .exr)",
            path.display()
        );
    };
    // Later errors must not cite lines of the original scene file.
    revision.file.origin = Default::default();
    match kind {
        FileKind::Scene => return Ok((Revision::new(SceneFile::open(path)?, path), true)),
        FileKind::Environment => {
            revision.file.environment.get_or_insert_default().file = Some(std::path::absolute(path)?)
        }
        FileKind::Character => set_character(&mut revision.file, path, &Character::load(path)?)?,
        FileKind::Groom => match SceneFile::open(path) {
            Ok(standalone) if revision.file.character.as_ref().is_some_and(|character| character.file.is_some()) => {
                revision.file.grooms.retain(|groom| standalone.grooms.iter().all(|added| added.file != groom.file));
                revision.file.grooms.extend(standalone.grooms);
            }
            Ok(standalone) => {
                let SceneFile { picture, world, environment, lights, .. } = revision.file;
                return Ok((
                    Revision::new(SceneFile { picture, world, environment, lights, ..standalone }, path),
                    true,
                ));
            }
            // An .obj without line elements may be a character mesh.
            Err(error) => set_character(&mut revision.file, path, &Character::load(path).map_err(|_| error)?)?,
        },
    }
    Ok((revision, false))
}

/// Replaces the character, removes the grooms and colliders that are incompatible with it, and resets the camera.
fn set_character(file: &mut SceneFile, path: &Path, character: &Character) -> Result<()> {
    let animations = character.animations.first().map(|animation| animation.name.clone()).into_iter().collect();
    let path: PathBuf = std::path::absolute(path)?;
    file.character = Some(CharacterSettings { file: Some(path), animations, ..CharacterSettings::default() });
    file.colliders.retain(|collider| collider.joint.iter().all(|joint| character.find_joint(joint).is_ok()));
    file.grooms.retain(|groom| is_compatible(character, groom));
    file.camera = CameraSettings { fov_y_degrees: file.camera.fov_y_degrees, ..CameraSettings::default() };
    Ok(())
}

/// Whether the groom is loaded from a file, or the mesh has every attribute and UV set that its growth maps need.
fn is_compatible(character: &Character, groom: &GroomSettings) -> bool {
    let Maps { density, length, width, colour, comb, regions } = &groom.growth.maps;
    let mut maps = [density, length, width, colour, comb, regions].into_iter().flatten();
    groom.file.is_some()
        || maps.all(|map| match &map.attribute {
            Some(name) => character.mesh.attribute(name).is_some(),
            None => character.mesh.uvs.is_some(),
        })
}

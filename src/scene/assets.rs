//! The immutable resources of a loaded scene.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::cache::Cache;
use super::camera::iter_box_corners;
use super::character::Character;
use super::{CopySettings, FileVersion, SceneFile};
use crate::geometry::Aabb;
use crate::{Collider, Groom, Lights, Surface};

/// The bounds of a scene without visible geometry, in metres.
const FALLBACK_BOUNDS: Aabb = Aabb { min: Vec3::splat(-0.1), max: Vec3::splat(0.1) };

/// A scene's character, grooms and lights, ready for the GPU. They are immutable, shared between clones, and can be
/// loaded on any thread.
#[derive(Clone)]
pub struct Assets {
    pub(super) file: SceneFile,
    pub(super) character: Option<Arc<Character>>,
    /// Indices into [`Character::animations`].
    pub(super) active_animations: Vec<usize>,
    pub(super) surface: Option<Arc<Surface>>,
    pub(super) colliders: Vec<Collider>,
    pub(super) grooms: Vec<Arc<Groom>>,
    pub(super) lights: Lights,
    pub(super) diagnostics: Vec<String>,
    pub(super) cache: Cache,
}

impl Assets {
    /// The settings.
    pub fn file(&self) -> &SceneFile {
        &self.file
    }

    /// The character, in metres, Y up.
    pub fn character(&self) -> Option<&Arc<Character>> {
        self.character.as_ref()
    }

    /// Messages for the user about what loading assumed or skipped.
    pub fn diagnostics(&self) -> &[String] {
        &self.diagnostics
    }

    /// Every file that was read, the scene file included.
    pub fn list_source_files(&self) -> Vec<PathBuf> {
        let dependencies = self.cache.iter_dependencies().map(FileVersion::path);
        self.file.origin.path().into_iter().chain(dependencies).map(PathBuf::from).collect()
    }

    /// Whether a file that the settings refer to has changed on disk since it was read.
    pub fn is_stale(&self) -> bool {
        !self.cache.iter_dependencies().all(FileVersion::is_current)
    }

    /// The world-space bounding box of all copies of the hair and the visible character at rest, for camera framing.
    pub fn bounds(&self) -> [DVec3; 2] {
        let character_bounds = self.visible_character().map(|character| Aabb::from(character.mesh.bounds()));
        let groom_bounds = self.grooms.iter().map(|groom| Aabb::from(groom.tight_bounds()));
        let local_bounds = groom_bounds.chain(character_bounds).reduce(Aabb::union).unwrap_or(FALLBACK_BOUNDS);
        let transform_corners = |copy: CopySettings| {
            iter_box_corners([local_bounds.min.as_dvec3(), local_bounds.max.as_dvec3()])
                .map(move |corner| copy.to_transform().transform_point3(corner))
        };
        let include_point = |[min, max]: [DVec3; 2], point: DVec3| [min.min(point), max.max(point)];
        self.iter_copies().flat_map(transform_corners).fold([DVec3::MAX, DVec3::MIN], include_point)
    }

    pub(super) fn visible_character(&self) -> Option<&Arc<Character>> {
        self.character().filter(|_| self.file.character.as_ref().is_some_and(|settings| settings.visible))
    }

    /// The file's copies, or one at the origin if it has none.
    pub(super) fn iter_copies(&self) -> impl Iterator<Item = CopySettings> {
        self.file.copies.iter().cloned().chain(self.file.copies.is_empty().then(CopySettings::default))
    }
}

impl CopySettings {
    pub(super) fn to_transform(&self) -> DAffine3 {
        DAffine3::from_translation(self.position.into())
            * DAffine3::from_rotation_y(f64::from(self.turn_degrees).to_radians())
    }
}

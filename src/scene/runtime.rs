//! The mutable state of a loaded scene.

use std::path::Path;
use std::sync::Arc;

use glam::UVec2;

use super::character::Character;
use super::{Assets, CopySettings, SceneError, SceneFile};
use crate::gpu::Gpu;
use crate::{Instance, Lights, Part, View, World};

/// The per-frame inputs of [`Hair`](crate::Hair), built from a scene file.
pub struct Scene {
    /// One per copy. The host may change their transforms; [`Scene::pose`] sets their poses.
    pub instances: Vec<Instance>,
    /// The lights and the environment.
    pub lights: Lights,
    /// Gravity and wind.
    pub world: World,
    assets: Assets,
}

impl Scene {
    /// Loads a scene file, a groom file or a built-in scene.
    ///
    /// # Errors
    /// As [`SceneFile::open`] and [`Assets::load`].
    pub fn open(gpu: &Gpu, input: impl AsRef<Path>) -> Result<Scene, SceneError> {
        Ok(Scene::new(Assets::load(gpu, SceneFile::open(input)?, None)?))
    }

    /// The scene at rest, at time zero.
    pub fn new(assets: Assets) -> Scene {
        let build_instance = |(index, copy): (usize, CopySettings)| {
            let parts = assets.grooms.iter().zip(&assets.file.grooms).map(|(groom, settings)| {
                let material = copy.material.as_ref().map(|overrides| overrides.apply_to(&settings.material));
                Part::new(
                    groom.clone(),
                    settings.physics.clone(),
                    material.unwrap_or_else(|| settings.material.clone()),
                )
            });
            let mut instance = Instance::new(parts.collect());
            instance.transform = copy.to_transform();
            instance.seed = index as u32;
            instance.surface = assets.surface.clone();
            instance.colliders = assets.colliders.clone();
            instance
        };
        let instances = assets.iter_copies().enumerate().map(build_instance).collect();
        let mut scene = Scene { instances, lights: assets.lights.clone(), world: assets.file.world.clone(), assets };
        scene.pose(0.0);
        scene
    }

    /// Switches to reloaded `assets`. A part whose groom is unchanged keeps its simulation state, and an instance keeps
    /// its transform unless its copy was moved.
    pub fn replace_assets(&mut self, assets: Assets) {
        let previous = std::mem::replace(self, Scene::new(assets));
        let unmoved_flags = previous
            .assets
            .iter_copies()
            .zip(self.assets.iter_copies())
            .map(|(a, b)| a.to_transform() == b.to_transform());
        for ((new, mut old), is_unmoved) in self.instances.iter_mut().zip(previous.instances).zip(unmoved_flags) {
            if !is_unmoved {
                continue;
            }
            new.transform = old.transform;
            if new.surface.as_ref().map(Arc::as_ptr) != old.surface.as_ref().map(Arc::as_ptr) {
                continue;
            }
            std::mem::swap(&mut new.parts, &mut old.parts);
            for part in &mut old.parts {
                if let Some(index) = new.parts.iter().position(|existing| Arc::ptr_eq(&existing.groom, &part.groom)) {
                    let edited = std::mem::replace(part, new.parts.swap_remove(index));
                    part.physics = edited.physics;
                    part.material = edited.material;
                }
            }
            old.colliders = std::mem::take(&mut new.colliders);
            *new = old;
        }
    }

    /// Poses every copy of the character at the time `seconds`.
    pub fn pose(&mut self, seconds: f64) {
        let Assets { character: Some(character), active_animations, file, .. } = &self.assets else { return };
        let speed = file.character.as_ref().map_or(1.0, |settings| f64::from(settings.speed));
        for (index, instance) in self.instances.iter_mut().enumerate() {
            let phase = file.copies.get(index).map_or(0.0, |copy| f64::from(copy.phase));
            instance.pose = character.pose(active_animations, speed * seconds + phase);
        }
    }

    /// The view from the scene's camera, for a render target of `size` pixels.
    pub fn view(&self, size: UVec2) -> View {
        let camera = self.file().camera.to_camera(self.assets.bounds(), size.x as f32 / size.y as f32);
        View { opaque: self.file().picture.opaque, ..View::new(camera) }
    }

    /// The character for the host to draw at each instance, unless the scene hides it.
    pub fn visible_character(&self) -> Option<&Arc<Character>> {
        self.assets.visible_character()
    }

    /// The assets that the scene was built from.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// The settings.
    pub fn file(&self) -> &SceneFile {
        &self.assets.file
    }
}

//! Scene files and characters, so that an engine can load what an artist saved.
//!
//! A [`SceneFile`] holds the settings, [`Assets`] hold the resources loaded from them, and a [`Scene`] holds the
//! animated instances. [`Scene::open`] performs all three steps.

pub mod character;

mod assets;
mod cache;
mod camera;
mod collision;
mod error;
mod file;
mod file_version;
mod images;
mod light_settings;
mod lights;
mod loader;
mod material_overrides;
mod migration;
mod open;
mod origin;
mod runtime;
mod scale_warnings;
mod standalone_groom;
mod toml_io;

pub use assets::Assets;
pub use camera::CameraSettings;
pub use error::SceneError;
pub use file::{
    CharacterSettings, ColliderSettings, Collision, CopySettings, GroomSettings, PictureSettings, SceneFile, UpAxis,
};
pub use file_version::FileVersion;
pub use light_settings::{EnvironmentSettings, LightKind, LightSettings};
pub use material_overrides::MaterialOverrides;
pub use origin::SceneOrigin;
pub use runtime::Scene;
pub use standalone_groom::GroomImportOptions;

//! The source that a scene's settings were read from.

use std::path::Path;
use std::sync::Arc;

use super::toml_io::{SourceText, has_toml_extension};
use super::{FileVersion, SceneError};
use crate::formats::GroomFile;
use crate::settings::SettingError;

/// The source of a [`SceneFile`](super::SceneFile), so that later errors can give a line number. All values compare
/// equal.
#[derive(Clone, Debug, Default)]
pub struct SceneOrigin(pub(super) OriginKind);

#[derive(Clone, Debug, Default)]
pub(super) enum OriginKind {
    /// Constructed in code.
    #[default]
    Code,
    /// Parsed from TOML.
    Toml { source: Arc<SourceText>, migration_warnings: Vec<String> },
    /// A standalone groom file. It was read to detect its units, and is kept so that loading need not read it again.
    Groom { file: Arc<GroomFile>, versions: Vec<FileVersion>, diagnostics: Vec<String> },
}

impl PartialEq for SceneOrigin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl SceneOrigin {
    /// The path of the scene file, if the settings were read from one.
    pub fn path(&self) -> Option<&Path> {
        match &self.0 {
            OriginKind::Toml { source, .. } => Some(source.path.as_path()).filter(|path| has_toml_extension(path)),
            _ => None,
        }
    }

    /// Warnings about keys from an earlier release whose removal changes the result, each with its file and line.
    /// [`Assets::diagnostics`](super::Assets::diagnostics) includes them.
    pub fn migration_warnings(&self) -> &[String] {
        match &self.0 {
            OriginKind::Toml { migration_warnings, .. } => migration_warnings,
            _ => &[],
        }
    }

    /// Adds the file and line number to `error`, if the settings were parsed from TOML.
    pub(super) fn locate_error(&self, error: SettingError) -> SceneError {
        match &self.0 {
            OriginKind::Toml { source, .. } => source.locate_error(error),
            _ => error.into(),
        }
    }
}

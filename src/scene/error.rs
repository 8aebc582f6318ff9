//! Errors from opening, loading and saving scenes.

use std::path::PathBuf;

use crate::formats::FormatError;
use crate::settings::{Key, SettingError};

/// A scene cannot be opened, loaded or saved. The message gives the location and the valid values.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// A file cannot be read or written.
    #[error("{}: {message}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The cause.
        message: String,
    },
    /// A line of a scene file is invalid, or refers to an invalid file.
    #[error("{}:{line}: {error}", path.display())]
    Line {
        /// The scene file.
        path: PathBuf,
        /// The line number, from 1.
        line: usize,
        /// The key and the cause.
        error: SettingError,
    },
    /// A setting that was created in code is invalid.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// A standalone groom file cannot be read.
    #[error(transparent)]
    Groom(#[from] FormatError),
    /// A GPU operation failed.
    #[error(transparent)]
    Gpu(#[from] crate::Error),
}

/// Attributes an error to a setting.
pub(super) trait SettingContext<T> {
    /// Converts the error to a [`SettingError`] whose path is `key`.
    fn with_key(self, key: &str) -> Result<T, SceneError>;
}

impl<T, E: std::fmt::Display> SettingContext<T> for Result<T, E> {
    fn with_key(self, key: &str) -> Result<T, SceneError> {
        self.map_err(|error| SettingError::new(error).with_parent(key).into())
    }
}

impl SceneError {
    /// Prepends `key` to the key path of a [`SceneError::Setting`]. Other variants are unchanged.
    pub(super) fn with_parent(self, key: impl Into<Key>) -> SceneError {
        match self {
            SceneError::Setting(error) => error.with_parent(key).into(),
            other => other,
        }
    }
}

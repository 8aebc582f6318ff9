//! Errors from reading and querying characters.

use std::path::PathBuf;

/// A character cannot be read, or lacks a requested joint or animation.
#[derive(Debug, thiserror::Error)]
pub enum CharacterError {
    /// The file is missing, corrupt or in an unknown format.
    #[error("cannot read the character {}: {message}", path.display())]
    File {
        /// The character's file.
        path: PathBuf,
        /// The cause.
        message: String,
    },
    /// No joint or animation has the requested name.
    #[error("the character has no {kind} named {name:?}; it has {available:?}")]
    Name {
        /// "joint" or "animation".
        kind: &'static str,
        /// The requested name.
        name: String,
        /// The names that the character has.
        available: Vec<String>,
    },
}

/// A reader's error, before the file's path is added.
pub(super) type ReadError = Box<dyn std::error::Error + Send + Sync>;

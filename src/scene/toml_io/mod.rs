//! Reads and writes settings as TOML, driven by their [`ValueSchema`]. No code here depends on a particular key.
//!
//! [`ValueSchema`]: crate::settings::ValueSchema

mod read;
mod write;

pub(super) use read::{SourceText, canonicalize_parent, has_toml_extension};
pub(super) use write::to_toml;

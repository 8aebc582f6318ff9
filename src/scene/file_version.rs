//! Detects changes to files from their metadata.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A file's path, modification time and size at one instant. Two versions of a path differ if the file was modified,
/// created or deleted between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileVersion {
    path: PathBuf,
    /// The modification time and the size in bytes, or `None` if the metadata cannot be read.
    metadata: Option<(SystemTime, u64)>,
}

impl FileVersion {
    /// The current version of the file at `path`, following symbolic links. A missing file has a version too.
    pub fn from_path(path: &Path) -> FileVersion {
        let metadata = path.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok();
        FileVersion { path: path.into(), metadata }
    }

    /// The file's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file still has this version.
    pub fn is_current(&self) -> bool {
        *self == FileVersion::from_path(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn creation_modification_and_deletion_change_the_version() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("a.toml");
        let missing = FileVersion::from_path(&path);
        assert!(missing.is_current());

        fs::write(&path, "a").unwrap();
        let created = FileVersion::from_path(&path);
        assert!(created.is_current() && !missing.is_current());

        fs::File::options().write(true).open(&path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert!(!created.is_current());

        fs::remove_file(&path).unwrap();
        assert_eq!(FileVersion::from_path(&path), missing);
    }
}

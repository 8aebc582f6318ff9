//! Detects file changes by polling metadata, which works on network drives and across an editor's atomic rename.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use cowlick::scene::FileVersion;

const POLL_INTERVAL: Duration = Duration::from_millis(150);

struct WatchedFile {
    /// The version that was last reported or marked as unchanged.
    baseline: FileVersion,
    last_polled: FileVersion,
}

#[derive(Default)]
pub struct FileWatcher {
    files: BTreeMap<PathBuf, WatchedFile>,
    last_poll_time: Option<Instant>,
}

impl FileWatcher {
    /// Makes the current version of `path` its baseline.
    pub fn mark_unchanged(&mut self, path: &Path) {
        let version = FileVersion::from_path(path);
        self.files.insert(path.into(), WatchedFile { baseline: version.clone(), last_polled: version });
    }

    pub fn watch_file(&mut self, path: &Path) {
        if !self.files.contains_key(path) {
            self.mark_unchanged(path);
        }
    }

    /// Watches exactly the files from `list_paths`, and returns those that have changed. A change is debounced for
    /// one `POLL_INTERVAL`, so that a partly written file is not read.
    pub fn poll_changes(&mut self, list_paths: impl FnOnce() -> Vec<PathBuf>) -> Vec<PathBuf> {
        if self.last_poll_time.is_some_and(|time| time.elapsed() < POLL_INTERVAL) {
            return Vec::new();
        }
        self.last_poll_time = Some(Instant::now());
        let paths = list_paths();
        self.files.retain(|path, _| paths.contains(path));
        paths.iter().for_each(|path| self.watch_file(path));
        let mut changed_paths = Vec::new();
        for (path, file) in &mut self.files {
            let version = FileVersion::from_path(path);
            if version != file.last_polled {
                file.last_polled = version;
            } else if version != file.baseline {
                file.baseline = version;
                changed_paths.push(path.clone());
            }
        }
        changed_paths
    }
}

//! Memoises the steps of loading, so that a reload repeats only those whose inputs changed.

use std::any::Any;
use std::convert::Infallible;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;

use super::FileVersion;

#[derive(Clone)]
struct Entry {
    key: String,
    dependencies: Vec<FileVersion>,
    value: Arc<dyn Any + Send + Sync>,
}

/// The values that one load created or reused. Those that the next load does not request are dropped with this cache.
#[derive(Clone, Default)]
pub(super) struct Cache {
    entries: Vec<Entry>,
    previous_entries: Vec<Entry>,
}

impl Cache {
    /// An empty cache that can reuse the entries of `previous` until [`Cache::release_previous`].
    pub fn from_previous(previous: &Cache) -> Cache {
        Cache { entries: Vec::new(), previous_entries: previous.entries.clone() }
    }

    pub fn release_previous(&mut self) {
        self.previous_entries.clear();
    }

    /// Returns the cached `T` for `inputs` if its files are unchanged. Otherwise calls `create`, which lists the files
    /// that it reads in its argument.
    ///
    /// Identify an input that came from this cache by `Arc::as_ptr`. The cache keeps it alive, so the address is
    /// unique.
    pub fn get_or_try_insert_with<T: Any + Send + Sync, E>(
        &mut self,
        inputs: impl Debug,
        create: impl FnOnce(&mut Vec<PathBuf>) -> Result<Arc<T>, E>,
    ) -> Result<Arc<T>, E> {
        let key = format!("{inputs:?}");
        let mut candidates = self.entries.iter().chain(&self.previous_entries).filter(|entry| entry.key == key);
        let hit =
            candidates.find(|entry| entry.value.is::<T>() && entry.dependencies.iter().all(FileVersion::is_current));
        let cached = hit.map(|entry| (entry.value.clone().downcast::<T>(), entry.dependencies.clone()));
        let (value, dependencies) = match cached {
            Some((Ok(value), dependencies)) => (value, dependencies),
            _ => {
                let mut paths = Vec::new();
                (create(&mut paths)?, paths.iter().map(|path| FileVersion::from_path(path)).collect())
            }
        };
        self.entries.push(Entry { key, dependencies, value: value.clone() });
        Ok(value)
    }

    /// As [`Cache::get_or_try_insert_with`], for a `create` that reads no file and cannot fail.
    pub fn get_or_insert_with<T: Any + Send + Sync>(
        &mut self,
        inputs: impl Debug,
        create: impl FnOnce() -> T,
    ) -> Arc<T> {
        let Ok(value) = self.get_or_try_insert_with(inputs, |_| Ok::<_, Infallible>(Arc::new(create())));
        value
    }

    pub fn iter_dependencies(&self) -> impl Iterator<Item = &FileVersion> {
        self.entries.iter().flat_map(|entry| &entry.dependencies)
    }
}

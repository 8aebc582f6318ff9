//! Atomic file output: write to a temporary file, then rename it.

use std::fs;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};

use tempfile::TempPath;

/// A buffered temporary file that [`finish`](Self::finish) renames to its destination. Until then, and if it is
/// dropped, an existing file at that path is unchanged.
#[derive(Debug)]
pub struct OutputFile {
    writer: BufWriter<fs::File>,
    temporary_path: TempPath,
    path: PathBuf,
}

impl OutputFile {
    /// Creates the temporary file, and the parent directory of `path` if it is missing. Symbolic links are followed.
    ///
    /// # Errors
    /// If the directory is not writable, or `path` is a directory or a device.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = Self::resolve_path(path.as_ref())?;
        let existing = fs::metadata(&path).ok();
        let directory = path.parent().filter(|_| existing.as_ref().is_none_or(fs::Metadata::is_file));
        let directory = directory.ok_or_else(|| io::Error::other("is not a regular file"))?;
        if let Some(file) = directory.ancestors().find(|ancestor| ancestor.is_file()) {
            return Err(io::Error::other(format!("{} is not a directory", file.display())));
        }
        fs::create_dir_all(directory)?;
        // `File::create_new` gives the default permissions, whereas tempfile's own files are readable only by their
        // owner.
        let temporary =
            tempfile::Builder::new().prefix(".cowlick").make_in(directory, |name| fs::File::create_new(name))?;
        let (file, temporary_path) = temporary.into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self { writer: BufWriter::with_capacity(1 << 16, file), temporary_path, path })
    }

    /// Makes `path` absolute and resolves symbolic links and `..`, even through directories that do not exist yet.
    pub(crate) fn resolve_path(path: &Path) -> io::Result<PathBuf> {
        let mut resolved = PathBuf::new();
        for component in std::path::absolute(path)?.components() {
            match component {
                Component::ParentDir => _ = resolved.pop(),
                _ => resolved.push(component),
            }
            resolved = fs::canonicalize(&resolved).unwrap_or(resolved);
        }
        Ok(resolved)
    }

    /// Creates an unnamed temporary file on the destination's file system, for data too large to buffer in memory.
    pub(super) fn create_scratch_file(&self) -> io::Result<fs::File> {
        tempfile::tempfile_in(self.path.parent().unwrap_or(&self.path))
    }

    /// Flushes the file to disk and renames it to its destination.
    ///
    /// # Errors
    /// If the disk is full, or the rename fails.
    pub fn finish(self) -> io::Result<()> {
        self.writer.into_inner()?.sync_data()?;
        Ok(self.temporary_path.persist(&self.path)?)
    }

    /// Checks that writing `output` would overwrite none of `inputs`, after resolving paths and symbolic links.
    ///
    /// # Errors
    /// If it would. The message names the file.
    pub fn ensure_not_an_input(output: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> io::Result<()> {
        let target = Self::resolve_path(output)?;
        if inputs.into_iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == target)) {
            return Err(io::Error::other(format!("{} is an input: give the output another name", output.display())));
        }
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Seek for OutputFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.writer.seek(position)
    }
}

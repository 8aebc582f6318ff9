//! An asset resolver that validates each layer before `openusd` parses it, because `openusd` trusts its input.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use openusd::ar::{self, Asset, AssetBuffer, DefaultResolver, ResolvedPath, Resolver, SharedBuffer};
use openusd::sdf::{LayerData, LayerRegistry};
use openusd::{usda, usdc};

use super::{package, preprocess_usda, syntax_errors, validate_usdc};
use crate::formats::binary_reader::BinaryFile;
use crate::formats::error::{FormatErrorKind, Result, invalid};
use crate::formats::signature;

#[derive(Clone, Default)]
pub struct LayerResolver {
    opened: Rc<RefCell<Vec<ResolvedPath>>>,
    /// Layers that `load_structure` has loaded, cached until `openusd` opens them.
    cache: Rc<RefCell<HashMap<ResolvedPath, SharedBuffer>>>,
}

impl LayerResolver {
    /// The files that `openusd` has opened, sorted and deduplicated.
    pub fn list_opened_files(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> = self.opened.borrow().iter().map(|layer| split_package_path(layer).0).collect();
        files.sort();
        files.dedup();
        files
    }

    /// Resolves `asset` relative to the layer at `anchor`.
    pub fn resolve_asset(&self, asset: &str, anchor: Option<&ResolvedPath>) -> Option<ResolvedPath> {
        self.resolve(&self.create_identifier(asset, anchor))
    }

    /// Returns the path and specs of a layer, or of a package's root layer. Long numeric arrays may be emptied.
    pub fn load_structure(&self, path: &ResolvedPath) -> Option<(ResolvedPath, LayerData)> {
        let path = self.resolve_root_layer(path)?;
        let bytes = SharedBuffer::new(load_layer(&path).ok()?);
        let data: LayerData = match bytes.starts_with(usdc::MAGIC) {
            true => Box::new(usdc::CrateData::open(bytes.clone(), true).ok()?),
            false => Box::new(usda::parse(&preprocess_usda::strip_long_arrays(str::from_utf8(&bytes).ok()?)).ok()?),
        };
        self.cache.borrow_mut().insert(path.clone(), bytes);
        Some((path, data))
    }

    /// Finds the error in a layer that `openusd` could not read, or in a package's root layer.
    pub fn diagnose(&self, path: &ResolvedPath) -> Option<FormatErrorKind> {
        let layer = self.resolve_root_layer(path)?;
        if package::is_package(&layer) {
            return Some(
                open_package(&layer).err().unwrap_or_else(|| invalid!("is a package with no USD layer in it")),
            );
        }
        let error = match load_layer(&layer) {
            Err(error) => error,
            Ok(bytes) if bytes.starts_with(usdc::MAGIC) => {
                usdc::CrateData::open(bytes, true).err().map(|_| invalid!("is a corrupt binary USD file"))?
            }
            Ok(bytes) => syntax_errors::check_syntax(str::from_utf8(&bytes).ok()?).err()?,
        };
        Some(match split_package_path(&layer).1 {
            Some(entry) if layer != *path => invalid!("{entry}: {error}"),
            _ => error,
        })
    }

    fn resolve_root_layer(&self, path: &ResolvedPath) -> Option<ResolvedPath> {
        let format = path.extension().and_then(|extension| LayerRegistry::find_by_extension(extension.to_str()?));
        format.map_or(Some(path.clone()), |format| format.resolve_layer(self, path))
    }
}

impl Resolver for LayerResolver {
    fn create_identifier(&self, asset: &str, anchor: Option<&ResolvedPath>) -> String {
        // Exporters on Windows write relative paths with backslashes.
        let asset = if anchor.is_some() { &asset.replace('\\', "/") } else { asset };
        DefaultResolver::new().create_identifier(asset, anchor)
    }

    fn resolve(&self, asset: &str) -> Option<ResolvedPath> {
        // Only regular files: opening a FIFO would block indefinitely.
        split_package_path(Path::new(asset)).0.is_file().then(|| DefaultResolver::new().resolve(asset))?
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        self.opened.borrow_mut().push(path.clone());
        let asset = match self.cache.borrow_mut().remove(path) {
            Some(bytes) => Ok(create_memory_asset(bytes)),
            // `openusd` reads only a package's directory, and then requests its layers by name.
            None if package::is_package(path) => open_package(path),
            None => load_layer(path).map(create_memory_asset),
        };
        asset.map_err(io::Error::other)
    }
}

fn create_memory_asset(bytes: impl Into<AssetBuffer>) -> Box<dyn Asset> {
    Box::new(io::Cursor::new(bytes.into()))
}

/// Splits `package.usdz[entry]`.
fn split_package_path(path: &Path) -> (PathBuf, Option<String>) {
    match path.to_str().and_then(ar::split_package_relative_path_outer) {
        Some((package, entry)) => (package.into(), Some(entry)),
        None => (path.to_owned(), None),
    }
}

fn open_package(path: &Path) -> Result<Box<dyn Asset>> {
    Ok(Box::new(package::open_archive(path)?.into_inner()))
}

/// Reads a layer, validates it and preprocesses it for `openusd`.
fn load_layer(path: &Path) -> Result<Vec<u8>> {
    let (name, mut bytes) = match split_package_path(path) {
        (file, None) => (file, BinaryFile::open(path)?.read_to_end()?),
        (file, Some(entry)) => (PathBuf::from(&entry), package::read_entry(&file, &entry)?),
    };
    signature::check_extension(&name, &bytes)?;
    if !bytes.starts_with(usdc::MAGIC) {
        return preprocess_usda::preprocess(&bytes);
    }
    validate_usdc::validate_and_trim(&mut bytes)?;
    Ok(bytes)
}

//! Opens a scene file, a groom file or a built-in scene, and saves scene files.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::origin::OriginKind;
use super::toml_io::{SourceText, has_toml_extension, to_toml};
use super::{GroomImportOptions, SceneError, SceneFile, SceneOrigin, migration};
use crate::formats::{self, OutputFile};
use crate::settings::SettingError;

macro_rules! include_scenes {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../assets/", $name, ".toml")))),*]
    };
}

/// The name and TOML text of each built-in scene.
const BUILT_IN_SCENES: &[(&str, &str)] =
    &include_scenes!("default", "study", "straight", "wavy", "bob", "ringlets", "coils", "beard", "fur");

impl SceneFile {
    /// The names of the built-in scenes, the default first.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN_SCENES.iter().map(|(name, _)| *name)
    }

    /// Opens a scene file, a groom file or a built-in scene. A built-in name takes precedence over a file of that
    /// name: write `./bob` for the file.
    ///
    /// A groom file becomes a scene with only that groom. If its format has no units, its scale and up axis are
    /// estimated, and [`Assets::diagnostics`](super::Assets::diagnostics) reports the assumptions.
    ///
    /// # Errors
    /// If the file cannot be read, or has a key that is unknown, out of range or without effect.
    pub fn open(input: impl AsRef<Path>) -> Result<SceneFile, SceneError> {
        let input = input.as_ref();
        let reject = |message: String| Err(SceneError::File { path: input.into(), message });
        if let Some((_, text)) = BUILT_IN_SCENES.iter().find(|(name, _)| input.as_os_str() == *name) {
            SceneFile::parse(text, input)
        } else if formats::is_groom_file(input) {
            SceneFile::from_groom_file(input, GroomImportOptions::default())
        } else if has_toml_extension(input) {
            SceneFile::from_source(SourceText::read(input)?)
        } else if input.is_file() {
            reject("not a scene file (.toml) or a groom file; refer to a character or a map from a scene file".into())
        } else {
            let names: Vec<&str> = SceneFile::built_in_names().collect();
            reject(format!("no such scene file or groom; the built-in scenes are {}", names.join(", ")))
        }
    }

    /// Parses `text` as the contents of a scene file at `path`. Paths in `text` are relative to that file.
    ///
    /// # Errors
    /// As [`SceneFile::open`].
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<SceneFile, SceneError> {
        SceneFile::from_source(SourceText { path: path.as_ref().into(), text: text.into() })
    }

    /// Atomically writes a scene file that opens as these settings. It contains the keys that have an effect and differ
    /// from their default or preset, and paths relative to `path`.
    ///
    /// # Errors
    /// If a setting is out of range, `path` does not end in `.toml`, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let path = path.as_ref();
        let to_error = |cause: &dyn ToString| SceneError::File { path: path.into(), message: cause.to_string() };
        if !has_toml_extension(path) {
            return Err(to_error(&"a scene file's name must end in .toml"));
        }
        crate::settings::check(self)?;
        let mut file = OutputFile::create(path).map_err(|error| to_error(&error))?;
        let directory = OutputFile::resolve_path(&path.with_file_name(".")).map_err(|error| to_error(&error))?;
        let text = to_toml(&self.clone().without_inapplicable_overrides(), &directory)?;
        file.write_all(text.as_bytes()).and_then(|()| file.finish()).map_err(|error| to_error(&error))
    }

    fn from_source(source: SourceText) -> Result<SceneFile, SceneError> {
        let mut document = source.parse_toml()?;
        let migration_result = migration::remove_lobe_axis(&mut document);
        let locate = |error: SettingError| source.locate_error(error.with_table_name(&document));
        let warning = migration_result.map_err(locate)?;
        let migration_warnings = Vec::from_iter(warning.map(|warning| locate(warning).to_string()));

        let file: SceneFile = source.resolve_settings(&document).map_err(locate)?;
        file.check_material_overrides().map_err(|error| source.locate_error(error))?;
        let origin = SceneOrigin(OriginKind::Toml { source: Arc::new(source), migration_warnings });
        Ok(SceneFile { origin, ..file })
    }

    /// Rejects a key of a copy's material that is applicable to no groom.
    fn check_material_overrides(&self) -> Result<(), SettingError> {
        let materials: Vec<_> = self.grooms.iter().map(|groom| &groom.material).collect();
        for (index, copy) in self.copies.iter().enumerate() {
            let mut inapplicable = copy.material.iter().flat_map(|overrides| overrides.find_inapplicable(&materials));
            if let Some(setting) = inapplicable.next() {
                let error = setting.to_inapplicable_error().with_parent(&*setting.key);
                return Err(error.with_parent("material").with_parent(index).with_parent("copy"));
            }
        }
        Ok(())
    }

    /// Removes the keys that [`Self::check_material_overrides`] would reject.
    fn without_inapplicable_overrides(mut self) -> SceneFile {
        let materials: Vec<_> = self.grooms.iter().map(|groom| &groom.material).collect();
        for overrides in self.copies.iter_mut().filter_map(|copy| copy.material.as_mut()) {
            overrides.remove_inapplicable(&materials);
        }
        self
    }
}

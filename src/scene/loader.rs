//! Loads the [`Assets`] of a scene file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Affine3A;

use super::cache::Cache;
use super::character::Character;
use super::error::SettingContext;
use super::origin::OriginKind;
use super::scale_warnings::collect_scale_warnings;
use super::{
    Assets, CharacterSettings, Collision, FileVersion, GroomSettings, SceneError, SceneFile, collision, images, lights,
};
use crate::formats::{self, GroomFile};
use crate::geometry::Aabb;
use crate::gpu::Gpu;
use crate::groom::{self, Growth, Layout, LayoutError, Maps, Textures};
use crate::settings::{self, SettingError};
use crate::{Groom, Surface};

/// Above this strand count growth is slow, so a trial groom first checks that the style's point count is within limits.
const MAX_STRANDS_WITHOUT_TRIAL: u32 = 1_000_000;
const TRIAL_STRAND_COUNT: u32 = 2048;
/// The limit on grown and interpolated strands, summed over a scene's grooms.
const MAX_GENERATED_STRANDS: u64 = 32_000_000;

impl Assets {
    /// Reads, grows and binds what `file` specifies. Resources that `previous` built from the same settings and
    /// unchanged files are shared, so reloading after an edit of a material, a light or the camera is fast.
    ///
    /// # Errors
    /// If a setting is out of range, a file is invalid, or the GPU is out of memory.
    pub fn load(gpu: &Gpu, file: SceneFile, previous: Option<&Assets>) -> Result<Assets, SceneError> {
        let cache = previous.map(|previous| Cache::from_previous(&previous.cache)).unwrap_or_default();
        let diagnostics = file.origin.migration_warnings().to_vec();
        Loader { gpu, file: &file, cache, diagnostics }.load_assets().map_err(|error| match error {
            SceneError::Setting(error) => {
                file.origin.locate_error(error.with_table_name(&serde_json::to_value(&file).unwrap_or_default()))
            }
            other => other,
        })
    }
}

struct Loader<'a> {
    gpu: &'a Gpu,
    file: &'a SceneFile,
    cache: Cache,
    diagnostics: Vec<String>,
}

impl Loader<'_> {
    fn load_assets(mut self) -> Result<Assets, SceneError> {
        let Loader { gpu, file, .. } = self;
        validate_scene(file)?;
        let lights = lights::load_lights(gpu, file, &mut self.cache)?;
        let loaded = file.character.as_ref().map(|settings| self.load_character(settings));
        let (character, active_animations) =
            loaded.transpose().map_err(|error| error.with_parent("character"))?.unzip();
        let colliders = collision::build_colliders(file, character.as_ref(), &mut self.cache)?;

        let with_groom_path = |error: SceneError, index: usize| error.with_parent(index).with_parent("groom");
        let build_layout = |(index, settings)| {
            self.build_layout(settings, character.as_ref()).map_err(|error| with_groom_path(error, index))
        };
        let layouts: Vec<_> = file.grooms.iter().enumerate().map(build_layout).collect::<Result<_, _>>()?;
        let iter_styled_layouts = || layouts.iter().zip(file.grooms.iter().map(|settings| &settings.style));
        let hair_bounds =
            iter_styled_layouts().map(|(layout, style)| Aabb::from(layout.reach_bounds(style))).reduce(Aabb::union);
        let field = character
            .as_ref()
            .zip(hair_bounds)
            .map(|(character, bounds)| collision::build_distance_field(character, bounds, &mut self.cache));

        let build_groom = |(index, (layout, style))| {
            let inputs = (Arc::as_ptr(layout), style, field.as_ref().map(Arc::as_ptr));
            let create = |_: &mut _| Groom::new(gpu, Arc::clone(layout), style, field.as_deref()).map(Arc::new);
            let result = self.cache.get_or_try_insert_with(inputs, create);
            result.map_err(|error| with_groom_path(convert_style_error(error), index))
        };
        let grooms: Vec<_> = iter_styled_layouts().enumerate().map(build_groom).collect::<Result<_, _>>()?;
        self.diagnostics.extend(collect_scale_warnings(file, character.as_deref(), &grooms));

        let has_mesh_collision = file.character.as_ref().is_some_and(|settings| settings.collision == Collision::Mesh);
        let field = field.filter(|_| has_mesh_collision);
        let surface = character.as_ref().map(|character| {
            let create = |_: &mut _| Surface::new(gpu, character.mesh.clone(), field.as_deref()).map(Arc::new);
            self.cache.get_or_try_insert_with((Arc::as_ptr(character), field.as_ref().map(Arc::as_ptr)), create)
        });

        self.cache.release_previous();
        Ok(Assets {
            file: file.clone(),
            character,
            active_animations: active_animations.unwrap_or_default(),
            surface: surface.transpose()?,
            colliders,
            grooms,
            lights,
            diagnostics: self.diagnostics,
            cache: self.cache,
        })
    }

    /// Returns the character in metres, Y up, and the indices of its active animations.
    fn load_character(&mut self, settings: &CharacterSettings) -> Result<(Arc<Character>, Vec<usize>), SceneError> {
        let original = self.cache.get_or_try_insert_with((&settings.file, settings.built_in), |dependencies| {
            dependencies.extend(settings.file.clone());
            let character = match &settings.file {
                Some(path) => Character::load(path).with_key("file"),
                None => Ok(Character::built_in(settings.built_in)),
            };
            character.inspect(|character| dependencies.extend_from_slice(&character.sources)).map(Arc::new)
        })?;
        let transform = settings.up.to_transform(settings.scale);
        let create = || Character::clone(&original).transformed(transform);
        let character = self.cache.get_or_insert_with((Arc::as_ptr(&original), transform), create);
        let animations =
            settings.animations.iter().map(|name| character.find_animation(name)).collect::<Result<_, _>>();
        Ok((character, animations.with_key("animations")?))
    }

    fn build_layout(
        &mut self,
        settings: &GroomSettings,
        character: Option<&Arc<Character>>,
    ) -> Result<Arc<Layout>, SceneError> {
        let mesh = character.map(|character| &*character.mesh);
        let guides = settings.physics.guides();
        let shared_inputs = (character.map(Arc::as_ptr), &guides);
        let Some(path) = &settings.file else {
            let mesh = mesh.ok_or_else(|| SettingError::new("needs a `file`, or a [character] to grow on"))?;
            return self.cache.get_or_try_insert_with((shared_inputs, &settings.growth), |dependencies| {
                dependencies.extend(settings.growth.maps.files().map(PathBuf::from));
                let textures = read_textures(&settings.growth.maps).map_err(|error| error.with_parent("growth"))?;
                let grow_layout = |growth: &Growth| {
                    let result = Layout::grow(mesh, growth, &textures, &guides).map(Arc::new);
                    result.map_err(|error| SceneError::from(convert_growth_error(error, growth).with_parent("growth")))
                };
                let strand_count = settings.growth.strands;
                if strand_count > MAX_STRANDS_WITHOUT_TRIAL {
                    let trial = grow_layout(&Growth { strands: TRIAL_STRAND_COUNT, ..settings.growth.clone() })?;
                    let point_count = Groom::new(self.gpu, trial, &settings.style, None)?.point_count();
                    groom::validate_size(strand_count as usize, point_count as usize).with_key("style")?;
                }
                grow_layout(&settings.growth)
            });
        };
        if settings.style.shape != Default::default() {
            let error = SettingError::new("has no effect here; strands from a file keep their own shape");
            return Err(error.with_parent("shape").with_parent("style").into());
        }
        let groom_file = self.read_groom_file(path)?;
        let transform = Affine3A::from_translation(settings.offset.into())
            * settings.up.to_groom_transform(&groom_file, settings.scale);
        self.cache.get_or_try_insert_with((shared_inputs, Arc::as_ptr(&groom_file), transform, settings.fill), |_| {
            let mut strands = groom_file.strands.clone();
            strands.transform(transform);
            if let Some(strand_count) = settings.fill {
                strands = groom::fill_out(&strands, strand_count, mesh).with_key("fill")?;
            }
            Layout::from_strands(strands, mesh, &guides).map(Arc::new).with_key("file")
        })
    }

    fn read_groom_file(&mut self, path: &Path) -> Result<Arc<GroomFile>, SceneError> {
        let preloaded = match &self.file.origin.0 {
            OriginKind::Groom { file, versions, diagnostics } if file.sources[0] == path => {
                self.diagnostics.extend_from_slice(diagnostics);
                versions.iter().all(FileVersion::is_current).then(|| file.clone())
            }
            _ => None,
        };
        let groom_file = self.cache.get_or_try_insert_with(path, |dependencies| {
            let groom_file = preloaded.map_or_else(|| formats::read(path).map(Arc::new), Ok).with_key("file")?;
            dependencies.clone_from(&groom_file.sources);
            Ok::<_, SceneError>(groom_file)
        })?;
        self.diagnostics.extend(groom_file.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        Ok(groom_file)
    }
}

/// Checks the schema's ranges, and the constraints between keys that the schema cannot express.
fn validate_scene(file: &SceneFile) -> Result<(), SettingError> {
    settings::check(file)?;
    if let Some(eye) = file.camera.eye.filter(|&eye| Some(eye) == file.camera.target) {
        let error = SettingError::new(format!("must differ from `target`, but both are {eye:?}"));
        return Err(error.with_parent("eye").with_parent("camera"));
    }
    let count_generated =
        |groom: &GroomSettings| if groom.file.is_some() { groom.fill } else { Some(groom.growth.strands) };
    let strand_count: u64 = file.grooms.iter().filter_map(count_generated).map(u64::from).sum();
    if strand_count > MAX_GENERATED_STRANDS {
        let message =
            format!("`growth.strands` and `fill` total {strand_count} strands; the limit is {MAX_GENERATED_STRANDS}");
        return Err(SettingError::new(message).with_parent("groom"));
    }
    Ok(())
}

fn read_textures(maps: &Maps) -> Result<Textures, SceneError> {
    let read_entry = |(key, path): (&str, &PathBuf)| {
        let result = images::read_texture(path).with_key("file");
        Ok((path.clone(), result.map_err(|error| error.with_parent(key).with_parent("maps"))?))
    };
    maps.iter_present().filter_map(|(key, map)| Some((key, map.file.as_ref()?))).map(read_entry).collect()
}

/// Attributes `error` to the responsible key of `growth`, where there is one.
fn convert_growth_error(error: LayoutError, growth: &Growth) -> SettingError {
    match error {
        LayoutError::Setting(error) => error,
        LayoutError::NoGrowthArea if growth.maps.density.is_some() => {
            SettingError::new(error).with_parent("density").with_parent("maps")
        }
        _ => SettingError::new(error),
    }
}

/// Attributes a validation error from [`Groom::new`] to the key `style`.
fn convert_style_error(error: crate::Error) -> SceneError {
    match error {
        crate::Error::Invalid(message) => SettingError::new(message).with_parent("style").into(),
        other => other.into(),
    }
}

//! A command's `INPUT`, and the options for a groom file's scale and up axis.

use std::path::Path;

use cowlick::gpu::Gpu;
use cowlick::groom::{self, GroomFile};
use cowlick::offline;
use cowlick::scene::{GroomImportOptions, Scene, SceneFile, UpAxis};

#[derive(clap::Args)]
pub struct UnitArgs {
    /// Metres per unit of a groom file: 0.01 for centimetres. It also scales widths
    #[arg(long, value_name = "FACTOR", value_parser = parse_scale)]
    pub scale: Option<f32>,
    /// The up axis of a groom file
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    pub up: Option<UpAxis>,
}

impl UnitArgs {
    /// Opens a scene file, groom file or built-in scene. `is_for_export` is as in [`GroomImportOptions`].
    pub fn open_scene_file(&self, input: &Path, is_for_export: bool) -> anyhow::Result<SceneFile> {
        let UnitArgs { scale, up } = *self;
        if groom::is_groom_file(input) {
            return Ok(SceneFile::from_groom_file(input, GroomImportOptions { scale, up, is_for_export })?);
        }
        anyhow::ensure!(
            scale.is_none() && up.is_none(),
            "--scale and --up are for a groom file, but {} is a scene, which has the keys `scale` and `up` for each \
             of its files",
            input.display()
        );
        Ok(SceneFile::open(input)?)
    }
}

fn parse_scale(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|scale| (1e-6..=1e3).contains(scale)).ok_or("must be a number from 0.000001 to 1000")
}

/// The help text of every command's `INPUT`.
pub fn format_input_help() -> String {
    let names: Vec<&str> = SceneFile::built_in_names().collect();
    format!("A scene file, a groom file, or a built-in scene: {}", names.join(", "))
}

/// Loads a scene, and prints its diagnostics to standard error.
pub fn load_scene(gpu: &Gpu, file: SceneFile) -> anyhow::Result<Scene> {
    let scene = offline::load_scene(gpu, file)?;
    scene.assets().diagnostics().iter().for_each(|diagnostic| eprintln!("note: {diagnostic}"));
    Ok(scene)
}

/// Reads a groom file, and prints its warnings to standard error.
pub fn read_groom(path: &Path) -> Result<GroomFile, groom::FormatError> {
    let file = groom::read(path)?;
    for warning in &file.warnings {
        eprintln!("warning: {}: {warning}", path.display());
    }
    Ok(file)
}

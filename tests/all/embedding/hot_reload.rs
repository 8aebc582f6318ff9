//! Shader hot reload, from a temporary copy of the shader directory.

use std::fs;
use std::path::Path;

use cowlick::glam::Vec4;
use cowlick::gpu::{Gpu, ShaderReloadError, ShaderReloader};
use cowlick::{Raster, Result};
use tempfile::TempDir;

use super::driver::fail_after;
use super::fixture::{HairFixture, sum_coverage};
use super::host::{DEFAULT_CONFIG, Host, HostConfig};
use crate::drawing::fixture::make_view;

const RESOLVE_SHADER: &str = "render/resolve.comp";

struct ReloadFixture {
    reloader: ShaderReloader,
    directory: TempDir,
    gpu: Gpu,
    /// Declared last, so that it checks for leaks after `gpu` drops.
    host: Host,
}

impl ReloadFixture {
    fn new(config: HostConfig) -> Self {
        let directory = tempfile::tempdir().unwrap();
        copy_directory(Path::new(ShaderReloader::SOURCE_DIRECTORY), directory.path());
        // SAFETY: no edit in this file adds a memory access to a shader.
        let reloader = unsafe { ShaderReloader::new(directory.path()) };
        let host = Host::new(config);
        Self { reloader, directory, gpu: host.create_gpu(), host }
    }

    /// Replaces the copy of the file `name` with `edit` applied to its original text.
    fn edit_source(&self, name: &str, edit: impl FnOnce(String) -> String) {
        let original = fs::read_to_string(Path::new(ShaderReloader::SOURCE_DIRECTORY).join(name)).unwrap();
        fs::write(self.directory.path().join(name), edit(original)).unwrap();
    }

    /// Empties the entry point of the resolve shader, so that no hair reaches the image.
    fn disable_resolve(&self) {
        self.edit_source(RESOLVE_SHADER, |text| text.replace("void main()", "void unused()") + "void main() {}\n");
    }

    fn reload(&mut self) -> Result<usize, ShaderReloadError> {
        self.reloader.reload(&self.gpu)
    }

    /// The first frame of new hair, which depends only on the shaders.
    fn render_image(&mut self) -> Vec<Vec4> {
        HairFixture::new(&self.gpu)
            .unwrap()
            .render_images(&mut self.host, &[make_view(Raster::Compute)])
            .unwrap()
            .remove(0)
    }
}

pub fn copy_directory(source: &Path, destination: &Path) {
    fs::create_dir_all(destination).unwrap();
    for entry in fs::read_dir(source).unwrap() {
        let path = entry.unwrap().path();
        let copy = destination.join(path.file_name().unwrap());
        if path.is_dir() {
            copy_directory(&path, &copy);
        } else {
            fs::copy(&path, copy).unwrap();
        }
    }
}

#[test]
fn an_edited_shader_changes_the_image_until_it_is_restored() {
    let mut fixture = ReloadFixture::new(DEFAULT_CONFIG);
    let original_image = fixture.render_image();
    assert!(sum_coverage(&original_image) > 500.0);
    assert_eq!(fixture.reload().unwrap(), 0);

    fixture.disable_resolve();
    assert_eq!(fixture.reload().unwrap(), 1);
    assert_eq!(fixture.reload().unwrap(), 0);
    assert_eq!(sum_coverage(&fixture.render_image()), 0.0);

    fixture.edit_source(RESOLVE_SHADER, |text| text);
    assert_eq!(fixture.reload().unwrap(), 1);
    assert!(fixture.render_image() == original_image);
}

#[test]
fn the_first_reload_applies_edits_made_since_the_build() {
    let mut fixture = ReloadFixture::new(DEFAULT_CONFIG);
    fixture.disable_resolve();
    assert_eq!(fixture.reload().unwrap(), 1);
    assert_eq!(sum_coverage(&fixture.render_image()), 0.0);
}

#[test]
fn a_replaced_pipeline_outlives_the_frames_in_flight() {
    let mut fixture = ReloadFixture::new(HostConfig { frames_in_flight: 2, ..DEFAULT_CONFIG });
    let mut hair = HairFixture::new(&fixture.gpu).unwrap();
    let in_flight = hair.submit_frame(&mut fixture.host, &[make_view(Raster::Compute)]).unwrap();
    fixture.disable_resolve();
    assert_eq!(fixture.reload().unwrap(), 1);
    // This begins the next frame before the host releases the first to the GPU.
    assert_eq!(sum_coverage(&fixture.render_image()), 0.0);
    assert!(sum_coverage(&in_flight[0].read()) > 500.0);
}

#[test]
fn a_compile_error_is_reported_and_keeps_the_last_pipeline() {
    let mut fixture = ReloadFixture::new(DEFAULT_CONFIG);
    let original_image = fixture.render_image();
    fixture.edit_source(RESOLVE_SHADER, |text| text + "void broken() { undeclared_variable = 1; }\n");
    for _ in 0..2 {
        let message = fixture.reload().unwrap_err().to_string();
        assert!(message.contains(RESOLVE_SHADER) && message.contains("undeclared_variable"), "{message}");
    }
    assert!(fixture.render_image() == original_image);

    fixture.edit_source(RESOLVE_SHADER, |text| text);
    assert_eq!(fixture.reload().unwrap(), 0);
}

#[test]
fn a_pipeline_creation_error_keeps_the_last_pipeline() {
    let mut fixture = ReloadFixture::new(DEFAULT_CONFIG);
    let original_image = fixture.render_image();
    fixture.disable_resolve();
    fail_after(Some(0));
    let result = fixture.reload();
    assert!(matches!(result, Err(ShaderReloadError::Pipeline(_))), "{result:?}");
    assert!(fixture.render_image() == original_image);
}

#[test]
fn a_header_edit_is_rejected_if_it_changes_the_generated_rust() {
    const HEADER: &str = "lib/jobs.h";
    let mut fixture = ReloadFixture::new(DEFAULT_CONFIG);
    fixture.edit_source(HEADER, |text| text + "// A comment changes neither the Rust nor the SPIR-V.\n");
    assert_eq!(fixture.reload().unwrap(), 0);

    fixture.disable_resolve();
    fixture.edit_source(HEADER, |text| text.replacen("};", "    uint added_field;\n};", 1));
    let message = fixture.reload().unwrap_err().to_string();
    assert!(message.contains(HEADER) && message.contains("rebuild"), "{message}");
    assert!(sum_coverage(&fixture.render_image()) > 500.0);
}

#[test]
fn a_missing_directory_is_an_error_that_names_it() {
    let mut fixture = ReloadFixture::new(DEFAULT_CONFIG);
    fs::remove_dir_all(fixture.directory.path()).unwrap();
    let message = fixture.reload().unwrap_err().to_string();
    assert!(message.contains(fixture.directory.path().to_str().unwrap()), "{message}");
}

//! `view --shaders`.

use std::fs;
use std::path::Path;

use cowlick::gpu::ShaderReloader;

use super::fixture::{GREEN, count_differing_pixels, create_scene_directory, find_pixels_by_channel};
use super::x11_harness::ViewerHarness;
use crate::embedding::hot_reload::copy_directory;

#[test]
fn a_saved_shader_takes_effect_and_a_broken_one_is_reported() {
    let directory = create_scene_directory();
    copy_directory(Path::new(ShaderReloader::SOURCE_DIRECTORY), &directory.get_path("glsl"));
    let path = directory.get_path("glsl/render/resolve.comp");
    let source = fs::read_to_string(&path).unwrap();
    // By renaming, so that the viewer never reads a partly written file.
    let save = |text: String| {
        fs::write(directory.get_path("draft"), text).unwrap();
        fs::rename(directory.get_path("draft"), &path).unwrap();
    };
    let viewer = ViewerHarness::with_arguments(&directory, 1, &["--shaders", "glsl"]);
    let original = viewer.take_screenshot();
    assert!(find_pixels_by_channel(&original, GREEN).len() > 100);

    save(source.replace("void main()", "void main() { undeclared = 1; }\nvoid unused()"));
    viewer.wait_for_log_line("error");
    assert!(viewer.wait_for_log_line("render/resolve.comp").contains("undeclared"));

    save(source.replace("void main()", "void main() {}\nvoid unused()"));
    viewer.wait_for_log_line("reloaded glsl");
    let edited = viewer.take_screenshot();
    assert!(find_pixels_by_channel(&edited, GREEN).is_empty() && count_differing_pixels(&original, &edited) > 100);
}

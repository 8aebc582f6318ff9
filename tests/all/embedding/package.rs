//! The dependencies that cowlick adds to an engine.

use std::process::Command;

fn list_dependencies(features: &str) -> String {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--offline", "--prefix=none", "--no-default-features", "--features", features])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn has_crate(tree: &str, name: &str) -> bool {
    tree.lines().any(|line| line.starts_with(name))
}

#[test]
fn groom_file_crates_are_built_only_with_the_formats_feature() {
    let [without, with] = ["tracy", "formats"].map(list_dependencies);
    for name in ["openusd", "zip"] {
        assert!(!has_crate(&without, name) && has_crate(&with, name), "{name}");
    }
}

#[test]
fn the_library_depends_on_no_windowing_ui_command_line_or_wgpu_crate() {
    let library = list_dependencies("scene,tracy");
    let program = list_dependencies("cli");
    for name in ["winit", "egui", "clap"] {
        assert!(!has_crate(&library, name) && has_crate(&program, name), "{name}");
    }
    assert!(!has_crate(&program, "wgpu"));
}

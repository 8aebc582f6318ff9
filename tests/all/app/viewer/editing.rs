//! The inspector, saving, reloading and dropped files.

use std::fs;

use image::Rgba;

use super::fixture::{
    BLUE, GREEN, HEAD_POSITION, SCENE, assert_matches_render, compute_hair_centroid, count_differing_pixels,
    create_scene_directory, find_pixels_by_channel, read_scene,
};
use super::x11_harness::{ViewerHarness, wait_until};

const ERROR_CARD_COLOUR: Rgba<u8> = Rgba([140, 30, 36, 255]);

impl ViewerHarness<'_> {
    /// Searches the inspector for `key`, and types `value` into its field.
    fn enter_setting(&self, key: &str, value: &str) {
        self.run_xdotool("key ctrl+f");
        self.run_xdotool(&format!("type {key}"));
        self.run_xdotool("key Tab");
        self.run_xdotool(&format!("type {value}"));
        self.run_xdotool("key Return");
    }

    fn save_as(&self, name: &str) {
        self.run_xdotool("key ctrl+shift+s");
        self.wait_for_dialog();
        self.run_xdotool(&format!("type {name}"));
        self.run_xdotool("key Return");
        self.wait_for_log_line("saved /");
    }

    /// A modal dialog dims the rest of the window.
    fn wait_for_dialog(&self) {
        wait_until("a modal dialog", || self.capture_window().get_pixel(1, 1)[0] < 24);
    }

    fn is_error_visible(&self) -> bool {
        self.capture_window().pixels().filter(|pixel| **pixel == ERROR_CARD_COLOUR).count() > 1000
    }
}

#[test]
fn inspector_edits_apply_immediately_and_render_matches_the_saved_scene() {
    let directory = create_scene_directory();
    let viewer = ViewerHarness::new(&directory, 1);
    let original = viewer.take_screenshot();
    viewer.enter_setting("strands", "40");
    let edited = viewer.take_screenshot();
    assert!(find_pixels_by_channel(&edited, GREEN).len() < find_pixels_by_channel(&original, GREEN).len() * 3 / 4);
    wait_until("the modified marker in the title", || viewer.get_title() == "scene.toml* - cowlick");
    viewer.run_xdotool("key ctrl+z");
    assert_eq!(count_differing_pixels(&viewer.take_screenshot(), &original), 0);
    viewer.run_xdotool("key ctrl+shift+z");
    assert_eq!(count_differing_pixels(&viewer.take_screenshot(), &edited), 0);

    // The search leaves one heading and one row, whose slider is dragged.
    viewer.run_xdotool("key ctrl+f");
    viewer.run_xdotool("type exposure");
    viewer.run_xdotool("key Escape");
    viewer.drag(1, [600, 122], [610, 122]);
    let screenshot = viewer.take_screenshot();
    viewer.save_as("styled");
    let saved = read_scene(&directory, "styled.toml");
    assert!(saved.grooms[0].growth.strands == 40 && (1.0..4.0).contains(&saved.picture.exposure), "{saved:?}");
    assert_matches_render(&directory, &screenshot, "styled.toml");
    assert_eq!(directory.read("scene.toml"), SCENE.as_bytes());

    // Closing with an unsaved edit opens a dialog, in which Enter saves.
    viewer.enter_setting("droop", "55");
    viewer.take_screenshot();
    viewer.send_close_request();
    viewer.wait_for_dialog();
    viewer.run_xdotool("key Return");
    viewer.assert_clean_exit();
    assert_eq!(read_scene(&directory, "styled.toml").grooms[0].style.shape.droop, 55.0);
}

#[test]
fn a_changed_file_reloads_and_an_invalid_edit_keeps_the_last_valid_scene() {
    let directory = create_scene_directory();
    let viewer = ViewerHarness::new(&directory, 1);
    let blue_scene = SCENE.replace("[0.02, 0.8, 0.02]", "[0.02, 0.02, 0.8]");
    directory.write("scene.toml", &blue_scene);
    viewer.wait_for_log_line("reloaded scene.toml");
    let last_valid = viewer.take_screenshot();
    assert!(
        find_pixels_by_channel(&last_valid, BLUE).len() > 1000 && find_pixels_by_channel(&last_valid, GREEN).is_empty()
    );

    directory.write("scene.toml", blue_scene.replace("strands", "strnads"));
    let error = viewer.wait_for_log_line("error: scene.toml:7");
    assert!(error.contains("strnads") && error.contains("strands"), "{error}");
    wait_until("the error card", || viewer.is_error_visible());
    assert_eq!(count_differing_pixels(&viewer.take_screenshot(), &last_valid), 0);

    // An atomic save, as editors do it: write another file, then rename it.
    fs::rename(directory.write("new", SCENE), directory.get_path("scene.toml")).unwrap();
    viewer.wait_for_log_line("reloaded scene.toml");
    wait_until("the error card to close", || !viewer.is_error_visible());
    compute_hair_centroid(&viewer.take_screenshot());
}

#[test]
fn dropped_files_open_and_loading_does_not_block_the_ui() {
    let directory = create_scene_directory();
    let viewer = ViewerHarness::new(&directory, 1);
    let open_file = |name: &str| {
        viewer.drop_file(name);
        viewer.wait_for_log_line("opened");
        viewer.take_screenshot()
    };

    // Reading a FIFO blocks the loader thread until the FIFO is written.
    assert!(directory.create_command("mkfifo").arg("slow.toml").status().unwrap().success());
    viewer.drop_file("slow.toml");
    let before = compute_hair_centroid(&viewer.capture_window());
    viewer.drag(2, HEAD_POSITION, [HEAD_POSITION[0] + 50, HEAD_POSITION[1]]);
    wait_until("the camera to pan", || compute_hair_centroid(&viewer.capture_window()).x > before.x + 40.0);
    directory.write("slow.toml", "[oops]");
    viewer.wait_for_log_line("error: ");

    image::Rgb32FImage::from_pixel(8, 4, [0.0, 0.0, 2.0].into()).save(directory.get_path("blue sky.exr")).unwrap();
    assert!(find_pixels_by_channel(&open_file("blue sky.exr"), BLUE).len() > 1000);
    viewer.run_xdotool("key ctrl+z");

    directory.write_groom("row.hair", 0.2);
    let row_screenshot = open_file("row.hair");
    assert_eq!(viewer.get_title(), "row.hair - cowlick");
    directory.write_groom("row.hair", 0.1);
    viewer.wait_for_log_line("reloaded");
    assert!(count_differing_pixels(&viewer.take_screenshot(), &row_screenshot) > 100);

    directory.write("body.obj", "v 0 0 0\nv .1 0 0\nv 0 .1 0\nf 1 2 3\n");
    open_file("body.obj");
    directory.write_groom("second.usda", 0.15);
    let screenshot = open_file("second.usda");
    viewer.save_as("dropped.toml");
    let saved = read_scene(&directory, "dropped.toml");
    let files: Vec<_> =
        saved.grooms.into_iter().map(|groom| groom.file).chain([saved.character.unwrap().file]).collect();
    assert_eq!(files, ["row.hair", "second.usda", "body.obj"].map(|name| Some(directory.get_path(name))));
    assert_matches_render(&directory, &screenshot, "dropped.toml");

    directory.write("notes.txt", "");
    viewer.drop_file("notes.txt");
    assert!(viewer.wait_for_log_line("error: ").contains("the viewer opens scenes"));
    compute_hair_centroid(&open_file("scene.toml"));
}

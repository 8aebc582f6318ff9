//! The window, the camera, playback, the tools and the debug views.

use std::collections::HashSet;

use glam::{DVec3, Vec2};
use image::imageops::crop_imm;
use image::{Rgba, RgbaImage};

use super::fixture::{
    GREEN, HEAD_POSITION, SCENE, assert_matches_render, compute_hair_centroid, count_differing_pixels,
    create_scene_directory, find_pixels_by_channel, read_scene, render_reference,
};
use super::x11_harness::{ViewerHarness, wait_for_value, wait_until};

/// In points.
const MENU_BAR_HEIGHT: u32 = 31;

#[test]
fn a_missing_display_gives_a_one_line_error() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_cowlick"));
    let output = command
        .arg("view")
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET")
        .output()
        .unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && message.lines().count() == 1, "{message}");
    assert!(message.contains("no display") && message.contains("cowlick render"), "{message}");
}

#[test]
fn the_camera_orbits_zooms_and_pans_and_render_matches_the_saved_view() {
    let directory = create_scene_directory();
    let viewer = ViewerHarness::new(&directory, 1);
    let save_camera = || {
        viewer.take_screenshot();
        viewer.run_xdotool("key ctrl+s");
        viewer.wait_for_log_line("saved scene.toml");
        let camera = read_scene(&directory, "scene.toml").camera;
        [camera.eye, camera.target].map(|position| DVec3::from(position.unwrap()))
    };
    let [first_eye, first_target] = save_camera();

    viewer.drag(1, HEAD_POSITION, [HEAD_POSITION[0] + 100, HEAD_POSITION[1]]);
    let [eye, target] = save_camera();
    assert!(target == first_target && eye.x < -0.5 && eye.y == first_eye.y, "{eye}");
    assert!((eye.distance(target) - 1.2).abs() < 1e-5, "{eye}");

    let before = compute_hair_centroid(&viewer.take_screenshot());
    viewer.drag(2, HEAD_POSITION, [HEAD_POSITION[0] + 30, HEAD_POSITION[1] + 20]);
    assert!((compute_hair_centroid(&viewer.take_screenshot()) - before).distance(Vec2::new(30.0, 20.0)) < 4.0);

    viewer.run_xdotool("click --repeat 3 4");
    wait_for_value("the camera to zoom in", || Some(save_camera()).filter(|[eye, target]| eye.distance(*target) < 1.0));
    // Scrolling is smoothed over several frames.
    let screenshot = wait_for_value("the zoom to stop", || {
        Some((viewer.take_screenshot(), save_camera(), viewer.take_screenshot())).filter(|(a, _, b)| a == b)
    })
    .0;
    assert_matches_render(&directory, &screenshot, "scene.toml");
    viewer.send_close_request();
    viewer.assert_clean_exit();
}

#[test]
fn the_window_is_pixel_exact_at_high_dpi_and_handles_resizing_and_minimising() {
    let directory = create_scene_directory();
    directory.write("scene.toml", SCENE.replace("visible = false", "visible = true"));
    let viewer = ViewerHarness::new(&directory, 2);
    // The inspector is 360 points wide.
    assert_eq!((viewer.capture_window().dimensions(), viewer.take_screenshot().width()), ((1440, 800), 720));
    viewer.run_xdotool("key h");
    for (width, height) in [(131, 140), (501, 333)] {
        viewer.run_xdotool(&format!("windowsize --sync WINDOW {width} {height}"));
        let screenshot = wait_for_value("a screenshot at the new size", || {
            Some(viewer.take_screenshot()).filter(|screenshot| screenshot.dimensions() == (width, height))
        });
        wait_until("the window to match the screenshot", || viewer.capture_window() == screenshot);
    }
    let before = viewer.capture_window();
    viewer.run_xdotool("key space windowminimize WINDOW");
    wait_until("the window to be minimised", || !viewer.is_viewable());
    viewer.run_xdotool("windowactivate --sync WINDOW");
    wait_until("the window to be restored", || viewer.is_viewable());
    wait_for_value("playback to resume", || {
        Some(viewer.capture_window())
            .filter(|capture| find_pixels_by_channel(capture, GREEN).len() > 100 && *capture != before)
    });
    viewer.run_xdotool("key ctrl+q");
    viewer.assert_clean_exit();
}

#[test]
fn playback_plays_pauses_steps_and_seeks() {
    let directory = create_scene_directory();
    let viewer = ViewerHarness::new(&directory, 1);
    let at_rest = viewer.take_screenshot();
    viewer.run_xdotool("key Right Right Right Right");
    let stepped = viewer.take_screenshot();
    assert!(count_differing_pixels(&at_rest, &stepped) > 100);
    assert_matches_render(&directory, &stepped, "scene.toml --frames 4");

    viewer.run_xdotool("key space");
    wait_until("playback to change the image", || viewer.take_screenshot() != stepped);
    viewer.run_xdotool("key space");
    let paused = viewer.take_screenshot();
    assert_eq!(count_differing_pixels(&paused, &viewer.take_screenshot()), 0);

    viewer.run_xdotool("key Home");
    assert_eq!(count_differing_pixels(&at_rest, &viewer.take_screenshot()), 0);
    viewer.move_pointer([157, 385]);
    viewer.run_xdotool("click 1");
    assert!(count_differing_pixels(&at_rest, &viewer.take_screenshot()) > 1000, "seeking must rotate the head");
}

#[test]
fn tools_move_the_hair_without_modifying_the_scene() {
    let directory = create_scene_directory();
    let viewer = ViewerHarness::new(&directory, 1);
    let rest_screenshot = viewer.take_screenshot();
    let rest_centroid = compute_hair_centroid(&rest_screenshot);
    let start_tool_drag = |key: &str, from, to| {
        viewer.run_xdotool(&format!("key Home {key}"));
        viewer.move_pointer(from);
        viewer.run_xdotool("mousedown 1");
        viewer.move_pointer(to);
    };

    start_tool_drag("g", HEAD_POSITION, [HEAD_POSITION[0] + 60, HEAD_POSITION[1] - 30]);
    wait_until("the character to follow the pointer", || {
        (compute_hair_centroid(&viewer.take_screenshot()) - rest_centroid).distance(Vec2::new(60.0, -30.0)) < 6.0
    });
    viewer.run_xdotool("mouseup 1");
    wait_until("the character to return", || {
        compute_hair_centroid(&viewer.take_screenshot()).distance(rest_centroid) < 4.0
    });

    viewer.run_xdotool("key Home");
    let screenshot = viewer.take_screenshot();
    for (nozzle, wind_sign) in [(70, 1.0), (290, -1.0)] {
        let find_downwind_edge = |screenshot: &RgbaImage| {
            find_pixels_by_channel(screenshot, GREEN).iter().map(|pixel| pixel.x * wind_sign).fold(f32::MIN, f32::max)
        };
        start_tool_drag("d", [nozzle, 210], [180, 210]);
        wait_until("the dryer to deflect the hair", || {
            find_downwind_edge(&viewer.take_screenshot()) > find_downwind_edge(&screenshot) + 10.0
        });
        viewer.run_xdotool("mouseup 1");
    }

    // The brush displaces the hair under the pointer, which is beside the neck, and not that on the other side.
    let hair_pixel = find_pixels_by_channel(&rest_screenshot, GREEN)
        .into_iter()
        .filter(|pixel| pixel.y == 190.0)
        .collect::<Vec<_>>()[6];
    let mirrored_pixel = Vec2::new(rest_screenshot.width() as f32 - hair_pixel.x, hair_pixel.y);
    let count_changed_pixels = |brushed: &RgbaImage, centre: Vec2| {
        let [before, after] = [&rest_screenshot, brushed].map(|image| {
            let nearby = find_pixels_by_channel(image, GREEN).into_iter().filter(|pixel| pixel.distance(centre) < 12.0);
            nearby.map(|pixel| pixel.as_uvec2()).collect::<HashSet<_>>()
        });
        before.symmetric_difference(&after).count()
    };
    let pointer = [hair_pixel.x as u32, hair_pixel.y as u32 + MENU_BAR_HEIGHT];
    start_tool_drag("b", pointer, pointer);
    wait_until("the brush to displace the hair", || {
        let brushed = viewer.take_screenshot();
        count_changed_pixels(&brushed, hair_pixel) > 60 && count_changed_pixels(&brushed, mirrored_pixel) < 5
    });
    viewer.run_xdotool("mouseup 1");
    assert_eq!(viewer.get_title(), "scene.toml - cowlick");
}

#[test]
fn debug_views_overlays_and_the_ratio_comparison_are_displayed() {
    let directory = create_scene_directory();
    let viewer = ViewerHarness::new(&directory, 1);
    let capture_view = |key: u32| {
        viewer.run_xdotool(&format!("key {key}"));
        viewer.take_screenshot()
    };
    let views = [2, 3, 4, 5, 6, 7, 1].map(capture_view);
    for (index, image) in views.iter().enumerate() {
        assert!(views[..index].iter().all(|other| count_differing_pixels(image, other) > 500), "view {index}");
    }

    // Overlays appear in a window capture, but not in a screenshot.
    viewer.run_xdotool("key h");
    let without_overlays = wait_for_value("the panels to be hidden", || {
        Some(viewer.take_screenshot()).filter(|screenshot| screenshot.width() == 720)
    });
    let count_pixels = |colour: [u8; 3]| {
        let is_near = |pixel: &&Rgba<u8>| (0..3).all(|channel| pixel[channel].abs_diff(colour[channel]) < 24);
        viewer.capture_window().pixels().filter(is_near).count()
    };
    for (key, colour) in [("8", [124, 214, 150]), ("t", [110, 184, 240])] {
        let before = count_pixels(colour);
        viewer.run_xdotool(&format!("key {key}"));
        wait_until("the overlay", || count_pixels(colour) > before + 100);
        viewer.run_xdotool(&format!("key {key}"));
    }
    assert_eq!(count_differing_pixels(&without_overlays, &viewer.take_screenshot()), 0);

    viewer.run_xdotool("key c");
    viewer.take_screenshot();
    viewer.run_xdotool("key Right Right Right Right Right Right");
    let comparison = viewer.take_screenshot();
    let [left, right] = [0, 360].map(|x| crop_imm(&comparison, x, 0, 360, 400).to_image());
    assert!(count_differing_pixels(&left, &right) > 100);
    directory.write("ratio-1.toml", SCENE.replace("guide_ratio = 6", "guide_ratio = 1"));
    viewer.run_xdotool("key 2");
    let guides = viewer.take_screenshot();
    let count_covered_pixels =
        |x| crop_imm(&guides, x, 0, 360, 400).to_image().pixels().filter(|pixel| pixel[3] > 127).count();
    assert!(count_covered_pixels(360) > count_covered_pixels(0), "the right view must simulate every strand");
    let expected = render_reference(&directory, &right, "ratio-1.toml --frames 6");
    assert!(compute_hair_centroid(&right).distance(compute_hair_centroid(&expected)) < 0.5);
}

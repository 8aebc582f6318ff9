//! Runs `examples/embed`, which creates its own device, under validation.

#[path = "../../../examples/embed/main.rs"]
#[allow(dead_code, reason = "its `main` only reads arguments and prints")]
mod embed;

use cowlick::glam::UVec2;
use cowlick::scene::SceneFile;

const SCENE: &str = r#"
camera = { eye = [0, -0.08, 1], target = [0, -0.08, 0], fov_y_degrees = 30 }
environment.radiance = 0.2
light = [{ kind = "sun", toward = [0, 0.3, 1], irradiance = 3 }]
character.built_in = "sphere"

[[groom]]
growth = { strands = 3000, maps.density.attribute = "scalp" }
style = { width = 0.0015, shape = { length = 0.05, segments = 7, droop = 45 } }
material.colour = [0.05, 0.6, 0.05]
"#;

#[test]
fn the_example_draws_a_saved_scene_over_its_own_body() {
    let directory = tempfile::tempdir().unwrap();
    let scene = directory.path().join("saved.toml");
    let output = directory.path().join("embed.png");
    SceneFile::parse(SCENE, &scene).unwrap().save(&scene).unwrap();
    let times = embed::run(scene.to_str().unwrap(), &output, UVec2::splat(64), 4, true).unwrap();
    assert!(times[3].passes.iter().any(|(name, _)| *name == "resolve"));

    // The sphere of radius 0.1 m has its centre at row 22 and a radius of 12 pixels.
    let pixels = image::open(&output).unwrap().into_rgb8();
    let get_dominant_channel = |x, y| (0..3).max_by_key(|channel| pixels[(x, y)][*channel]).unwrap();
    let [skin, hair, background] = [0, 1, 2];
    assert_eq!(
        [
            get_dominant_channel(22, 20),
            get_dominant_channel(32, 32),
            get_dominant_channel(32, 60),
            get_dominant_channel(2, 14)
        ],
        [hair, skin, background, background]
    );
}

#[test]
fn the_hair_takes_under_fifty_lines_of_the_example() {
    let lines = include_str!("../../../examples/embed/hair.rs").lines().map(str::trim);
    assert!(lines.filter(|line| !line.is_empty() && !line.starts_with("//")).count() < 50);
}

//! The test scene, and measurements of its images.

use cowlick::scene::SceneFile;
use glam::Vec2;
use image::{Rgba, RgbaImage};

use crate::app::TestDirectory;

/// Thick green strands on a transparent background, so that colour identifies the hair.
pub const SCENE: &str = r#"
camera = { eye = [0, -0.05, 1.2], target = [0, -0.05, 0] }
environment = { radiance = 1, visible = false }
character = { built_in = "bust", animations = ["shake"], collision = "capsules" }

[[groom]]
growth = { strands = 300, maps.density.attribute = "scalp" }
style = { width = 0.003, shape = { length = 0.2, segments = 7 } }
material = { model = "kajiya-kay", colour = [0.02, 0.8, 0.02], shadows = false }
physics = { solver = "verlet", guide_ratio = 6, segments = 7 }
"#;

/// A window position on the character's head.
pub const HEAD_POSITION: [u32; 2] = [180, 170];

/// A temporary directory that contains `SCENE` as `scene.toml`.
pub fn create_scene_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("scene.toml", SCENE);
    directory
}

pub fn read_scene(directory: &TestDirectory, name: &str) -> SceneFile {
    SceneFile::open(directory.get_path(name)).unwrap()
}

/// The output of `cowlick render` with `args`, at the size of `screenshot`.
pub fn render_reference(directory: &TestDirectory, screenshot: &RgbaImage, args: &str) -> RgbaImage {
    let (width, height) = screenshot.dimensions();
    directory.run(&format!("render {args} --raster compute --size {width}x{height} -o render.png"));
    image::open(directory.get_path("render.png")).unwrap().into_rgba8()
}

/// Asserts that `cowlick render` with `args` gives the same pixels as `screenshot`.
#[track_caller]
pub fn assert_matches_render(directory: &TestDirectory, screenshot: &RgbaImage, args: &str) {
    assert_eq!(count_differing_pixels(screenshot, &render_reference(directory, screenshot, args)), 0);
}

pub fn count_differing_pixels(a: &RgbaImage, b: &RgbaImage) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    a.pixels().zip(b.pixels()).filter(|(a, b)| a != b).count()
}

pub const GREEN: usize = 1;
pub const BLUE: usize = 2;

/// The positions of the pixels with alpha above 127 in which `channel` exceeds both other channels by more than 60.
pub fn find_pixels_by_channel(image: &RgbaImage, channel: usize) -> Vec<Vec2> {
    let is_dominant = |Rgba(pixel): &Rgba<u8>| {
        pixel[3] > 127 && (0..3).all(|other| other == channel || pixel[channel].saturating_sub(pixel[other]) > 60)
    };
    image
        .enumerate_pixels()
        .filter(|pixel| is_dominant(pixel.2))
        .map(|(x, y, _)| Vec2::new(x as f32, y as f32))
        .collect()
}

/// The centroid of the green pixels.
pub fn compute_hair_centroid(image: &RgbaImage) -> Vec2 {
    let pixels = find_pixels_by_channel(image, GREEN);
    assert!(pixels.len() > 100, "expected more than 100 hair pixels, got {}", pixels.len());
    pixels.iter().sum::<Vec2>() / pixels.len() as f32
}

//! Compares renders of built-in scenes with the images in `snapshots/`, by the FLIP perceptual error metric
//! (Andersson et al. 2020).
//!
//! The references are rendered on lavapipe. To replace them after an intended change, run
//! `COWLICK_UPDATE_SNAPSHOTS=1 scripts/test snapshots`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use cowlick::Raster;
use cowlick::gpu::Headless;
use cowlick::offline::{RenderSettings, render_frame};
use cowlick::scene::{Assets, Scene, SceneFile};
use glam::UVec2;
use image::{Pixel, Rgba, RgbaImage};
use nv_flip::{DEFAULT_PIXELS_PER_DEGREE, FlipImageRgb8};

const IMAGE_SIZE: u32 = 192;
/// Not 0, so that the simulation takes steps.
const FRAME: u32 = 2;
const FPS: f64 = 60.0;
/// The limit on the mean FLIP error, which runs from 0 to 1. In the `default` scene's crop, a hair colour that is 20%
/// brighter gives 0.09, and a longitudinal roughness of 0.2 instead of 0.16 gives 0.06.
const MAX_MEAN_ERROR: f32 = 0.02;

/// A rectangle of pixels.
#[derive(Clone, Copy)]
struct Crop {
    x: u32,
    y: u32,
    width: u32,
    height: u32,
}

const FULL_IMAGE: Crop = Crop { x: 0, y: 0, width: IMAGE_SIZE, height: IMAGE_SIZE };
const DEFAULT_HAIR_CROP: Crop = Crop { x: 52, y: 40, width: 32, height: 144 };

fn render_image(device: &mut Headless, assets: &Assets, raster: Raster) -> RgbaImage {
    let settings = RenderSettings { raster: Some(raster), ..RenderSettings::new(UVec2::splat(IMAGE_SIZE)) };
    let pixels = render_frame(device, Scene::new(assets.clone()), &settings, FRAME, FPS).unwrap();
    RgbaImage::from_raw(IMAGE_SIZE, IMAGE_SIZE, pixels.display.into_flattened()).unwrap()
}

/// FLIP has no alpha channel, so images are composited over grey, where a change of coverage is visible.
fn to_flip_image(image: &RgbaImage) -> FlipImageRgb8 {
    let composite = |pixel: &Rgba<u8>| {
        let mut result = Rgba([128, 128, 128, u8::MAX]);
        result.blend(pixel);
        result.to_rgb().0
    };
    FlipImageRgb8::with_data(image.width(), image.height(), &Vec::from_iter(image.pixels().flat_map(composite)))
}

fn compute_mean_error(expected: &RgbaImage, actual: &RgbaImage, crop: Crop) -> f32 {
    let errors = nv_flip::flip(to_flip_image(expected), to_flip_image(actual), DEFAULT_PIXELS_PER_DEGREE).to_vec();
    let rows = errors.chunks(IMAGE_SIZE as usize).skip(crop.y as usize).take(crop.height as usize);
    let sum: f32 = rows.flat_map(|row| &row[crop.x as usize..][..crop.width as usize]).sum();
    sum / (crop.width * crop.height) as f32
}

fn get_reference_path(file_name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/all/snapshots").join(file_name)
}

/// `hair_crop` is almost all hair, so that the background cannot dilute the mean. The full image is compared too, for
/// the character and the silhouette.
fn compare_with_reference(reference_path: &Path, actual: &RgbaImage, hair_crop: Crop) -> Result<(), String> {
    let expected = image::open(reference_path).map_err(|error| format!("cannot be read: {error}"))?.into_rgba8();
    if expected.dimensions() != actual.dimensions() {
        return Err(format!("has size {:?}, expected {:?}", expected.dimensions(), actual.dimensions()));
    }
    let [hair_error, full_error] = [hair_crop, FULL_IMAGE].map(|crop| compute_mean_error(&expected, actual, crop));
    if hair_error <= MAX_MEAN_ERROR && full_error <= MAX_MEAN_ERROR {
        return Ok(());
    }
    Err(format!(
        "has a mean FLIP error of {hair_error:.4} on the hair and {full_error:.4} overall, limit {MAX_MEAN_ERROR}"
    ))
}

fn save_image(image: &RgbaImage, path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    image.save(path).unwrap();
}

fn assert_snapshots_match(scene_name: &str, hair_crop: Crop) {
    let mut device = Headless::new(true).unwrap();
    let assets = Assets::load(device.gpu(), SceneFile::open(scene_name).unwrap(), None).unwrap();
    let mut failures = Vec::new();
    for (raster, raster_name) in [(Raster::Mesh, "mesh"), (Raster::Compute, "compute")] {
        let file_name = format!("{scene_name}-{raster_name}.png");
        let reference_path = get_reference_path(&file_name);
        let actual = render_image(&mut device, &assets, raster);
        if env::var_os("COWLICK_UPDATE_SNAPSHOTS").is_some_and(|value| value == "1") {
            save_image(&actual, &reference_path);
        } else if let Err(message) = compare_with_reference(&reference_path, &actual, hair_crop) {
            let actual_path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("snapshots").join(file_name);
            save_image(&actual, &actual_path);
            failures.push(format!("{} {message}; actual image: {}", reference_path.display(), actual_path.display()));
        }
    }
    assert!(failures.is_empty(), "{}\nIf the change is intended, set COWLICK_UPDATE_SNAPSHOTS=1", failures.join("\n"));
}

#[test]
fn default_matches_its_snapshots() {
    assert_snapshots_match("default", DEFAULT_HAIR_CROP);
}

#[test]
fn coils_matches_its_snapshots() {
    assert_snapshots_match("coils", Crop { x: 44, y: 18, width: 104, height: 40 });
}

#[test]
fn fur_matches_its_snapshots() {
    assert_snapshots_match("fur", Crop { x: 54, y: 40, width: 68, height: 128 });
}

#[test]
fn study_matches_its_snapshots() {
    assert_snapshots_match("study", Crop { x: 60, y: 44, width: 72, height: 120 });
}

#[test]
fn the_comparison_rejects_a_small_material_change_and_a_missing_reference() {
    let mut device = Headless::new(true).unwrap();
    let file = SceneFile::open("default").unwrap();
    let assets = Assets::load(device.gpu(), file.clone(), None).unwrap();
    let original = render_image(&mut device, &assets, Raster::Compute);
    let directory = tempfile::tempdir().unwrap();
    let reference_path = directory.path().join("reference.png");
    let compare = |actual: &RgbaImage| compare_with_reference(&reference_path, actual, DEFAULT_HAIR_CROP);
    assert!(compare(&original).unwrap_err().starts_with("cannot be read"));
    save_image(&original, &reference_path);
    assert_eq!(compare(&original), Ok(()));

    let mut brighter = file.clone();
    brighter.grooms[0].material.colour.as_mut().unwrap().iter_mut().for_each(|channel| *channel *= 1.2);
    let mut rougher = file;
    rougher.grooms[0].material.longitudinal_roughness *= 1.25;
    for (label, changed_file) in [("brighter", brighter), ("rougher", rougher)] {
        let changed_assets = Assets::load(device.gpu(), changed_file, Some(&assets)).unwrap();
        let result = compare(&render_image(&mut device, &changed_assets, Raster::Compute));
        assert!(result.is_err_and(|message| message.contains("FLIP error")), "{label} hair matches the reference");
    }
}

use std::sync::Mutex;

use cowlick::glam::Vec3Swizzles;

use super::mesh::{TORUS_CENTRE, TORUS_RADIUS};
use super::*;

const RESOLUTION: u32 = 128;
/// False positives of Debian 12's validation layer: wgpu's `maintenance5` query, and WGSL as a SPIR-V source language.
const IGNORED_MESSAGES: [&str; 2] = ["unknown VkStructureType (1000470001)", "Invalid source language operand: 10"];

/// Collects errors from the log, to which wgpu forwards the validation layer's messages.
struct ErrorLog(Mutex<Vec<String>>);

impl log::Log for ErrorLog {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        let text = record.args().to_string();
        let is_error = record.level() == log::Level::Error || text.starts_with("VALIDATION");
        let is_continuation = text.starts_with("\tobjects:");
        if is_error && !is_continuation && !IGNORED_MESSAGES.iter().any(|ignored| text.contains(ignored)) {
            self.0.lock().unwrap().push(text);
        }
    }

    fn flush(&self) {}
}

#[test]
fn the_torus_and_the_hair_occlude_each_other() {
    static ERROR_LOG: ErrorLog = ErrorLog(Mutex::new(Vec::new()));
    log::set_logger(&ERROR_LOG).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    // Fails if the layer is missing, which wgpu would ignore.
    cowlick::gpu::Vulkan::new(&[], true).unwrap();

    let file = load_scene_file().unwrap();
    let draw = |file: &SceneFile| render(file, RESOLUTION, 3, wgpu::InstanceFlags::debugging()).unwrap();
    let with_hair = draw(&file);
    let without_hair = draw(&SceneFile { grooms: Vec::new(), ..file.clone() });
    assert_eq!(*ERROR_LOG.0.lock().unwrap(), Vec::<String>::new());

    let camera = file.camera.to_camera(Default::default(), 1.0);
    let project_torus_point = |degrees: f32| {
        let (x, z) = degrees.to_radians().sin_cos();
        let point = TORUS_CENTRE + TORUS_RADIUS * Vec3::new(x, 0.0, z);
        let clip = camera.clip_from_eye().project_point3(point - camera.eye().as_vec3());
        <(u32, u32)>::from(((clip.xy() + 1.0) / 2.0 * RESOLUTION as f32).as_uvec2())
    };
    let is_green = |&image::Rgb([red, green, blue]): &image::Rgb<u8>| green > red && green > blue;
    let is_auburn = |&image::Rgb([red, green, blue]): &image::Rgb<u8>| red > green && red > blue;
    for degrees in [-20.0, 0.0, 20.0] {
        let (x, y) = project_torus_point(degrees);
        let behind = project_torus_point(180.0 + degrees);
        assert!(is_green(&without_hair[(x, y)]) && is_green(&without_hair[behind]), "{degrees}");
        assert_eq!(with_hair[(x, y)], without_hair[(x, y)], "{degrees}");
        assert!(is_auburn(&with_hair[(x, y - 6)]), "{degrees}: no hair runs behind the front of the torus");
        assert!(is_auburn(&with_hair[behind]), "{degrees}: {:?}", with_hair[behind]);
    }
}

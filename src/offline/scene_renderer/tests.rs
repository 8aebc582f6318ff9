//! The scene renderer against closed forms, on the built-in sphere.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec3, Vec4};
use half::f16;

use super::*;
use crate::gpu::Headless;
use crate::scene::character::{BuiltInCharacter, Part};
use crate::{Light, Source, Surface, World};

const IMAGE_SIZE: u32 = 64;
const FOV: f32 = 0.3;
const EYE: DVec3 = DVec3::Z;
const ALBEDO: f32 = 0.5;

struct RenderedImage {
    linear: Vec<Vec4>,
    display: Vec<[u8; 4]>,
}

impl RenderedImage {
    fn get_centre_pixel(&self) -> Vec4 {
        self.linear[(IMAGE_SIZE / 2 * IMAGE_SIZE + IMAGE_SIZE / 2) as usize]
    }
}

/// Renders a diffuse sphere of radius 0.1 at each position, with the camera and spheres translated by `origin`.
fn render_spheres(positions: &[DVec3], mut lights: Lights, background: Background, origin: DVec3) -> RenderedImage {
    let mut sphere = Character::built_in(BuiltInCharacter::Sphere);
    sphere.parts[0] = Part { colour: Vec3::splat(ALBEDO), roughness: 1.0, ..sphere.parts[0].clone() };
    let mut headless = Headless::new(true).unwrap();
    let gpu = headless.gpu().clone();
    let surface = Arc::new(Surface::new(&gpu, sphere.mesh.clone(), None).unwrap());
    let create_instance = |&position: &DVec3| {
        let mut instance = Instance::new(Vec::new());
        instance.transform = DAffine3::from_translation(origin + position);
        instance.surface = Some(surface.clone());
        instance
    };
    let sphere = Arc::new(sphere);
    let mut instances: Vec<_> = positions.iter().map(create_instance).collect();
    let mut renderer = SceneRenderer::default();
    let mut hair = Hair::new(&gpu).unwrap();
    let linear = gpu.readback::<[f16; 4]>("test", (IMAGE_SIZE * IMAGE_SIZE) as usize).unwrap();
    let display = gpu.readback("test", (IMAGE_SIZE * IMAGE_SIZE) as usize).unwrap();
    let record_frame = |recorder: &mut Recorder| {
        hair.simulate(recorder, &mut instances, &World::default(), 0.0)?;
        renderer.cast_shadows(recorder, Some(&sphere), &instances, &mut lights)?;
        hair.light(recorder, &instances, &lights)?;
        let camera = Camera::look_at(origin + EYE, origin, FOV, 1.0, 0.01);
        renderer.draw(recorder, &mut hair, &instances, &lights, &camera, UVec2::splat(IMAGE_SIZE), background)?;
        let output = renderer.tone_map(recorder, 0.0)?;
        recorder.pass("test", |pass| {
            pass.copy_image(&output.linear, linear.buffer());
            pass.copy_image(&output.display, display.buffer());
            Ok(())
        })
    };
    headless.run(record_frame).unwrap();
    let linear = linear.read().iter().map(|texel| texel.map(f32::from).into()).collect();
    RenderedImage { linear, display: display.read() }
}

fn create_uniform_sky(radiance: f32) -> Lights {
    let mut lights = Lights::default();
    lights.environment.radiance = Vec3::splat(radiance);
    lights
}

fn create_lights(sources: &[Source]) -> Lights {
    Lights { lights: sources.iter().copied().map(Light::from).collect(), ..create_uniform_sky(0.0) }
}

#[test]
fn a_sphere_under_a_white_sky_has_its_albedo_and_projected_area() {
    let image = render_spheres(&[DVec3::ZERO], create_uniform_sky(1.0), Background::Transparent, DVec3::X * 10_000.0);
    assert!((image.get_centre_pixel().x - ALBEDO).abs() < 0.05, "{}", image.get_centre_pixel());
    let radius = 0.1f32.asin().tan() / (FOV / 2.0).tan() * IMAGE_SIZE as f32 / 2.0;
    let area: f32 = image.linear.iter().map(|texel| texel.w).sum();
    assert!((area / (PI * radius * radius) - 1.0).abs() < 0.01, "{area}");
    let edge_pixel_count = image.linear.iter().filter(|texel| texel.w > 0.1 && texel.w < 0.9).count();
    assert!(edge_pixel_count as f32 > 3.0 * radius, "only {edge_pixel_count} edge pixels are anti-aliased");
}

#[test]
fn lights_accumulate_and_characters_cast_shadows() {
    let toward = Vec3::new(0.6, 0.0, 0.8);
    let sun = Source::Sun { toward, irradiance: Vec3::splat(0.5), angular_radius: 0.01 };
    let position = DVec3::Z * 0.1 + 2.0 * toward.as_dvec3();
    let point_light = Source::Point { position, intensity: Vec3::splat(2.0), radius: 0.01 };
    let sources = [sun, point_light, sun, point_light];
    let measure_radiance = |positions: &[DVec3]| {
        render_spheres(positions, create_lights(&sources), Background::Transparent, DVec3::ZERO).get_centre_pixel().x
    };
    let lambertian = ALBEDO / PI * 4.0 * 0.5 * toward.z;
    let unshadowed = measure_radiance(&[DVec3::ZERO]);
    assert!((unshadowed / lambertian - 1.0).abs() < 0.1, "expected {lambertian}, got {unshadowed}");
    let occluder = DVec3::Z * 0.1 + 0.5 * toward.as_dvec3();
    let shadowed = measure_radiance(&[DVec3::ZERO, occluder]);
    assert!(shadowed < 0.1 * unshadowed, "radiance is {shadowed} in shadow and {unshadowed} unshadowed");
}

#[test]
fn tone_mapping_preserves_mid_grey() {
    let image = render_spheres(&[], create_uniform_sky(0.18), Background::Environment, DVec3::ZERO);
    assert!(image.get_centre_pixel().abs_diff_eq(Vec3::splat(0.18).extend(1.0), 1e-3));
    assert!(image.display.iter().all(|&[red, _, _, alpha]| (117..=118).contains(&red) && alpha == 255));
}

//! Lights and environments.

use std::f32::consts::PI;
use std::sync::Arc;

use cowlick::glam::{DVec3, Quat, Vec3};
use cowlick::probe::Probe;
use cowlick::{EnvironmentMap, Lights, MAX_LIGHTS, Material, Source};

use super::reference::experiment;
use super::{make_single_light, make_sun, make_vertical_probe, make_white_sky};
use crate::drawing::fixture::{DrawFixture, assert_relative_error};

#[test]
fn point_and_spot_lights_have_inverse_square_and_cone_falloff() {
    let mut fixture = DrawFixture::new();
    fixture.set_sparse_hair(Material::default());
    let unit_radiance = fixture.probe_radiance(&make_sun(Vec3::Z), make_vertical_probe(Vec3::ZERO)).x;
    let position = DVec3::Z * 2.0;
    let intensity = Vec3::splat(8.0);
    let radius = 0.0;
    let make_spot = |off_axis: f32| {
        let direction = Quat::from_rotation_y(off_axis) * Vec3::NEG_Z * 3.0;
        Source::Spot { position, direction, intensity, radius, inner_angle: 0.2, outer_angle: 0.4 }
    };
    let halfway = (0.2f32.cos().midpoint(0.4f32.cos())).acos();
    for (source, expected) in [
        (Source::Point { position, intensity, radius }, 2.0),
        (make_spot(0.19), 2.0),
        (make_spot(halfway), 0.5),
        (make_spot(0.41), 0.0),
    ] {
        assert_relative_error(
            fixture.probe_radiance(&make_single_light(source), make_vertical_probe(Vec3::ZERO)).x,
            expected * unit_radiance,
            0.02,
            source,
        );
    }
}

/// A map of 128 x 64 pixels, from the radiance at each column and row.
fn make_environment_map(fixture: &DrawFixture, radiance: impl Fn(usize, usize) -> Vec3) -> EnvironmentMap {
    let pixels: Vec<Vec3> = (0..128 * 64).map(|index| radiance(index % 128, index / 128)).collect();
    EnvironmentMap::new(fixture.device.gpu(), 128, 64, &pixels).unwrap()
}

#[test]
fn constant_environment_map_matches_a_uniform_sky() {
    let mut fixture = DrawFixture::new();
    fixture.set_sparse_hair(Material::default());
    let map = make_environment_map(&fixture, |_, _| Vec3::splat(1e6));
    assert_eq!(map.suns(), []);
    assert_relative_error(map.irradiance(Vec3::X).x, 1e6 * PI, 0.01, "irradiance");
    let mut lights = make_white_sky();
    let expected = fixture.probe_radiance(&lights, make_vertical_probe(Vec3::ZERO)).x;
    lights.environment.map = Some(Arc::new(map));
    assert_relative_error(
        fixture.probe_radiance(&lights, make_vertical_probe(Vec3::ZERO)).x,
        1e6 * expected,
        0.02,
        "radiance",
    );
}

#[test]
fn hair_reflects_the_side_of_the_environment_map_that_it_faces() {
    let mut fixture = DrawFixture::new();
    fixture.set_sparse_hair(Material { absorption: Some([100.0; 3]), ..Material::default() });
    let mut lights = make_white_sky();
    lights.environment.map =
        Some(Arc::new(make_environment_map(&fixture, |column, _| if column >= 64 { Vec3::X } else { Vec3::Z })));
    let from_right = Probe { to_eye: Vec3::X, ..make_vertical_probe(Vec3::ZERO) };
    let red = fixture.probe_radiance(&lights, from_right);
    lights.environment.rotation = Quat::from_rotation_y(PI);
    let blue = fixture.probe_radiance(&lights, from_right);
    assert!(red.x > 2.0 * red.z && blue.z > 2.0 * blue.x, "{red} {blue}");
}

#[test]
fn sun_extraction_conserves_irradiance() {
    let fixture = DrawFixture::new();
    let map = make_environment_map(&fixture, |column, row| match (column, row) {
        (95..=96, 31..=32) => Vec3::splat(1000.0),
        (0, 0) => Vec3::NAN,
        _ => Vec3::splat(0.2),
    });
    let [Source::Sun { toward, irradiance, .. }] = *map.suns() else { panic!("expected one Source::Sun") };
    assert!(toward.abs_diff_eq(Vec3::X, 1e-3), "{toward}");
    let total_irradiance = 0.2 * PI + 4000.0 * (PI / 64.0).powi(2);
    assert_relative_error(irradiance.x + map.irradiance(Vec3::X).x, total_irradiance, 0.01, "irradiance");
    assert_relative_error(map.irradiance(Vec3::X).x, 0.2 * PI, 0.1, "residual irradiance");
}

#[test]
fn each_bright_source_of_a_map_becomes_a_sun() {
    let fixture = DrawFixture::new();
    let map = make_environment_map(&fixture, |column, row| match (column, row) {
        (95..=96, 31..=32) => Vec3::splat(1000.0),
        (31..=32, 31..=32) => Vec3::splat(500.0),
        _ => Vec3::splat(0.02),
    });
    let [
        Source::Sun { toward: first, irradiance: brighter, .. },
        Source::Sun { toward: second, irradiance: dimmer, .. },
    ] = *map.suns()
    else {
        panic!("expected two suns, got {:?}", map.suns())
    };
    assert!(first.abs_diff_eq(Vec3::X, 1e-3) && second.abs_diff_eq(Vec3::NEG_X, 1e-3), "{first} {second}");
    assert_relative_error(brighter.x / dimmer.x, 2.0, 0.02, "ratio");
}

#[test]
fn errors_name_the_invalid_light_or_material() {
    let mut fixture = DrawFixture::new();
    let mut get_error = |material: Material, lights: Lights| {
        fixture.set_sparse_hair(material);
        experiment::run_probes(&mut fixture.device, &mut fixture.hair, &mut fixture.instances, &lights, &[])
            .unwrap_err()
            .to_string()
    };
    let too_many = Lights { lights: vec![make_sun(Vec3::Z).lights[0]; MAX_LIGHTS + 1], ..Lights::default() };
    let negative = make_single_light(Source::Point { position: DVec3::Z, intensity: Vec3::NEG_ONE, radius: 0.0 });
    assert!(get_error(Material::default(), too_many).contains("at most 8"));
    assert!(get_error(Material::default(), make_sun(Vec3::ZERO)).contains("light 0"));
    assert!(get_error(Material::default(), negative).contains("intensity"));
    assert!(get_error(Material { wetness: 2.0, ..Material::default() }, make_white_sky()).contains("material.wetness"));
    assert!(EnvironmentMap::new(fixture.device.gpu(), 2, 2, &[Vec3::ONE]).is_err());
}

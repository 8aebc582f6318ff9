//! Hair looks the same whatever else the scene holds, and at any scale of length or of light.

use cowlick::glam::{DAffine3, DVec3, Vec3};
use cowlick::{Instance, MaterialPreset, Raster, Source, View};

use super::fixture::*;

fn create_fixture() -> DrawFixture {
    let mut fixture = DrawFixture::new();
    let part = fixture.make_part(make_clump(1500, 0.1 * PIXEL_SIZE), MaterialPreset::Blond.into());
    fixture.instances = vec![Instance::new(vec![part])];
    fixture
}

fn render(fixture: &mut DrawFixture) -> Vec<Vec3> {
    fixture.draw(&make_view(Raster::Compute)).downsample(1)
}

#[test]
fn a_bright_lamp_that_points_away_changes_nothing() {
    let mut fixture = create_fixture();
    let expected = render(&mut fixture);
    let position = DVec3::X * 0.2;
    let intensity = Vec3::splat(1e5);
    let spot =
        Source::Spot { position, direction: Vec3::X, intensity, radius: 0.0, inner_angle: 0.2, outer_angle: 0.3 };
    fixture.lights.lights.push(spot.into());
    assert!(render(&mut fixture) == expected);
}

#[test]
fn colour_is_linear_in_the_light_over_the_range_of_a_half_float() {
    let mut fixture = create_fixture();
    let mut render_with = |intensity: f32| -> Vec<Vec3> {
        let lamp = Source::Point { position: DVec3::X * 0.021, intensity: Vec3::splat(intensity), radius: 0.0 };
        fixture.lights.lights = vec![lamp.into()];
        render(&mut fixture).into_iter().map(|colour| colour / intensity).collect()
    };
    let expected = render_with(1e-3);
    for intensity in [1e-6, 0.3] {
        let difference = compute_relative_difference(&render_with(intensity), &expected);
        assert!(difference < 0.005, "{intensity}: {difference}");
    }
}

#[test]
fn a_distant_groom_on_the_same_instance_changes_nothing() {
    let mut fixture = create_fixture();
    let expected = render(&mut fixture);
    let mut distant = make_clump(100, PIXEL_SIZE);
    distant.points.iter_mut().for_each(|point| *point += Vec3::new(-2.0, -1.0, 0.0));
    let part = fixture.make_part(distant, MaterialPreset::Black.into());
    fixture.instances[0].parts.insert(0, part);
    let difference = compute_relative_difference(&render(&mut fixture), &expected);
    assert!(difference < 1e-3, "{difference}");
}

#[test]
fn the_scale_of_the_scene_does_not_change_the_light() {
    let mut fixture = create_fixture();
    fixture.lights.environment.radiance = Vec3::splat(0.3);
    let expected = fixture.draw(&make_view(Raster::Compute)).sum_radiance();
    for scale in [0.05, 20.0] {
        fixture.instances[0].transform = DAffine3::from_scale(DVec3::splat(scale));
        fixture.instances[0].reset();
        let view = View { camera: make_camera_at(DVec3::Z * scale), ..make_view(Raster::Compute) };
        assert_relative_error(fixture.draw(&view).sum_radiance(), expected, 0.01, scale);
    }
}

use cowlick::glam::{DAffine3, DQuat, DVec3, Vec3};
use cowlick::{Camera, Detail, Instance, Material, MaterialPreset, Raster, View};

use super::fixture::*;

fn make_view_from(eye: DVec3, detail: Detail) -> View {
    View { camera: make_camera_at(eye), detail, ..make_view(Raster::Compute) }
}

fn set_brown_clump(fixture: &mut DrawFixture, count: usize, width: f32) {
    fixture.instances =
        vec![Instance::new(vec![fixture.make_part(make_clump(count, width), Material::from(MaterialPreset::Brown))])];
}

#[test]
fn coverage_and_brightness_hold_through_a_dolly() {
    let mut fixture = DrawFixture::new();
    set_brown_clump(&mut fixture, 6000, 0.02 * PIXEL_SIZE);
    for distance in [0.3, 1.0, 1.7, 3.0, 6.0] {
        let [auto, full] =
            [Detail::Auto, Detail::Full].map(|detail| fixture.draw(&make_view_from(DVec3::Z * distance, detail)));
        assert_relative_error(auto.sum_coverage(), full.sum_coverage(), 0.02, distance);
        assert_relative_error(auto.sum_radiance(), full.sum_radiance(), 0.05, distance);
    }
}

#[test]
fn distant_curls_keep_their_area() {
    let mut fixture = DrawFixture::new();
    let coil = |index: usize| {
        let root = Vec3::new(index as f32 * 0.0041 - 0.02, 0.02, 0.0);
        (0..=240)
            .map(|step| step as f32)
            .map(|t| root + Vec3::new((t / 2.0).cos(), -t, (t / 2.0).sin()) * Vec3::new(1e-4, 4e-5, 1e-4))
            .collect()
    };
    fixture.set_strands(make_strands((0..10).map(coil), 0.05 * PIXEL_SIZE));
    let [auto, full] =
        [Detail::Auto, Detail::Full].map(|detail| fixture.draw(&make_view_from(DVec3::Z, detail)).sum_coverage());
    assert_relative_error(auto, full, 0.15, "area");
}

#[test]
fn slits_in_a_dense_layer_show_the_hair_behind_and_not_the_background() {
    let mut fixture = DrawFixture::new();
    let vertical_line = |x: f32, z: f32| make_line(Vec3::new(x, 0.03, z), Vec3::new(x, -0.03, z), 3);
    let mut rng = fastrand::Rng::with_seed(1);
    // Clumps three pixels wide with slits of three, in front of a uniform layer.
    let clump = |index: i32| (6.0 * (index % 8 - 4) as f32 + 3.0 * rng.f32(), 40.0 * rng.f32());
    let mut positions: Vec<_> = (0..12_000).map(clump).collect();
    positions.extend((0..6000).map(|_| (48.0 * rng.f32() - 24.0, -10.0 * rng.f32())));
    let visible = positions.into_iter().map(|(x, z)| vertical_line(x * PIXEL_SIZE, z * PIXEL_SIZE));
    // Strands far outside the frustum make the cells wider than the slits.
    let outlier = |index: i32| {
        let corner = (0.2 + 1e-5 * index as f32) * if index % 2 == 0 { 1.0 } else { -1.0 };
        make_line(Vec3::new(corner, 0.2, corner), Vec3::new(corner, -0.2, corner), 3)
    };
    fixture.set_strands(make_strands(visible.chain((0..1000).map(outlier)), 0.08 * PIXEL_SIZE));
    for detail in [Detail::Full, Detail::Auto] {
        let image = fixture.draw(&make_view_from(DVec3::Z, detail));
        let centre_pixels = (20..44).flat_map(|y| (20..44).map(move |x| y * IMAGE_SIZE as usize + x));
        let min_coverage = centre_pixels.map(|pixel| image.colour[pixel].w).fold(1.0, f32::min);
        assert!(min_coverage > 0.99, "{detail:?} covers only {min_coverage} of a pixel");
    }
}

#[test]
fn dense_hair_keeps_its_outline_away_from_the_centre_of_a_wide_image() {
    let mut fixture = DrawFixture::new();
    fixture.set_strands(make_clump(6000, 0.3 * PIXEL_SIZE));
    let camera = Camera::look_at(DVec3::Z * 0.12, DVec3::X * 0.03, 1.2, 1.0, 0.01);
    let [auto, full] =
        [Detail::Auto, Detail::Full].map(|detail| fixture.draw(&View { camera, ..make_view_from(DVec3::Z, detail) }));
    let coverage_error: f32 = auto.colour.iter().zip(&full.colour).map(|(a, b)| (a.w - b.w).abs()).sum();
    assert!(coverage_error < 0.02 * full.sum_coverage(), "{coverage_error} of {} pixels", full.sum_coverage());
}

/// The change from frame to frame, over that of the same frames at four times the size. `pose` takes each frame's rotation.
fn compute_flicker_ratio(pose: impl Fn(&mut DrawFixture, DQuat) -> View) -> f32 {
    let mut fixture = DrawFixture::new();
    set_brown_clump(&mut fixture, 1500, 0.1 * PIXEL_SIZE);
    let [direct, supersampled] = [1, 4].map(|factor| {
        fixture.size = IMAGE_SIZE * factor;
        let draw_frame = |frame: i32| {
            let view = pose(&mut fixture, DQuat::from_rotation_y(f64::from(frame) * 0.1_f64.to_radians()));
            fixture.draw(&view).downsample(factor as usize)
        };
        let frames: Vec<_> = (0..4).map(draw_frame).collect();
        frames.windows(2).map(|pair| compute_relative_difference(&pair[0], &pair[1])).sum::<f32>()
    });
    println!("{direct} against {supersampled}");
    direct / supersampled
}

#[test]
fn a_slow_orbit_is_temporally_stable() {
    let ratio = compute_flicker_ratio(|_, rotation| make_view_from(rotation * DVec3::Z, Detail::Auto));
    assert!(ratio <= 1.5, "{ratio}");
}

#[test]
fn a_slow_head_turn_is_temporally_stable() {
    let ratio = compute_flicker_ratio(|fixture, rotation| {
        fixture.instances[0].transform = DAffine3::from_quat(rotation);
        make_view_from(DVec3::Z, Detail::Auto)
    });
    assert!(ratio <= 1.5, "{ratio}");
}

#[test]
fn hair_near_the_eye_is_not_pruned_as_if_it_were_far() {
    let mut fixture = DrawFixture::new();
    // One strand far off makes the groom large, and so its scale coarse.
    let mut strands = make_clump(6000, 0.05 * PIXEL_SIZE);
    strands.push(make_line(Vec3::new(0.0, 0.0, -1.0), Vec3::new(0.0, 0.01, -1.0), 12));
    strands.widths = Some(vec![0.05 * PIXEL_SIZE; strands.points.len()]);
    fixture.set_strands(strands);
    let camera = Camera::look_at(DVec3::Z * 0.02, DVec3::ZERO, 0.3, 1.0, 0.001);
    let [auto, full] =
        [Detail::Auto, Detail::Full].map(|detail| fixture.draw(&View { camera, ..make_view_from(DVec3::Z, detail) }));
    assert_relative_error(auto.sum_coverage(), full.sum_coverage(), 0.02, "area");
}

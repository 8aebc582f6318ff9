use cowlick::glam::{Mat4, Vec3};
use cowlick::{Detail, Instance, View};

use super::fixture::*;

#[test]
fn a_strand_covers_its_true_area_at_any_width_and_angle() {
    let mut fixture = DrawFixture::new();
    for pixels in [0.05, 0.3, 1.0, 6.0] {
        for degrees in [0.0_f32, 17.0, 45.0, 100.0] {
            let end = 20.0 * PIXEL_SIZE * Vec3::new(degrees.to_radians().cos(), degrees.to_radians().sin(), 0.0);
            fixture
                .set_strands(make_strands([make_line(-end, end + Vec3::Y * 0.3 * PIXEL_SIZE, 5)], pixels * PIXEL_SIZE));
            for raster in RASTERS {
                assert_relative_error(
                    fixture.draw(&make_view(raster)).sum_coverage(),
                    40.0 * pixels,
                    0.06,
                    (raster, pixels, degrees),
                );
            }
        }
    }
}

#[test]
fn a_subpixel_strand_has_even_coverage_in_every_column() {
    let mut fixture = DrawFixture::new();
    fixture.set_strands(make_strands(
        [make_line(Vec3::new(-0.04, -0.011, 0.0), Vec3::new(0.04, 0.013, 0.0), 7)],
        0.1 * PIXEL_SIZE,
    ));
    for raster in RASTERS {
        let image = fixture.draw(&make_view(raster));
        for column in 0..image.size {
            let coverage: f32 = image.colour.iter().skip(column).step_by(image.size).map(|pixel| pixel.w).sum();
            assert_relative_error(coverage, 0.1 * 0.3_f32.hypot(1.0), 0.15, (raster, column));
        }
    }
}

#[test]
fn an_opaque_strand_is_a_whole_pixel_wide() {
    let mut fixture = DrawFixture::new();
    fixture.set_strands(make_strands(
        [make_line(Vec3::new(0.0002, -0.02, 0.0), Vec3::new(0.0013, 0.02, 0.0), 5)],
        0.1 * PIXEL_SIZE,
    ));
    for raster in RASTERS {
        let image = fixture.draw(&View { opaque: true, ..make_view(raster) });
        assert_eq!(image.colour.iter().filter(|pixel| pixel.w == 1.0).count(), 40, "{raster:?}");
        assert_eq!(image.sum_coverage(), 40.0);
    }
}

#[test]
fn a_wide_strand_occludes_the_one_behind_it() {
    let mut fixture = DrawFixture::new();
    let front =
        make_strands([make_line(Vec3::new(0.0, -0.02, 0.0005), Vec3::new(0.0, 0.02, 0.0005), 4)], 5.0 * PIXEL_SIZE);
    let back = make_strands([make_line(Vec3::new(-0.02, 0.0, 0.0), Vec3::new(0.02, 0.0, 0.0), 9)], 5.0 * PIXEL_SIZE);
    fixture.instances = vec![Instance::new(vec![
        fixture.make_part(back, make_matt_material([0.0, 0.8, 0.0])),
        fixture.make_part(front, make_matt_material([0.8, 0.0, 0.0])),
    ])];
    for raster in RASTERS {
        let image = fixture.draw(&make_view(raster));
        let (crossing, beside) = (image.colour[image.get_centre_index()], image.colour[image.get_centre_index() + 10]);
        assert!(crossing.y < 0.01 * crossing.x && crossing.w > 0.99, "{raster:?}: {crossing}");
        assert!(beside.x < 0.01 * beside.y && beside.w > 0.99, "{raster:?}: {beside}");
    }
}

#[test]
fn a_strand_that_passes_the_eye_is_clipped_at_the_near_plane() {
    let mut fixture = DrawFixture::new();
    // It runs from the origin to behind the camera, 4 mm to the right: a wedge that widens toward the image's edge.
    let offset = 0.004;
    let width = 0.001;
    fixture.set_strands(make_strands([make_line(Vec3::new(offset, 0.0, 0.0), Vec3::new(offset, 0.0, 2.0), 1)], width));
    let wedge_area = width / offset * (32.0_f32.powi(2) - (offset / PIXEL_SIZE).powi(2)) / 2.0;
    for raster in RASTERS {
        assert_relative_error(fixture.draw(&make_view(raster)).sum_coverage(), wedge_area, 0.05, raster);
    }
}

#[test]
fn end_on_repeated_and_empty_strands_give_finite_pixels() {
    let mut fixture = DrawFixture::new();
    let (a, b) = (Vec3::new(0.01, -0.02, 0.0), Vec3::new(0.01, 0.02, 0.0));
    fixture.set_strands(make_strands(
        [make_line(Vec3::ZERO, Vec3::Z * 0.1, 4), vec![a, a, b, b, b], vec![-a; 5]],
        PIXEL_SIZE,
    ));
    for raster in RASTERS {
        let image = fixture.draw(&make_view(raster));
        assert_relative_error(image.sum_coverage(), 40.0, 0.06, raster);
        assert!(image.colour.iter().all(|pixel| pixel.is_finite() && pixel.x >= 0.05 * pixel.w), "{raster:?}");
    }
}

#[test]
fn every_strand_is_drawn_whatever_their_count() {
    let mut fixture = DrawFixture::new();
    for count in [1, 2, 31, 33, 65, 1001] {
        let position_of = |index: usize| {
            PIXEL_SIZE * Vec3::new((index % 32) as f32 * 2.0 - 31.5, (index / 32) as f32 * 2.0 - 32.0, 0.0)
        };
        fixture.set_strands(make_strands(
            (0..count).map(|index| make_line(position_of(index), position_of(index) + Vec3::Y * PIXEL_SIZE, 3)),
            0.4 * PIXEL_SIZE,
        ));
        for raster in RASTERS {
            let image = fixture.draw(&View { detail: Detail::Full, ..make_view(raster) });
            assert_eq!(image.colour.iter().filter(|pixel| pixel.w > 0.3).count(), count, "{raster:?}");
        }
    }
}

#[test]
fn an_orthographic_camera_keeps_the_width_at_any_distance() {
    let mut fixture = DrawFixture::new();
    fixture.set_strands(make_strands(
        [make_line(Vec3::new(0.0, -0.02, -0.5), Vec3::new(0.0, 0.02, 0.5), 5)],
        2.0 * PIXEL_SIZE,
    ));
    let half_extent = PIXEL_SIZE * IMAGE_SIZE as f32 / 2.0;
    for raster in RASTERS {
        let mut view = make_view(raster);
        view.camera.projection = Mat4::from_scale(Vec3::new(1.0 / half_extent, -1.0 / half_extent, -0.1));
        assert_relative_error(fixture.draw(&view).sum_coverage(), 80.0, 0.02, raster);
    }
}

#[test]
fn the_rasterisers_agree_and_are_deterministic() {
    let mut fixture = DrawFixture::new();
    fixture.set_strands(make_clump(2000, 0.1 * PIXEL_SIZE));
    let [mesh, compute] = RASTERS.map(|raster| {
        let image = fixture.draw(&make_view(raster));
        assert!(image == fixture.draw(&make_view(raster)), "{raster:?}");
        image
    });
    assert_relative_error(mesh.sum_coverage(), compute.sum_coverage(), 0.01, "area");
    assert!(compute_relative_difference(&mesh.downsample(2), &compute.downsample(2)) < 0.02);
}

#[test]
fn strands_of_thousands_of_points_are_all_drawn() {
    let mut fixture = DrawFixture::new();
    let position_of = |index: usize, y| Vec3::new((index as f32 * 2.0 - 31.5) * PIXEL_SIZE, y, 0.0);
    fixture.set_strands(make_strands(
        (0..32).map(|index| make_line(position_of(index, -0.02), position_of(index, 0.02), 3000)),
        0.5 * PIXEL_SIZE,
    ));
    for raster in RASTERS {
        let image = fixture.draw(&View { opaque: true, detail: Detail::Full, ..make_view(raster) });
        assert_eq!(image.sum_coverage(), 32.0 * 40.0, "{raster:?}");
    }
}

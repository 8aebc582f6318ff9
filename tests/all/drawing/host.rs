use cowlick::ash::vk;
use cowlick::glam::{DVec3, UVec2, Vec2, Vec3, Vec4};
use cowlick::{Camera, Error, Raster, Target, View};

use super::fixture::*;

fn set_vertical_strand(fixture: &mut DrawFixture) {
    fixture.set_strands(make_strands(
        [make_line(Vec3::new(0.0, -0.02, 0.0), Vec3::new(0.0, 0.02, 0.0), 4)],
        4.0 * PIXEL_SIZE,
    ));
}

fn compute_depth(camera: &Camera, distance: f32) -> f32 {
    camera.projection.project_point3(Vec3::NEG_Z * distance).z
}

#[test]
fn the_hosts_depth_occludes_hair_and_is_written_for_standard_and_reversed_depth() {
    let mut fixture = DrawFixture::new();
    fixture.writes_all_outputs = true;
    set_vertical_strand(&mut fixture);
    let mut standard = make_camera();
    (standard.projection.z_axis.z, standard.projection.w_axis.z) = (-10.0 / 9.9, -1.0 / 9.9);
    for camera in [make_camera(), standard] {
        for raster in RASTERS {
            let view = View { camera, ..make_view(raster) };
            fixture.scene_depth = Some(compute_depth(&camera, DISTANCE - 0.001));
            assert_eq!(fixture.draw(&view).sum_coverage(), 0.0, "{raster:?}");

            fixture.scene_depth = Some(compute_depth(&camera, DISTANCE + 0.001));
            let image = fixture.draw(&view);
            assert_relative_error(image.coverage.iter().sum(), 160.0, 0.01, raster);
            assert_relative_error(
                image.depth[image.get_centre_index()],
                compute_depth(&camera, DISTANCE),
                3e-5,
                raster,
            );
            assert_eq!(Some(image.depth[0]), fixture.scene_depth);
        }
    }
}

#[test]
fn motion_vectors_follow_the_hair_and_exclude_jitter() {
    let mut fixture = DrawFixture::new();
    fixture.writes_all_outputs = true;
    for (raster, opaque) in RASTERS.into_iter().flat_map(|raster| [(raster, false), (raster, true)]) {
        set_vertical_strand(&mut fixture);
        let view =
            View { jitter: Vec2::new(0.4, -0.3), previous_camera: Some(make_camera()), opaque, ..make_view(raster) };
        fixture.instances[0].transform.translation = DVec3::new(-3.0, 2.0, 0.0) * f64::from(PIXEL_SIZE);
        fixture.draw(&view);
        fixture.instances[0].transform.translation = DVec3::ZERO;
        let image = fixture.draw(&view);
        let motion = image.motion[image.get_centre_index()];
        assert!(motion.distance(Vec2::new(-3.0, -2.0)) < 0.02, "{raster:?}: {motion}");
    }
}

#[test]
fn a_part_follows_its_joint() {
    let mut fixture = DrawFixture::new();
    fixture.set_strands(make_clump(30, PIXEL_SIZE));
    let shift = Vec3::X * 5.0 * PIXEL_SIZE;
    fixture.instances[0].transform.translation = shift.as_dvec3();
    let moved = fixture.draw(&make_view(Raster::Compute));

    fixture.set_strands(make_clump(30, PIXEL_SIZE));
    fixture.instances[0].pose.joints = [-shift, shift].map(cowlick::glam::Affine3A::from_translation).into();
    fixture.instances[0].parts[0].joint = Some(1);
    let attached = fixture.draw(&make_view(Raster::Compute));
    assert!(compute_relative_difference(&attached.downsample(1), &moved.downsample(1)) < 0.02);
}

#[test]
fn jitter_moves_the_image() {
    let mut fixture = DrawFixture::new();
    set_vertical_strand(&mut fixture);
    let image = fixture.draw(&View { jitter: Vec2::new(0.25, 0.0), ..make_view(RASTERS[1]) });
    let edges = [image.colour[image.get_centre_index() - 2].w, image.colour[image.get_centre_index() + 2].w];
    assert!(Vec2::from(edges).distance(Vec2::new(0.75, 0.25)) < 0.01, "{edges:?}");
}

#[test]
fn ten_kilometres_away_the_image_is_the_same() {
    let mut fixture = DrawFixture::new();
    let [at_origin, far_from_origin] = [0.0, 1e4].map(|offset| {
        fixture.set_strands(make_clump(300, 0.2 * PIXEL_SIZE));
        let mut view = make_view(RASTERS[1]);
        fixture.instances[0].transform.translation += offset;
        view.camera.world_from_view.translation += offset;
        fixture.draw(&view).downsample(1)
    });
    assert!(compute_relative_difference(&far_from_origin, &at_origin) < 1e-3);
}

#[test]
fn no_hair_leaves_the_image_unchanged() {
    let mut fixture = DrawFixture::new();
    assert!(fixture.draw(&make_view(RASTERS[0])).colour.iter().all(|pixel| *pixel == Vec4::ZERO));
    set_vertical_strand(&mut fixture);
    fixture.instances[0].transform.translation.z = 50.0;
    assert!(fixture.draw(&make_view(RASTERS[0])).colour.iter().all(|pixel| *pixel == Vec4::ZERO));
}

#[test]
fn drawing_before_lighting_is_an_error() {
    let mut fixture = DrawFixture::new();
    set_vertical_strand(&mut fixture);
    let format = vk::Format::R16G16B16A16_SFLOAT;
    let colour = fixture.device.gpu().image("test", UVec2::splat(8), format, vk::ImageUsageFlags::STORAGE).unwrap();
    let result = fixture.device.run(|recorder| {
        fixture.hair.draw(recorder, &fixture.instances, &View::new(make_camera()), &Target::new(colour.view()))
    });
    assert!(matches!(result, Err(Error::Invalid(message)) if message.contains("Hair::light")));
}

#[test]
fn a_buffer_too_large_is_an_error_that_leaks_nothing() {
    let fixture = DrawFixture::new();
    let before = fixture.device.gpu().memory();
    let result = fixture.device.gpu().buffer::<u64>("huge", 1 << 50);
    assert!(matches!(result, Err(Error::OutOfMemory { what: "huge", .. })));
    assert_eq!(fixture.device.gpu().memory(), before);
}

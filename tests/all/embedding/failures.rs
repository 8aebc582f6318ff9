//! Invalid arguments, GPUs without optional features, allocation failures and a lost device.
//! The host checks for leaks as each test ends.

use cowlick::ash::vk;
use cowlick::glam::{Affine3A, UVec2, Vec2, Vec3};
use cowlick::gpu::{Address, Gpu, HostDevice};
use cowlick::*;

use super::driver::{IS_DEVICE_LOST, fail_after};
use super::fixture::{HairFixture, create_clump_instance, sum_coverage};
use super::host::{DEFAULT_CONFIG, Host, HostConfig};
use crate::drawing::fixture::{make_camera, make_view};

#[track_caller]
pub fn assert_invalid<T>(result: Result<T>, expected_text: &str) {
    match result {
        Err(Error::Invalid(text)) => {
            assert!(text.contains(expected_text), "{text:?} does not contain {expected_text:?}")
        }
        other => panic!("expected Error::Invalid with {expected_text:?}, got {:?}", other.err()),
    }
}

/// Runs `work` with the allocating call at `call_index` set to fail, and returns whether that call was reached.
/// `work` may report `OutOfMemory` only in that case.
#[track_caller]
fn run_with_failure<T>(call_index: usize, work: impl FnOnce() -> Result<T>) -> bool {
    fail_after(Some(call_index));
    let result = work();
    let driver_failed = fail_after(None).is_none();
    match result {
        Ok(_) => (),
        Err(Error::OutOfMemory { .. }) if driver_failed => (),
        Err(error) => panic!("call {call_index}: {error:?}"),
    }
    driver_failed
}

#[test]
fn invalid_values_are_errors_that_name_their_cause() {
    let mut host = Host::new(DEFAULT_CONFIG);
    let gpu = host.create_gpu();
    type Invalidate = fn(&mut HairFixture, &mut View);
    let cases: [(&str, Invalidate); 11] = [
        ("seconds", |fixture, _| fixture.seconds = -1.0),
        ("transform", |fixture, _| fixture.instances[0].transform.translation.x = f64::NAN),
        ("joint", |fixture, _| fixture.instances[0].pose.joints = vec![Affine3A::NAN]),
        ("morph", |fixture, _| fixture.instances[0].pose.morph_weights = vec![1.0]),
        ("surface", |fixture, _| {
            // SAFETY: the address is never dereferenced, because the instance has no surface and is rejected.
            let vertices = unsafe { HostVertices::new(Address(256), 12) };
            fixture.instances[0].pose.vertices = vertices.ok()
        }),
        ("radius", |fixture, _| fixture.instances[0].colliders = vec![Collider::sphere(Vec3::ZERO, -1.0)]),
        ("drag", |fixture, _| fixture.instances[0].parts[0].physics.drag = -1.0),
        ("roughness", |fixture, _| fixture.instances[0].parts[0].material.longitudinal_roughness = f32::NAN),
        ("lights", |fixture, _| fixture.lights.lights = vec![fixture.lights.lights[0]; MAX_LIGHTS + 1]),
        ("jitter", |_, view| view.jitter = Vec2::NAN),
        ("projection", |_, view| view.camera.projection *= 0.0),
    ];
    for (expected_text, invalidate) in cases {
        let mut fixture = HairFixture::new(&gpu).unwrap();
        let mut view = make_view(Raster::Compute);
        invalidate(&mut fixture, &mut view);
        assert_invalid(fixture.render_images(&mut host, &[view]), expected_text);
    }
    // SAFETY: the call fails, so the address is never dereferenced.
    assert_invalid(unsafe { HostVertices::new(Address(256), 14) }, "stride");
    // SAFETY: the call fails before it creates anything.
    assert_invalid(
        unsafe { Gpu::new(HostDevice { frames_in_flight: 0, ..host.describe_device() }) },
        "frames_in_flight",
    );
    // SAFETY: as above.
    assert_invalid(unsafe { Gpu::new(HostDevice { queue_families: &[99], ..host.describe_device() }) }, "family 99");
}

#[test]
fn errors_name_the_instance_and_the_part() {
    let mut host = Host::new(DEFAULT_CONFIG);
    let gpu = host.create_gpu();
    type Invalidate = fn(&mut Instance);
    let cases: [(&str, Invalidate); 5] = [
        ("instance 1: Instance::transform must be finite", |instance| instance.transform.translation.x = f64::NAN),
        ("instance 1: part 0: drag", |instance| instance.parts[0].physics.drag = -1.0),
        ("instance 1: part 0: material", |instance| instance.parts[0].material.longitudinal_roughness = f32::NAN),
        ("instance 1: part 0: guide_ratio, segments", |instance| instance.parts[0].physics.segments = 3),
        ("instance 1: part 0: guide_ratio, segments", |instance| instance.parts[0].physics.guide_ratio = 3),
    ];
    for (expected_text, invalidate) in cases {
        let mut fixture = HairFixture::new(&gpu).unwrap();
        fixture.instances.push(create_clump_instance(&gpu, 3).unwrap());
        fixture.render_images(&mut host, &[]).unwrap();
        invalidate(&mut fixture.instances[1]);
        assert_invalid(fixture.render_images(&mut host, &[]), expected_text);
    }
}

#[test]
fn calls_out_of_order_and_hair_of_another_gpu_are_errors() {
    let mut host = Host::new(DEFAULT_CONFIG);
    let gpu = host.create_gpu();
    let other_gpu = host.create_gpu();
    let mut fixture = HairFixture::new(&gpu).unwrap();
    let view = make_view(Raster::Compute);
    let world = World::default();
    fixture.submit_frame(&mut host, &[]).unwrap();
    host.run_frame(&gpu, |[commands, _]| {
        // SAFETY: `Host::run_frame` provides a recording command buffer, and submits it once.
        let recorder = &mut unsafe { gpu.record(commands) };
        assert_invalid(fixture.draw(recorder, &view), "Hair::light");
        fixture.instances.push(create_clump_instance(&gpu, 3).unwrap());
        assert_invalid(fixture.hair.light(recorder, &fixture.instances, &fixture.lights), "Hair::simulate");
        fixture.hair.simulate(recorder, &mut fixture.instances, &world, 0.0).unwrap();
        fixture.hair.light(recorder, &fixture.instances, &fixture.lights).unwrap();
        for index in [0, 2] {
            fixture.instances.insert(index, Instance::new(Vec::new()));
            assert_invalid(fixture.draw(recorder, &view), "same instances");
            fixture.instances.remove(index);
        }
        fixture.instances.pop();
        assert_invalid(fixture.draw(recorder, &view), "same instances");

        let too_short = gpu.buffer::<Vec3>("points", 1).unwrap();
        assert_invalid(fixture.hair.export(recorder, &fixture.instances[0], 0, &too_short), "points");
        assert_invalid(fixture.hair.export(recorder, &fixture.instances[0], 7, &too_short), "part");
        let foreign = other_gpu.buffer::<Vec3>("points", 1000).unwrap();
        assert_invalid(fixture.hair.export(recorder, &fixture.instances[0], 0, &foreign), "another Gpu");
        assert_invalid(
            fixture.hair.simulate(recorder, &mut [create_clump_instance(&other_gpu, 3).unwrap()], &world, 0.0),
            "another Gpu",
        );
        assert_invalid(Hair::new(&other_gpu).unwrap().simulate(recorder, &mut [], &world, 0.0), "another Gpu");
    });
    host.wait_for_all_frames();
}

#[test]
fn a_gpu_without_mesh_shaders_or_timestamps_draws_in_compute() {
    let mut host = Host::new(HostConfig { mesh_shaders: false, timestamps: false, ..DEFAULT_CONFIG });
    let mut fixture = HairFixture::new(&host.create_gpu()).unwrap();
    assert!(matches!(fixture.submit_frame(&mut host, &[make_view(Raster::Mesh)]), Err(Error::Unsupported(_))));
    assert!(sum_coverage(&fixture.render_images(&mut host, &[View::new(make_camera())]).unwrap()[0]) > 500.0);
    assert!(fixture.gpu.times().passes.is_empty());
    let image =
        fixture.gpu.image("blocks", UVec2::splat(4), vk::Format::BC1_RGB_UNORM_BLOCK, vk::ImageUsageFlags::STORAGE);
    assert!(matches!(image, Err(Error::Unsupported(text)) if text.contains("BC1")));
}

#[test]
fn a_gpu_without_half_floats_draws_the_same_colours() {
    let [with_halves, without_halves] = [true, false].map(|half_floats| {
        let mut host = Host::new(HostConfig { half_floats, ..DEFAULT_CONFIG });
        let mut fixture = HairFixture::new(&host.create_gpu()).unwrap();
        fixture
            .render_images(&mut host, &[View { detail: Detail::Full, ..make_view(Raster::Compute) }])
            .unwrap()
            .remove(0)
    });
    let total_radiance: f32 = without_halves.iter().map(|pixel| pixel.truncate().element_sum()).sum();
    let difference: f32 = with_halves.iter().zip(&without_halves).map(|(a, b)| (a - b).abs().element_sum()).sum();
    assert!(difference < 0.005 * total_radiance, "{difference} of {total_radiance}");
}

#[test]
fn any_failed_allocation_leaks_nothing_and_the_next_frame_is_correct() {
    let mut host = Host::new(DEFAULT_CONFIG);
    // SAFETY: the description is accurate, and each `Gpu` drops without recording.
    let create_gpu = || unsafe { Gpu::new(host.describe_device()) };
    assert!((0..).take_while(|call| run_with_failure(*call, create_gpu)).count() >= 3);

    let gpu = host.create_gpu();
    let views = [make_view(Raster::Compute)];
    let create_paused_fixture = || HairFixture::new(&gpu).map(|fixture| HairFixture { seconds: 0.0, ..fixture });
    // One frame is retried until it succeeds, so that pipeline creation fails too.
    let mut fixture = create_paused_fixture().unwrap();
    assert!(
        (0..)
            .take_while(|call| run_with_failure(call % 2 + call / 8, || fixture.render_images(&mut host, &views)))
            .count()
            > 20
    );
    let after_failures = fixture.render_images(&mut host, &views).unwrap();
    drop(fixture);
    let expected = create_paused_fixture().unwrap().render_images(&mut host, &views).unwrap();
    assert!(sum_coverage(&expected[0]) > 500.0 && after_failures == expected);
    host.free_dropped_resources(&gpu);

    let baseline_memory = gpu.memory();
    assert!((0..).take_while(|call| run_with_failure(*call, create_paused_fixture)).count() > 5);
    for call in 0.. {
        let mut fixture = create_paused_fixture().unwrap();
        let has_failed = run_with_failure(call, || fixture.render_images(&mut host, &views));
        assert!(fixture.render_images(&mut host, &views).unwrap() == expected, "call {call}");
        drop(fixture);
        host.free_dropped_resources(&gpu);
        assert_eq!(gpu.memory(), baseline_memory, "call {call}");
        if !has_failed {
            return assert!(call > 10);
        }
    }
}

#[test]
fn a_lost_device_is_an_error_and_resources_can_still_be_dropped() {
    let mut host = Host::new(HostConfig { timestamps: true, ..DEFAULT_CONFIG });
    let mut fixture = HairFixture::new(&host.create_gpu()).unwrap();
    fixture.submit_frame(&mut host, &[]).unwrap();
    IS_DEVICE_LOST.set(true);
    assert!(matches!(fixture.render_images(&mut host, &[]), Err(Error::DeviceLost)));
    IS_DEVICE_LOST.set(false);
}

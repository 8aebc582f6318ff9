//! What safe code can do with images, buffers and the host's allocator.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;

use cowlick::ash::vk::{Format, ImageUsageFlags};
use cowlick::glam::{DMat4, UVec2};
use cowlick::gpu::{Attachment, Binding, Filter, Graphics, Headless, Pass};
use cowlick::*;

use super::failures::assert_invalid;
use super::fixture::{COLOUR_FORMAT, HairFixture, create_clump_instance, create_storage_image};
use super::host::{DEFAULT_CONFIG, Host};
use crate::drawing::fixture::{IMAGE_SIZE, make_view};

#[test]
fn a_dropped_image_or_a_wrong_format_or_usage_is_an_error() {
    let mut host = Host::new(DEFAULT_CONFIG);
    let gpu = host.create_gpu();
    let other_gpu = host.create_gpu();
    let mut fixture = HairFixture::new(&gpu).unwrap();
    let view = make_view(Raster::Compute);
    let dropped = create_storage_image(&gpu, COLOUR_FORMAT).unwrap().view();
    fixture.render_images(&mut host, &[]).unwrap();
    let [colour, rgba8, depth] = [COLOUR_FORMAT, Format::R8G8B8A8_UNORM, Format::R32_SFLOAT]
        .map(|format| create_storage_image(&gpu, format).unwrap());
    let foreign = create_storage_image(&other_gpu, COLOUR_FORMAT).unwrap();
    let unwritable = gpu.image("sampled", UVec2::splat(IMAGE_SIZE), COLOUR_FORMAT, ImageUsageFlags::empty()).unwrap();
    let invalid_images = [
        (dropped, "dropped"),
        (foreign.view(), "another Gpu"),
        (rgba8.view(), "R8G8B8A8_UNORM"),
        (unwritable.view(), "STORAGE"),
    ];
    host.run_frame(&gpu, |[commands, _]| {
        // SAFETY: `Host::run_frame` provides a recording command buffer, and submits it once.
        let recorder = &mut unsafe { gpu.record(commands) };
        let HairFixture { hair, instances, lights, .. } = &mut fixture;
        hair.light(recorder, instances, lights).unwrap();
        for (image, expected_text) in invalid_images {
            assert_invalid(hair.draw(recorder, instances, &view, &Target::new(image)), expected_text);
            assert_invalid(hair.shadow(recorder, instances, &view, depth.view(), 0, image), expected_text);
        }
        let valid_target = Target::new(colour.view());
        let targets = [
            (Target { scene_depth: Some(dropped), ..valid_target }, "scene_depth"),
            (Target { depth: Some(colour.view()), ..valid_target }, "Target::depth"),
            (Target { motion: Some(depth.view()), ..valid_target }, "motion"),
            (Target { coverage: Some(rgba8.view()), ..valid_target }, "coverage"),
        ];
        for (target, expected_text) in targets {
            assert_invalid(hair.draw(recorder, instances, &view, &target), expected_text);
        }
        assert_invalid(hair.shadow(recorder, instances, &view, dropped, 0, colour.view()), "depth image");
        let singular_view = View::new(Camera { projection: view.camera.projection * 0.0, ..view.camera });
        assert_invalid(hair.shadow(recorder, instances, &singular_view, depth.view(), 0, colour.view()), "projection");
        lights.lights[0].shadow_map =
            Some(ShadowMap { depth: dropped, clip_from_world: DMat4::IDENTITY, reversed_depth: true });
        assert_invalid(hair.light(recorder, instances, lights), "light 0: ShadowMap::depth");
    });
    host.wait_for_all_frames();
}

#[test]
fn image_uploads_and_copies_check_the_byte_size() {
    let mut device = Headless::new(true).unwrap();
    let gpu = device.gpu().clone();
    let size = UVec2::splat(2);
    assert_invalid(gpu.image_from("short", size, Format::R32G32B32A32_SFLOAT, &[0u8; 4]), "1 bytes");
    let texels = [1u64, 2, 3, 4];
    let image = gpu.image_from("wide", size, COLOUR_FORMAT, &texels).unwrap();
    let [short, enough] = [7, 8].map(|words| gpu.readback::<u32>("words", words).unwrap());
    let copy = |pass: &Pass| {
        pass.copy_image(&image, enough.buffer());
        Ok(catch_unwind(AssertUnwindSafe(|| pass.copy_image(&image, short.buffer()))))
    };
    assert!(device.run(|recorder| recorder.pass("copy", copy)).unwrap().is_err());
    assert_eq!(enough.read(), bytemuck::cast_slice::<_, u32>(&texels));
}

#[test]
fn a_readback_in_reused_memory_starts_as_zeros() {
    let mut host = Host::new(DEFAULT_CONFIG);
    let mut fixture = HairFixture::new(&host.create_gpu()).unwrap();
    let gpu = fixture.gpu.clone();
    // Its staging buffer comes from the same heap as readback buffers.
    drop(gpu.buffer_from("ones", &[u32::MAX; 1 << 16]).unwrap());
    host.free_dropped_resources(&gpu);
    fixture.render_images(&mut host, &[]).unwrap();
    assert_eq!(fixture.instances[0].guide_resets(), 0);
    assert!(gpu.readback::<u32>("zeros", 1 << 12).unwrap().read().iter().all(|word| *word == 0));
}

#[test]
fn a_new_groom_drops_while_the_host_holds_its_allocator_and_another_thread_waits_for_it() {
    let device = Headless::new(true).unwrap();
    let gpu = device.gpu();
    let (sender, receiver) = mpsc::channel();
    let instance = create_clump_instance(gpu, 3).unwrap();
    let allocator_guard = device.allocator().lock().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| gpu.buffer::<u32>("waiting", 1).unwrap());
        scope.spawn(move || {
            drop(instance);
            sender.send(())
        });
        let result = receiver.recv_timeout(Duration::from_secs(60));
        drop(allocator_guard);
        result.expect("timed out: dropping the instance blocked on the allocator");
    });
}

#[test]
fn a_pass_rejects_invalid_bindings_and_render_passes() {
    let mut device = Headless::new(true).unwrap();
    let size = UVec2::splat(4);
    let image = device.gpu().image("target", size, COLOUR_FORMAT, ImageUsageFlags::COLOR_ATTACHMENT).unwrap();
    let attachment = Some(Attachment { image: image.view(), clear: None });
    let panics = |command: &dyn Fn()| catch_unwind(AssertUnwindSafe(command)).is_err();
    let record = |pass: &Pass| {
        assert!(panics(&|| pass.bind_compute_images(&[Binding::Sampled(12, image.view(), Filter::Nearest)])));
        assert!(panics(&|| pass.bind_compute_images(&[Binding::Storage(12, image.view())])));
        assert!(panics(&|| drop(pass.render(size, None, attachment, || Ok(())))));
        assert_invalid(pass.render(2 * size, attachment, None, || Ok(())), "got [8, 8]");
        pass.render(size, attachment, None, || {
            assert!(panics(&|| pass.barrier()));
            assert_invalid(pass.draw(Graphics::default(), &0u32, None, 3, 1), "VERTEX");
            Ok(())
        })
    };
    device.run(|recorder| recorder.pass("invalid commands", record)).unwrap();
}

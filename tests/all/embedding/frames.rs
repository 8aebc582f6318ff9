//! Frames in flight, queues, and instances that are added and removed.

use cowlick::glam::{DVec3, Vec4};
use cowlick::{Raster, Solver};

use super::fixture::{HairFixture, create_clump_instance, sum_coverage};
use super::host::{DEFAULT_CONFIG, Host, HostConfig};
use crate::drawing::fixture::{assert_relative_error, make_matt_material, make_view};

/// The host's allocator counts a little more: the padding between resources.
fn sum_reported_bytes(fixture: &HairFixture) -> f32 {
    fixture.gpu.memory().iter().map(|(_, bytes)| bytes).sum::<u64>() as f32
}

/// Renders a clump that swings, while a second is added, replaced and dropped.
fn render_sequence(host: &mut Host) -> Vec<Vec<Vec4>> {
    let mut fixture = HairFixture::new(&host.create_gpu()).unwrap();
    let mut images = Vec::new();
    for frame in 0..10 {
        fixture.instances[0].transform.translation = DVec3::X * 0.01 * f64::from(frame).sin();
        if frame % 3 == 2 {
            fixture.instances.truncate(1);
            fixture
                .instances
                .extend((frame < 8).then(|| create_clump_instance(&fixture.gpu, 10 + frame as usize).unwrap()));
        }
        images.extend(fixture.submit_frame(host, &[make_view(Raster::Compute)]).unwrap());
    }
    host.wait_for_all_frames();
    images.iter().map(|image| image.read()).collect()
}

#[test]
fn frames_in_flight_and_a_queue_for_simulation_do_not_change_the_images() {
    let expected = render_sequence(&mut Host::new(DEFAULT_CONFIG));
    assert!(expected.iter().all(|image| sum_coverage(image) > 500.0));
    assert!(expected.windows(2).all(|pair| pair[0] != pair[1]));
    for (frames_in_flight, uses_async_compute) in [(2, true), (4, false)] {
        let mut host = Host::new(HostConfig { frames_in_flight, uses_async_compute, ..DEFAULT_CONFIG });
        println!("{:?} runs on the queue families {:?}", host.config, host.families);
        assert!(render_sequence(&mut host) == expected, "{:?}", host.config);
    }
}

#[test]
fn replacing_grooms_for_ten_thousand_frames_uses_constant_memory() {
    const FRAME_COUNT: usize = 10_000;
    const FRAMES_PER_CYCLE: usize = 1_000;
    let mut host = Host::new(HostConfig { frames_in_flight: 3, ..DEFAULT_CONFIG });
    let mut fixture = HairFixture::new(&host.create_gpu()).unwrap();
    fixture.instances.clear();
    let mut memory_samples = Vec::new();
    for frame in 0..FRAME_COUNT {
        // Most frames have a cheap groom and no view. One per cycle runs every pass.
        let runs_every_pass = frame % FRAMES_PER_CYCLE == FRAMES_PER_CYCLE / 2;
        let mut instance = create_clump_instance(&fixture.gpu, 1 + frame % 5).unwrap();
        if !runs_every_pass {
            let part = &mut instance.parts[0];
            part.physics.solver = if frame % 10 == 0 { Solver::Verlet } else { Solver::None };
            part.physics.volume = 0.0;
            part.material = make_matt_material([0.5; 3]);
        }
        fixture.instances = vec![instance];
        fixture.submit_frame(&mut host, runs_every_pass.then(|| make_view(Raster::Compute)).as_slice()).unwrap();
        if frame % FRAMES_PER_CYCLE == FRAMES_PER_CYCLE - 1 {
            let [allocated_bytes, reserved_bytes] = host.get_allocated_bytes();
            memory_samples.push((fixture.gpu.memory(), reserved_bytes));
            assert_relative_error(sum_reported_bytes(&fixture), allocated_bytes as f32, 0.001, "memory");
        }
    }
    host.wait_for_all_frames();
    assert!(memory_samples.iter().all(|sample| *sample == memory_samples[0]), "{memory_samples:?}");
}

#[test]
fn passes_are_timed_and_memory_is_counted_as_the_hosts_allocator_counts_it() {
    let mut host = Host::new(HostConfig { timestamps: true, ..DEFAULT_CONFIG });
    let mut fixture = HairFixture::new(&host.create_gpu()).unwrap();
    (0..2).for_each(|_| drop(fixture.render_images(&mut host, &[make_view(Raster::Compute)]).unwrap()));
    let times = fixture.gpu.times();
    assert_eq!(times.frame, 1);
    assert!(times.passes.iter().any(|(name, milliseconds)| *name == "resolve" && *milliseconds > 0.0));
    assert_relative_error(sum_reported_bytes(&fixture), host.get_allocated_bytes()[0] as f32, 0.01, "memory");
}

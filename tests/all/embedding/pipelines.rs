//! When pipelines are compiled, and with which cache.

use cowlick::ash::vk;
use cowlick::gpu::{Gpu, Headless, HostDevice, Recorder};
use cowlick::*;

use super::driver::get_last_pipeline_cache;
use super::fixture::HairFixture;
use super::host::{DEFAULT_CONFIG, Host};
use crate::drawing::fixture::make_view;

#[test]
fn pipelines_are_created_with_the_hosts_cache() {
    let mut host = Host::new(DEFAULT_CONFIG);
    let device = host.describe_device().device.clone();
    // SAFETY: the device is alive, and the cache has no initial data.
    let pipeline_cache =
        unsafe { device.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default(), None) }.unwrap();
    // SAFETY: the description is accurate, and the cache is destroyed after `gpu` drops.
    let gpu = unsafe { Gpu::new(HostDevice { pipeline_cache, ..host.describe_device() }) }.unwrap();
    HairFixture::new(&gpu).unwrap().render_images(&mut host, &[]).unwrap();
    drop(gpu);
    // SAFETY: the `Gpu` that used the cache has been dropped.
    unsafe { device.destroy_pipeline_cache(pipeline_cache, None) };
    assert_eq!(get_last_pipeline_cache(), pipeline_cache);
}

#[test]
fn after_precompilation_only_a_new_kind_of_view_compiles_pipelines() {
    let mut device = Headless::new(true).unwrap();
    let gpu = device.gpu().clone();
    Hair::compile_pipelines(&gpu).unwrap();
    let mut fixture = HairFixture::new(&gpu).unwrap();
    let mut frame_compiles_pipelines = |fixture: &mut HairFixture, view: Option<View>| {
        let previous_count = gpu.pipeline_count();
        let record_frame = |recorder: &mut Recorder| {
            fixture.hair.simulate(recorder, &mut fixture.instances, &World::default(), fixture.seconds)?;
            fixture.hair.light(recorder, &fixture.instances, &fixture.lights)?;
            view.map(|view| fixture.draw(recorder, &view)).transpose()
        };
        device.run(record_frame).unwrap();
        gpu.pipeline_count() > previous_count
    };
    let view = make_view(Raster::Compute);
    assert!(!frame_compiles_pipelines(&mut fixture, None));
    assert!(frame_compiles_pipelines(&mut fixture, Some(view)));
    let changes: [fn(&mut Instance); 5] = [
        |instance| instance.pixels_per_metre = 5.0,
        |instance| instance.pixels_per_metre = f32::INFINITY,
        |instance| instance.teleport(),
        |instance| instance.parts[0].physics.solver = Solver::Verlet,
        |instance| instance.parts[0].physics.volume = 0.0,
    ];
    for (index, change) in changes.into_iter().enumerate() {
        change(&mut fixture.instances[0]);
        assert!(!frame_compiles_pipelines(&mut fixture, Some(View { detail: Detail::Full, ..view })), "change {index}");
    }
}

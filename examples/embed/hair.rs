//! Every call that the engine makes to cowlick.

use ash::vk;
use cowlick::gpu::{Gpu, HostDevice, ImageView, Support};
use cowlick::{Hair, Target, choose_detail, scene::Scene};

use super::{Result, engine::Engine, renderer::Renderer};

pub fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    info: vk::DeviceCreateInfo,
    host_extensions: &[&std::ffi::CStr],
) -> Result<(ash::Device, Support)> {
    // SAFETY: `physical` belongs to `instance`, which was created for Vulkan 1.3.
    let support = unsafe { Support::query(instance, physical)? };
    let extensions: Vec<_> = support.extensions().iter().chain(host_extensions).map(|name| name.as_ptr()).collect();
    let mut features = support.features();
    // SAFETY: the engine built the chain of `info` with `push_next`.
    let info = unsafe { features.add_to(info.enabled_extension_names(&extensions)) };
    // SAFETY: `info` enables only what the device supports.
    Ok((unsafe { instance.create_device(physical, &info, None)? }, support))
}

pub fn load_scene(engine: &Engine, input: &str) -> Result<(Gpu, Hair, Scene)> {
    let host = HostDevice {
        instance: &engine.instance,
        device: &engine.device,
        support: engine.support,
        allocator: engine.allocator(),
        pipeline_cache: vk::PipelineCache::null(),
        frames_in_flight: Engine::FRAMES_IN_FLIGHT,
        queue_families: &[engine.queue_family],
        debug_labels: false,
    };
    // SAFETY: the fields are as documented, and `run` waits for the device and drops the `Gpu` before it.
    let gpu = unsafe { Gpu::new(host)? };
    Ok((gpu.clone(), Hair::new(&gpu)?, Scene::open(&gpu, input)?))
}

/// Records a frame, once the engine has waited for the one that last used `commands`.
pub fn record(gpu: &Gpu, hair: &mut Hair, scene: &mut Scene, host: &Renderer, commands: vk::CommandBuffer) -> Result {
    let view = scene.view(host.size);
    // SAFETY: `commands` is recording outside a render pass, and the engine submits it once.
    let recorder = || unsafe { gpu.record(commands) };
    // SAFETY: the renderer's images have this size, stay in `GENERAL`, and outlive the frame.
    let wrap_view = |image| unsafe { ImageView::new(image, vk::ImageLayout::GENERAL, host.size) };
    let depth = wrap_view(host.depth.view);
    let target = Target { scene_depth: Some(depth), ..Target::new(wrap_view(host.colour.view)) };
    // SAFETY: the engine has waited for the frame `FRAMES_IN_FLIGHT` earlier.
    unsafe { gpu.begin_frame() };
    scene.pose(gpu.frame() as f64 / 60.0);
    choose_detail(&mut scene.instances, &[(view, host.size)]);
    hair.simulate(&mut recorder(), &mut scene.instances, &scene.world, 1.0 / 60.0)?;
    hair.light(&mut recorder(), &scene.instances, &scene.lights)?;
    host.draw_depth(commands, scene, &view.camera);
    hair.shadow(&mut recorder(), &scene.instances, &view, depth, 0, wrap_view(host.hair_shadow.view))?;
    host.draw_colour(commands, scene, &view.camera);
    Ok(hair.draw(&mut recorder(), &scene.instances, &view, &target)?)
}

//! Renders the scene on demand, in one view or in two that compare guide ratios.

use anyhow::Result;
use cowlick::gpu::{Gpu, ImageView, Recorder};
use cowlick::scene::{Assets, Scene};
use cowlick::{Camera, DebugView, Detail, Raster, View};
use glam::UVec2;

use super::files::Screenshot;
use super::gpu_timings::VIEW_SEPARATOR_PASS;
use super::playback::Tick;
use super::tools::Tools;
use cowlick::offline::SceneRunner;
use cowlick::offline::download_image;

/// Rendering options that are not part of the scene file.
#[derive(Clone, Copy, PartialEq)]
pub struct RenderOptions {
    pub debug_view: Option<DebugView>,
    pub detail: Detail,
    pub raster: Option<Raster>,
    /// Render target size over viewport size, on each axis.
    pub resolution_scale: f32,
}

/// What the UI requests for one frame.
#[derive(Clone, Copy, PartialEq)]
pub struct ViewRequest {
    pub camera: Camera,
    /// The size of each view's image, in pixels.
    pub image_size: UVec2,
    pub options: RenderOptions,
}

#[derive(Default)]
pub struct SceneViews {
    runners: Vec<SceneRunner>,
    /// The last image of each runner.
    images: Vec<ImageView>,
    /// The request that `images` were rendered for. `None` if the scene has changed since.
    rendered_request: Option<ViewRequest>,
    /// [`Gpu::frame`] when `images` were rendered.
    rendered_frame: u64,
}

impl SceneViews {
    pub fn scenes(&self) -> impl ExactSizeIterator<Item = &Scene> {
        self.runners.iter().map(|runner| &runner.scene)
    }

    /// The scene of the left or only view. `None` until the first load completes.
    pub fn primary_scene(&self) -> Option<&Scene> {
        self.scenes().next()
    }

    pub fn images(&self) -> &[ImageView] {
        &self.images
    }

    /// Whether more frames are needed to read back the timestamps of the last rendered frame.
    pub fn has_pending_timestamps(&self, gpu: &Gpu) -> bool {
        gpu.frame() <= self.rendered_frame + gpu.frames_in_flight() as u64
    }

    /// Restarts all views from rest together, so that they get the same wind gusts.
    pub fn restart(&mut self, gpu: &Gpu, assets: Vec<Assets>) -> Result<()> {
        let runners =
            assets.into_iter().map(|assets| SceneRunner::new(gpu, Scene::new(assets))).collect::<Result<_, _>>()?;
        *self = Self { runners, ..Self::default() };
        Ok(())
    }

    /// Applies edited settings. The simulation continues unless the comparison has changed.
    pub fn update_assets(&mut self, gpu: &Gpu, assets: Vec<Assets>) -> Result<()> {
        let get_ratio = |assets: &Assets| assets.file().grooms.first().map(|groom| groom.physics.guide_ratio);
        let has_same_ratios = self.scenes().map(|scene| get_ratio(scene.assets())).eq(assets.iter().map(get_ratio));
        if self.runners.len() != assets.len() || (assets.len() > 1 && !has_same_ratios) {
            return self.restart(gpu, assets);
        }
        self.runners.iter_mut().zip(assets).for_each(|(runner, assets)| runner.scene.replace_assets(assets));
        self.rendered_request = None;
        Ok(())
    }

    /// Simulates and renders each view. It records nothing if `images` are up to date and no screenshot is taken.
    pub fn record_frame(
        &mut self,
        recorder: &mut Recorder,
        request: ViewRequest,
        tick: Tick,
        tools: &Tools,
        takes_screenshot: bool,
    ) -> Result<Option<Screenshot>> {
        let is_up_to_date =
            self.rendered_request.replace(request) == Some(request) && tick.frame_time.step == 0.0 && !tick.is_seek;
        if is_up_to_date && !takes_screenshot {
            return Ok(None);
        }
        self.images.clear();
        self.rendered_frame = recorder.gpu().frame();
        let ViewRequest { camera, image_size, options: RenderOptions { debug_view, detail, raster, .. } } = request;
        let is_comparing = self.runners.len() > 1;
        let mut readbacks = Vec::new();
        for (view_index, runner) in self.runners.iter_mut().enumerate() {
            if view_index > 0 {
                recorder.pass(VIEW_SEPARATOR_PASS, |_| Ok(()))?;
            }
            if tick.is_seek {
                runner.scene.instances.iter_mut().for_each(|instance| instance.teleport());
            }
            let view = View { camera, debug: debug_view, detail, raster, ..runner.scene.view(image_size) };
            // Simulation LOD would reduce the guide counts that are being compared.
            let lod_views = if is_comparing { &[][..] } else { &[(view, image_size)] };
            let restore_scene = tools.apply_to_scene(&mut runner.scene);
            let mut render_view = || -> Result<ImageView> {
                runner.advance(recorder, tick.frame_time, lod_views)?;
                runner.light(recorder)?;
                let image = &runner.draw(recorder, &view, image_size)?.display;
                if takes_screenshot {
                    let pixel_count = image_size.element_product() as usize;
                    let readback = recorder.gpu().readback("stage screenshot", pixel_count)?;
                    download_image(recorder, image, &readback)?;
                    readbacks.push(readback);
                }
                Ok(image.view())
            };
            let result = render_view();
            restore_scene(&mut runner.scene);
            self.images.push(result?);
        }
        Ok(takes_screenshot.then_some(Screenshot { image_size, readbacks }))
    }
}

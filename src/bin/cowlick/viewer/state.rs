//! The viewer's application state, and its update from background work.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cowlick::gpu::{Gpu, Headless, ImageView, Recorder};

use super::document::Document;
use super::files::{LoadReason, LoadedScene, Loader, Screenshot, ScreenshotWriter};
use super::gpu_timings::GpuTimings;
use super::options::ViewerOptions;
use super::panels::PanelState;
use super::playback::{Playback, Tick};
use super::scene_views::{RenderOptions, SceneViews, ViewRequest};
use super::status::StatusMessages;
use super::tools::Tools;

/// All of the viewer's state except its window. `command` and `panels` add the methods that handle input.
pub struct Viewer {
    pub gpu: Gpu,
    pub device_name: String,
    pub document: Document,
    pub loader: Loader,
    pub scene_views: SceneViews,
    pub render_options: RenderOptions,
    pub playback: Playback,
    pub tools: Tools,
    pub gpu_timings: GpuTimings,
    pub panels: PanelState,
    pub status: StatusMessages,
    /// What the UI has requested for this frame.
    pub pending_frame: Option<(ViewRequest, Tick)>,
    /// A screenshot is deferred until all earlier edits have loaded.
    pub is_screenshot_requested: bool,
    /// A save is deferred until all earlier edits have loaded.
    pub pending_save_path: Option<PathBuf>,
    /// Recorded in this frame, and readable once the frame has finished.
    recorded_screenshot: Option<Screenshot>,
    screenshot_writer: ScreenshotWriter,
    pub quit_state: QuitState,
}

#[derive(Clone, Copy, PartialEq)]
pub enum QuitState {
    Running,
    /// The dialog about unsaved changes is open.
    Confirming,
    QuitAfterSave,
    Quit,
}

impl Viewer {
    pub fn new(device: &Headless, options: &ViewerOptions) -> Self {
        Self {
            gpu: device.gpu().clone(),
            device_name: device.name().into(),
            document: Document::default(),
            loader: Loader::new(device.gpu(), options.input.clone()),
            scene_views: SceneViews::default(),
            render_options: RenderOptions {
                debug_view: None,
                detail: options.detail,
                raster: options.raster,
                resolution_scale: 1.0,
            },
            playback: Playback::new(!options.is_paused),
            tools: Tools::default(),
            gpu_timings: GpuTimings::default(),
            panels: PanelState::default(),
            status: StatusMessages::default(),
            pending_frame: None,
            is_screenshot_requested: false,
            pending_save_path: None,
            recorded_screenshot: None,
            screenshot_writer: ScreenshotWriter::default(),
            quit_state: QuitState::Running,
        }
    }

    pub fn format_window_title(&self) -> String {
        match self.document.revision().name.as_str() {
            "" => "cowlick".into(),
            name => format!("{name}{} - cowlick", if self.document.is_modified() { "*" } else { "" }),
        }
    }

    pub fn request_quit(&mut self) {
        self.quit_state = if self.document.is_modified() { QuitState::Confirming } else { QuitState::Quit };
    }

    pub fn has_quit(&self) -> bool {
        self.quit_state == QuitState::Quit
    }

    /// Applies finished loads, screenshots and saves, and returns whether the window needs a redraw.
    ///
    /// It fails only if the initial scene fails to load, because there is then no scene to fall back on.
    pub fn poll_background_work(&mut self) -> Result<bool> {
        let was_loading = self.loader.get_progress().is_some();
        let mut results = Vec::new();
        if let Some(load_result) = self.loader.poll(&mut self.document) {
            results.push(load_result.and_then(|loaded| self.apply_loaded_scene(loaded)));
        }
        if let Some(write_result) = self.screenshot_writer.poll() {
            results.push(write_result.map(|path| self.status.report_file_operation("saved", &path)));
        }
        if let Some(path) = self.pending_save_path.take_if(|_| self.loader.is_idle(&self.document)) {
            let save_result = self.save_scene(&path).with_context(|| format!("cannot save {}", path.display()));
            let should_quit = save_result.is_ok() && self.quit_state == QuitState::QuitAfterSave;
            self.quit_state = if should_quit { QuitState::Quit } else { QuitState::Running };
            results.push(save_result);
        }
        let shows_timings = self.panels.shows_gpu_timings || self.loader.comparison_ratio.is_some();
        let needs_redraw = (shows_timings && self.scene_views.has_pending_timestamps(&self.gpu))
            || !results.is_empty()
            || was_loading != self.loader.get_progress().is_some();
        for error in results.into_iter().filter_map(Result::err) {
            match self.scene_views.primary_scene() {
                Some(_) => self.status.report_error(error),
                None => return Err(error),
            }
        }
        Ok(needs_redraw | self.status.take_redraw_request())
    }

    fn apply_loaded_scene(&mut self, LoadedScene { reason, assets, is_new_scene, .. }: LoadedScene) -> Result<()> {
        self.status.set_diagnostics(assets[0].diagnostics());
        self.status.error = None;
        if is_new_scene || assets.len() != self.scene_views.scenes().len() {
            self.gpu_timings = GpuTimings::default();
        }
        if is_new_scene {
            self.scene_views.restart(&self.gpu, assets)?;
            self.playback.restart();
        } else {
            self.scene_views.update_assets(&self.gpu, assets)?;
        }
        match reason {
            LoadReason::Startup(path) | LoadReason::Open(path) => self.status.report_file_operation("opened", &path),
            LoadReason::FileChanged(path) => self.status.report_file_operation("reloaded", &path),
            LoadReason::Edit => {}
        }
        Ok(())
    }

    fn save_scene(&mut self, path: &Path) -> Result<()> {
        let edited_file = &self.document.revision().file;
        let is_loaded = self.scene_views.primary_scene().is_some_and(|scene| scene.file() == edited_file);
        ensure!(is_loaded, "the last edit failed to load; correct it or undo it first");
        self.document.save(path)?;
        self.loader.ignore_own_write(path);
        self.status.report_file_operation("saved", path);
        Ok(())
    }

    /// Records `pending_frame`, and returns the image of each scene view. A rendering error is reported and is not
    /// fatal, because another setting may avoid it.
    pub fn record_frame(&mut self, recorder: &mut Recorder) -> Vec<ImageView> {
        self.gpu_timings.collect_frame(recorder.gpu());
        if let Some((request, tick)) = self.pending_frame.take() {
            let is_idle = self.playback.pending_step_count == 0
                && self.loader.is_idle(&self.document)
                && self.screenshot_writer.is_idle();
            let takes_screenshot = is_idle && std::mem::take(&mut self.is_screenshot_requested);
            match self.scene_views.record_frame(recorder, request, tick, &self.tools, takes_screenshot) {
                Ok(screenshot) => self.recorded_screenshot = screenshot,
                Err(error) => self.status.report_error(error),
            }
        }
        self.scene_views.images().to_vec()
    }

    /// Call after the frame is submitted. If it holds a screenshot, this waits for the GPU and starts the write.
    pub fn flush_screenshot(&mut self, device: &mut Headless) -> Result<()> {
        if let Some(screenshot) = self.recorded_screenshot.take() {
            device.wait()?;
            self.screenshot_writer.start_write(screenshot);
        }
        Ok(())
    }
}

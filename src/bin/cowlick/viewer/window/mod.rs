//! The winit event loop: window and device creation, input and redraw scheduling.

mod painter;
mod swapchain;

use std::ffi::CStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use cowlick::gpu::{Headless, Vulkan};
use egui::{Event, Key, ViewportId};
use glam::UVec2;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::raw_window_handle::HasDisplayHandle;
use winit::window::{Window, WindowId};

use super::options::ViewerOptions;
use super::state::Viewer;
use super::theme;
use crate::profile::mark_frame;
use cowlick::offline::run_in_zone;
use cowlick::offline::run_while_compiling;
use painter::UiPainter;
use swapchain::{Surface, Swapchain};

/// How often an idle window polls for file changes and finished background work.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Opens the window, and returns when it has been closed.
pub fn run(options: ViewerOptions) -> Result<()> {
    let event_loop = EventLoop::new()
        .map_err(|_| anyhow!("no display is available; set DISPLAY or WAYLAND_DISPLAY, or use `cowlick render`"))?;
    let mut application = Application { options, window_state: None, result: Ok(()) };
    event_loop.run_app(&mut application).context("the connection to the display was lost")?;
    application.result
}

struct Application {
    options: ViewerOptions,
    window_state: Option<WindowState>,
    result: Result<()>,
}

impl Application {
    /// Calls `callback` if the window is open. An error or a quit request exits the event loop.
    fn with_window(&mut self, event_loop: &ActiveEventLoop, callback: impl FnOnce(&mut WindowState) -> Result<()>) {
        let Some(state) = &mut self.window_state else { return };
        self.result = callback(state);
        if self.result.is_err() || state.viewer.has_quit() {
            self.exiting(event_loop);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window_state.is_none() {
            self.result = WindowState::new(event_loop, &self.options).map(|state| self.window_state = Some(state));
            if self.result.is_err() {
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.with_window(event_loop, |state| state.handle_event(event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.with_window(event_loop, |state| {
            state.schedule_redraw().map(|wake_time| event_loop.set_control_flow(ControlFlow::WaitUntil(wake_time)))
        });
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.window_state = None;
    }
}

/// Fields drop in declaration order, so each is declared before the objects that it depends on.
struct WindowState {
    viewer: Viewer,
    painter: UiPainter,
    swapchain: Swapchain,
    device: Headless,
    egui_state: egui_winit::State,
    window: Window,
    title: String,
    is_occluded: bool,
    /// The time of the next redraw, unless an event causes an earlier one.
    next_redraw_time: Option<Instant>,
    #[cfg(feature = "hot-reload")]
    shader_watcher: super::shader_watcher::ShaderWatcher,
}

impl WindowState {
    fn new(event_loop: &ActiveEventLoop, options: &ViewerOptions) -> Result<Self> {
        let extensions = ash_window::enumerate_required_extensions(event_loop.display_handle()?.as_raw())?;
        // SAFETY: `enumerate_required_extensions` returns pointers to static, NUL-terminated strings.
        let extensions: Vec<&CStr> = extensions.iter().map(|name| unsafe { CStr::from_ptr(*name) }).collect();
        let vulkan = Arc::new(Vulkan::new(&extensions, false).context(
            "cannot create a Vulkan instance for this display (on Wayland, unset WAYLAND_DISPLAY to try X11)",
        )?);
        let attributes = Window::default_attributes()
            .with_title("cowlick")
            .with_inner_size(LogicalSize::new(options.window_size.x, options.window_size.y))
            .with_min_inner_size(LogicalSize::new(64, 64));
        let window = event_loop.create_window(attributes).context("cannot open a window")?;
        // SAFETY: the surface drops before `window`, both as a local here and within `swapchain` in `Self`.
        let surface = unsafe { Surface::new(vulkan.clone(), &window)? };
        let adapter = surface.choose_adapter(options.device.device.as_deref())?;
        let device = Headless::open(vulkan, adapter, &[ash::khr::swapchain::NAME])?;
        let swapchain = Swapchain::new(surface, &device)?;

        let context = egui::Context::default();
        theme::apply_style(&context);
        let scale_factor = window.scale_factor() as f32;
        let egui_state = egui_winit::State::new(context, ViewportId::ROOT, &window, Some(scale_factor), None, None);
        let viewer = run_while_compiling(device.gpu(), || Viewer::new(&device, options));
        Ok(Self {
            viewer,
            painter: UiPainter::default(),
            swapchain,
            device,
            egui_state,
            window,
            title: String::new(),
            is_occluded: false,
            next_redraw_time: Some(Instant::now()),
            #[cfg(feature = "hot-reload")]
            shader_watcher: super::shader_watcher::ShaderWatcher::new(&options.device),
        })
    }

    fn handle_event(&mut self, event: WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => return self.draw_frame(),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            WindowEvent::CloseRequested => {
                self.viewer.request_quit();
                if !self.viewer.has_quit() {
                    self.window.set_minimized(false);
                    self.window.focus_window();
                }
            }
            _ => {}
        }
        if self.egui_state.on_window_event(&self.window, &event).repaint {
            self.next_redraw_time = Some(Instant::now());
        }
        Ok(())
    }

    /// Polls background work, requests a redraw if one is due, and returns the next wake-up time.
    fn schedule_redraw(&mut self) -> Result<Instant> {
        #[cfg(feature = "hot-reload")]
        self.shader_watcher.poll(self.device.gpu(), &mut self.viewer.status);
        let needs_redraw = self.viewer.poll_background_work()?;
        let now = Instant::now();
        if needs_redraw {
            self.next_redraw_time = Some(now);
        }
        if self.next_redraw_time.is_some_and(|time| time <= now) && !self.is_hidden() {
            self.window.request_redraw();
        }
        Ok(self.next_redraw_time.filter(|time| *time > now).into_iter().fold(now + IDLE_POLL_INTERVAL, Instant::min))
    }

    fn get_size(&self) -> UVec2 {
        UVec2::from_array(self.window.inner_size().into())
    }

    fn is_hidden(&self) -> bool {
        self.is_occluded || self.get_size().min_element() == 0 || self.window.is_minimized() == Some(true)
    }

    fn draw_frame(&mut self) -> Result<()> {
        if self.get_size().min_element() == 0 {
            return Ok(());
        }
        self.next_redraw_time = Some(Instant::now());
        let Some(image) = run_in_zone("acquire", || self.swapchain.acquire_image(self.get_size()))? else {
            return Ok(());
        };

        let context = self.egui_state.egui_ctx().clone();
        let mut input = self.egui_state.take_egui_input(&self.window);
        let deferred_events = input.events.split_off(count_events_for_frame(&input.events));
        if !deferred_events.is_empty() {
            context.request_repaint();
        }
        self.egui_state.egui_input_mut().events = deferred_events;
        let mut output = run_in_zone("panels", || context.run_ui(input, |ui| self.viewer.show_ui(ui)));
        self.egui_state.handle_platform_output(&self.window, output.platform_output);
        self.painter.update_textures(self.device.gpu(), &mut output.textures_delta)?;
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let title = self.viewer.format_window_title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }

        image.submit_frame(&mut self.device, |recorder| {
            let scene_images = self.viewer.record_frame(recorder);
            self.painter.paint(recorder, &image, &shapes, output.pixels_per_point, &scene_images)
        })?;
        self.window.pre_present_notify();
        run_in_zone("present", || self.swapchain.present(image))?;
        mark_frame();
        self.viewer.flush_screenshot(&mut self.device)?;

        let delay = output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay);
        self.next_redraw_time = Instant::now().checked_add(delay);
        Ok(())
    }
}

/// The number of leading `events` to pass to egui in this frame.
///
/// egui processes a frame's events as one batch, so a slow frame could lose a short drag or send text to the wrong
/// field. Each pointer button event, and each key that moves the focus, therefore gets a frame of its own.
fn count_events_for_frame(events: &[Event]) -> usize {
    let needs_own_frame = |event: &Event| match event {
        Event::Key { key, pressed: true, repeat: false, modifiers, .. } => {
            modifiers.command || matches!(key, Key::Tab | Key::Enter | Key::Escape)
        }
        other => matches!(other, Event::PointerButton { .. }),
    };
    events.iter().position(needs_own_frame).map_or(events.len(), |index| index.max(1))
}

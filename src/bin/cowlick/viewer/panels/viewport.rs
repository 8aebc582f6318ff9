//! The viewport: its pointer input, the scene images and the overlays on them.

use std::time::Duration;

use cowlick::DebugView;
use cowlick::settings::Range;
use egui::{
    Align2, Area, Color32, CursorIcon, Frame, Id, PointerButton, Rect, Response, RichText, Sense, TextureId, Ui, Vec2,
    pos2, vec2,
};
use glam::UVec2;

use crate::bench::PassCategory;
use crate::viewer::files::LoadReason;
use crate::viewer::form::show_slider;
use crate::viewer::orbit::{OrbitInput, ViewportCamera};
use crate::viewer::overlay::WireframePainter;
use crate::viewer::scene_views::ViewRequest;
use crate::viewer::state::Viewer;
use crate::viewer::theme;
use crate::viewer::tools::{PointerDrag, Tool};

/// The natural logarithm of the zoom factor for one point of scrolling.
const ZOOM_PER_POINT: f32 = 0.003;
/// Shorter loads, which include most edits, show no spinner.
const SPINNER_DELAY: Duration = Duration::from_millis(250);
const NOTIFICATION_DURATION: Duration = Duration::from_secs(4);
/// In points.
const CARD_MARGIN: f32 = 10.0;

impl Viewer {
    pub(super) fn show_viewport(&mut self, ui: &mut Ui) {
        let viewport_rect = ui.max_rect();
        let response = ui.allocate_rect(viewport_rect, Sense::DRAG);
        let view_rects = split_viewport(viewport_rect, self.scene_views.scenes().len(), ui.pixels_per_point());
        if !view_rects.is_empty() {
            self.handle_viewport_input(ui, &response, &view_rects);
        }
        if let Some((ViewRequest { camera, .. }, _)) = self.pending_frame {
            for (view_index, (scene, &rect)) in self.scene_views.scenes().zip(&view_rects).enumerate() {
                let painter = &ui.painter_at(rect);
                let uv_rect = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
                painter.image(TextureId::User(view_index as u64), rect, uv_rect, Color32::WHITE);
                let wireframe_painter = WireframePainter { painter, viewport: ViewportCamera { camera, rect } };
                if let Some(overlay) = &mut self.panels.collider_overlay {
                    overlay.draw(&wireframe_painter, scene, &self.tools);
                }
                wireframe_painter.draw_tool_gizmo(&self.tools, scene, response.hover_pos());
            }
        }
        if let [left, right] = view_rects[..] {
            ui.painter().vline(right.left(), right.y_range(), (2.0, ui.visuals().panel_fill));
            self.show_ratio_cards(ui, [left, right]);
        }
        if self.panels.shows_gpu_timings {
            show_card(ui, "gpu timings", viewport_rect, Align2::LEFT_TOP, theme::make_card_frame(), |ui| {
                ui.set_max_height(viewport_rect.height() - 80.0);
                self.gpu_timings.show(ui);
            });
        }
        self.show_status(ui, viewport_rect);
    }

    /// Updates the camera, the playback clock and the tools, and sets `pending_frame`.
    fn handle_viewport_input(&mut self, ui: &Ui, response: &Response, view_rects: &[Rect]) {
        let Some(scene) = self.scene_views.primary_scene() else { return };
        let input = ui.input(Clone::clone);
        let press_origin = input.pointer.press_origin();
        let pressed_rect = view_rects.iter().find(|rect| press_origin.is_some_and(|origin| rect.contains(origin)));
        let rect = *pressed_rect.unwrap_or(&view_rects[0]);
        let is_tool_drag =
            self.tools.selected != Tool::Orbit && !input.modifiers.alt && response.dragged_by(PointerButton::Primary);

        let mut orbit_input = OrbitInput::NONE;
        if response.dragged() && !is_tool_drag {
            if response.dragged_by(PointerButton::Middle) || input.modifiers.shift {
                orbit_input.pan_delta = response.drag_delta();
            } else {
                orbit_input.orbit_delta = response.drag_delta();
            }
        }
        if response.contains_pointer() {
            orbit_input.zoom_factor = input.zoom_delta() * (input.smooth_scroll_delta.y * ZOOM_PER_POINT).exp();
        }
        let scene_bounds = scene.assets().bounds();
        orbit_input.move_camera(&mut self.document.camera, scene_bounds, rect);
        if response.hovered() {
            ui.ctx().set_cursor_icon(match self.tools.selected {
                Tool::Orbit => CursorIcon::Default,
                Tool::Grab if is_tool_drag => CursorIcon::Grabbing,
                Tool::Grab => CursorIcon::Grab,
                Tool::Brush | Tool::Dryer => CursorIcon::Crosshair,
            });
        }

        let scaled_size = rect.size() * ui.pixels_per_point() * self.render_options.resolution_scale;
        let image_size = UVec2::new(scaled_size.x.round() as u32, scaled_size.y.round() as u32).max(UVec2::ONE);
        let camera = self.document.camera.to_camera(scene_bounds, image_size.x as f32 / image_size.y as f32);
        let drag = press_origin.zip(response.interact_pointer_pos()).filter(|_| is_tool_drag);
        let drag = drag.map(|(start, current)| PointerDrag { start, current, is_shift_down: input.modifiers.shift });
        let tick = self.playback.advance_clock(input.stable_dt, drag.is_some() || self.tools.is_active());
        self.tools.update(drag, &ViewportCamera { camera, rect }, scene, tick.frame_time.step);
        self.pending_frame = Some((ViewRequest { camera, image_size, options: self.render_options }, tick));
    }

    /// Shows the guide ratio, guide count and simulation time at the bottom of each view.
    fn show_ratio_cards(&mut self, ui: &Ui, view_rects: [Rect; 2]) {
        for (view_index, (scene, rect)) in self.scene_views.scenes().zip(view_rects).enumerate() {
            let parts = scene.instances.iter().flat_map(|instance| &instance.parts);
            let guide_count: u64 = parts.clone().map(|part| u64::from(part.groom.guide_count())).sum();
            let scene_ratio = parts
                .clone()
                .next()
                .map_or(1, |part| part.physics.guides().resolve_ratio(part.groom.strand_count() as _));
            let id_name = ["left ratio", "right ratio"][view_index];
            show_card(ui, id_name, rect, Align2::CENTER_BOTTOM, theme::make_card_frame(), |ui| {
                ui.horizontal(|ui| {
                    let mut ratio = f64::from(self.loader.comparison_ratio.unwrap_or(scene_ratio));
                    ui.strong(if view_index == 0 { format!("1 : {scene_ratio}") } else { "1 :".into() });
                    let range = Range { min: 1.0, max: 1000.0, is_integer: true, is_f32: false };
                    if view_index == 1 && show_slider(ui, &mut ratio, range, "", 80.0) {
                        self.loader.comparison_ratio = Some(ratio.round() as u32);
                    }
                    let milliseconds = self.gpu_timings.compute_median_ms(PassCategory::Simulation, view_index);
                    ui.label(format!("{guide_count} guides, simulated in {milliseconds:.3} ms"));
                });
            });
        }
    }

    fn show_status(&mut self, ui: &Ui, viewport_rect: Rect) {
        if let Some(error) = self.status.error.clone() {
            let frame = theme::make_card_frame().fill(theme::ERROR_FILL);
            show_card(ui, "error", viewport_rect, Align2::CENTER_TOP, frame, |ui| {
                ui.set_max_width((viewport_rect.width() - 60.0).min(720.0));
                ui.add(egui::Label::new(RichText::new(error).color(Color32::WHITE)).wrap());
                self.status.error.take_if(|_| ui.small_button("Dismiss").clicked());
            });
        }
        let progress = self.loader.get_progress().filter(|(_, elapsed)| *elapsed > SPINNER_DELAY);
        let loading_text = progress.map(|(reason, _)| match reason {
            LoadReason::Startup(path) | LoadReason::Open(path) | LoadReason::FileChanged(path) => {
                format!("loading {}", path.display())
            }
            LoadReason::Edit => "growing".into(),
        });
        let notification = self.status.notification.as_ref().and_then(|(text, report_time)| {
            ui.ctx().request_repaint_after(NOTIFICATION_DURATION.checked_sub(report_time.elapsed())?);
            Some(text.as_str())
        });
        let drop_text = ui.input(|input| !input.raw.hovered_files.is_empty()).then_some("Drop to open");
        let idle_text = notification.or_else(|| self.get_hint()).filter(|_| !self.panels.are_hidden);
        if let Some(text) = drop_text.or(loading_text.as_deref()).or(idle_text) {
            let ratio_card_height = if self.scene_views.scenes().len() > 1 { 44.0 } else { 0.0 };
            let bounds = viewport_rect.with_max_y(viewport_rect.bottom() - ratio_card_height);
            let frame = theme::make_card_frame().inner_margin(vec2(8.0, 3.0));
            show_card(ui, "status", bounds, Align2::LEFT_BOTTOM, frame, |ui| {
                ui.horizontal(|ui| {
                    loading_text.is_some().then(|| ui.spinner());
                    ui.add(egui::Label::new(text).extend());
                });
            });
        }
    }

    /// Help text for the selected tool or debug view.
    fn get_hint(&self) -> Option<&'static str> {
        Some(match (self.tools.selected, self.render_options.debug_view) {
            _ if self.scene_views.scenes().len() != 1 => return None,
            (Tool::Grab, _) => "Drag to move the character, with Shift to turn it. The right button orbits.",
            (Tool::Brush, _) => "Drag through the hair. The right button orbits.",
            (Tool::Dryer, _) => "Press beside the hair to blow on it, and drag to aim. The right button orbits.",
            (Tool::Orbit, None) => "Drag to orbit, with Shift to pan. Scroll to zoom.",
            (_, Some(DebugView::Guides)) => "The strands that are simulated.",
            (_, Some(DebugView::GuideRegions)) => "Each strand has the colour of its main guide.",
            (_, Some(DebugView::Density)) => "The optical depth of the hair along each ray.",
            (_, Some(DebugView::Tangents)) => "The direction of each strand.",
            (_, Some(DebugView::Detail)) => "Red where all strands are drawn, and blue where one in a hundred is.",
            (_, Some(DebugView::Overdraw)) => "How many strands were drawn into each pixel.",
        })
    }
}

/// Splits `rect` into `view_count` columns that are aligned to physical pixels, so that images are not resampled.
fn split_viewport(rect: Rect, view_count: usize, pixels_per_point: f32) -> Vec<Rect> {
    let pixel_size = (rect.size() * pixels_per_point).round() / vec2(view_count.max(1) as f32, 1.0);
    let origin = (rect.min * pixels_per_point).round() / pixels_per_point;
    let size = pixel_size.floor().max(Vec2::splat(1.0)) / pixels_per_point;
    (0..view_count).map(|index| Rect::from_min_size(origin + vec2(index as f32 * size.x, 0.0), size)).collect()
}

/// A floating box, anchored to an edge or a corner of `bounds`.
fn show_card(ui: &Ui, id_name: &str, bounds: Rect, anchor: Align2, frame: Frame, add_contents: impl FnOnce(&mut Ui)) {
    let area = Area::new(Id::unique(id_name)).pivot(anchor).fixed_pos(anchor.pos_in_rect(&bounds.shrink(CARD_MARGIN)));
    area.constrain_to(bounds).fade_in(false).show(ui.ctx(), |ui| frame.show(ui, add_contents));
}

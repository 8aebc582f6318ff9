//! The menu bar above the viewport, and the timeline below it.

use cowlick::scene::SceneFile;
use egui::{Align, Button, Layout, MenuBar, RichText, Sense, Ui, lerp, pos2, remap_clamp, vec2};

use crate::viewer::command::Command;
use crate::viewer::form::{format_label, show_f32_slider};
use crate::viewer::playback::{FRAMES_PER_SECOND, compute_loop_frame_count};
use crate::viewer::state::Viewer;
use crate::viewer::theme;
use crate::viewer::tools::Tool;

impl Viewer {
    pub(super) fn show_menu_bar(&mut self, ui: &mut Ui) {
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 7.0;
            self.show_menus(ui);
            ui.separator();
            for command in Command::iter().filter(|command| matches!(command, Command::SelectTool(_))) {
                self.show_command_button(ui, command, None);
            }
            match self.tools.selected {
                Tool::Brush => show_f32_slider(ui, &mut self.tools.brush_radius, [0.002, 0.1], " m", 90.0),
                Tool::Dryer => show_f32_slider(ui, &mut self.tools.dryer_speed, [1.0, 30.0], " m/s", 90.0),
                Tool::Orbit | Tool::Grab => {}
            }
            if ui.available_width() > 400.0 {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    for command in [Command::ToggleGpuTimings, Command::ToggleComparison, Command::ToggleColliders] {
                        self.show_command_button(ui, command, None);
                    }
                    ui.separator();
                    let (label, _) = Command::SetDebugView(self.render_options.debug_view).get_label_and_shortcut();
                    ui.menu_button(format!("{label} ⏷"), |ui| self.show_debug_view_items(ui));
                });
            }
        });
    }

    fn show_menus(&mut self, ui: &mut Ui) {
        ui.menu_button("File", |ui| {
            self.show_menu_items(ui, [Command::Open, Command::Save, Command::SaveAs, Command::SaveScreenshot]);
            ui.separator();
            self.show_menu_items(ui, [Command::Quit]);
        });
        ui.menu_button("Edit", |ui| {
            for (command, is_enabled) in
                [(Command::Undo, self.document.can_undo()), (Command::Redo, self.document.can_redo())]
            {
                ui.add_enabled_ui(is_enabled, |ui| self.show_menu_items(ui, [command]));
            }
            self.show_menu_items(ui, [Command::FindSetting]);
        });
        ui.menu_button("View", |ui| {
            self.show_debug_view_items(ui);
            ui.separator();
            self.show_menu_items(
                ui,
                [Command::ToggleColliders, Command::ToggleComparison, Command::ToggleGpuTimings, Command::TogglePanels],
            );
            ui.separator();
            self.show_menu_items(ui, [Command::FrameAll, Command::ResetCamera]);
        });
        ui.menu_button("Presets", |ui| {
            for name in SceneFile::built_in_names().filter(|name| ui.button(format_label(name)).clicked()) {
                self.loader.queue_open(name.into());
            }
        });
    }

    fn show_menu_items(&mut self, ui: &mut Ui, commands: impl IntoIterator<Item = Command>) {
        for command in commands {
            let (label, shortcut) = command.get_label_and_shortcut();
            let button = Button::selectable(self.is_command_selected(command), label)
                .shortcut_text(ui.ctx().format_shortcut(&shortcut));
            if ui.add(button).clicked() {
                self.execute_command(command);
            }
        }
    }

    fn show_debug_view_items(&mut self, ui: &mut Ui) {
        self.show_menu_items(ui, Command::iter().filter(|command| matches!(command, Command::SetDebugView(_))));
    }

    /// A toolbar button that shows `icon`, or else the command's label.
    fn show_command_button(&mut self, ui: &mut Ui, command: Command, icon: Option<&str>) {
        let (label, shortcut) = command.get_label_and_shortcut();
        let button =
            Button::selectable(self.is_command_selected(command), icon.unwrap_or(label)).min_size([28.0, 20.0].into());
        if ui.add(button).on_hover_text(format!("{label} ({})", ui.ctx().format_shortcut(&shortcut))).clicked() {
            self.execute_command(command);
        }
    }

    pub(super) fn show_timeline(&mut self, ui: &mut Ui) {
        let Some(scene) = self.scene_views.primary_scene() else { return };
        let frame_count = compute_loop_frame_count(scene.assets());
        ui.horizontal(|ui| {
            let buttons = [
                (Command::Restart, "⏮"),
                (Command::StepBack, "⏴"),
                (Command::TogglePlayback, if self.playback.is_playing { "⏸" } else { "▶" }),
                (Command::StepForward, "⏵"),
            ];
            buttons.into_iter().for_each(|(command, icon)| self.show_command_button(ui, command, Some(icon)));
            self.show_scrubber(ui, frame_count, (ui.available_width() - 176.0).max(20.0));
            let frame_label = format!("frame {:.0}", self.playback.frame());
            ui.add_sized([96.0, 20.0], egui::Label::new(RichText::new(frame_label).monospace()));
            show_f32_slider(ui, &mut self.playback.speed, [0.05, 2.0], "×", 64.0);
        });
    }

    /// A seek bar over one animation loop of `frame_count` frames, with tick marks at whole seconds.
    fn show_scrubber(&mut self, ui: &mut Ui, frame_count: f64, width: f32) {
        let (response, painter) = ui.allocate_painter(vec2(width, 20.0), Sense::CLICK | Sense::DRAG);
        let track = response.rect.shrink2(vec2(6.0, 8.0));
        let last_frame = frame_count - 1.0;
        if let Some(pointer) = response.interact_pointer_pos() {
            self.playback.seek(f64::from(remap_clamp(pointer.x, track.x_range(), 0.0..=1.0)) * last_frame);
        }
        let map_frame_to_x = |frame: f64| lerp(track.x_range(), (frame / last_frame).min(1.0) as f32);
        let playhead = pos2(map_frame_to_x(self.playback.frame() % frame_count), track.center().y);
        painter.rect_filled(track, 2.0, theme::FIELD);
        painter.rect_filled(track.with_max_x(playhead.x), 2.0, theme::ACCENT_FILL);
        let seconds = (frame_count / FRAMES_PER_SECOND) as usize;
        for second in (0..=seconds).step_by(seconds / 60 + 1) {
            painter.vline(
                map_frame_to_x(second as f64 * FRAMES_PER_SECOND),
                track.bottom() + 2.0..=track.bottom() + 6.0,
                (1.0, egui::Color32::from_gray(90)),
            );
        }
        painter.circle_filled(playhead, 6.0, theme::ACCENT);
    }
}

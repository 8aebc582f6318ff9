//! The window layout: menu bar, timeline, inspector, viewport and modal dialogs.

use egui::{CentralPanel, Context, Frame, Id, Modal, Panel, Ui};

use crate::viewer::command::Command;
use crate::viewer::state::{QuitState, Viewer};
use crate::viewer::theme;

impl Viewer {
    /// Lays out one frame of the UI, and handles its input.
    pub fn show_ui(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        if self.panels.file_dialog.is_none() && self.quit_state != QuitState::Confirming {
            Command::read_shortcuts(&context).into_iter().for_each(|command| self.execute_command(command));
        }
        context
            .input(|input| input.raw.dropped_files.iter().for_each(|file| self.loader.queue_open(file.path().into())));
        if !context.input(|input| input.pointer.any_down()) && !context.text_edit_focused() {
            self.document.end_gesture();
        }
        if !self.panels.are_hidden && self.scene_views.primary_scene().is_some() {
            let frame = Frame::side_top_panel(ui.style()).inner_margin(egui::Margin::symmetric(8, 5));
            Panel::top("menu bar").frame(frame).show(ui, |ui| self.show_menu_bar(ui));
            let inspector = Panel::right("inspector").frame(frame).default_size(360.0).size_range(300.0..=640.0);
            inspector.show(ui, |ui| self.show_inspector(ui));
            Panel::bottom("timeline").frame(frame).show(ui, |ui| self.show_timeline(ui));
        }
        CentralPanel::default().frame(Frame::NONE.fill(theme::BACKDROP)).show(ui, |ui| self.show_viewport(ui));
        self.show_dialogs(&context);

        let is_animating = self.playback.is_playing || self.playback.pending_step_count > 0 || self.tools.is_active();
        if is_animating || self.is_screenshot_requested || !self.loader.is_idle(&self.document) {
            context.request_repaint();
        }
    }

    fn show_dialogs(&mut self, context: &Context) {
        if let Some(mut dialog) = self.panels.file_dialog.take() {
            match dialog.show(context) {
                Some(selected_path) => self.handle_file_dialog_result(dialog.mode, selected_path),
                None => self.panels.file_dialog = Some(dialog),
            }
        } else if self.quit_state == QuitState::Confirming {
            self.show_quit_dialog(context);
        }
    }

    fn show_quit_dialog(&mut self, context: &Context) {
        let dialog = Modal::new(Id::unique("quit dialog")).show(context, |ui| {
            ui.heading(format!("Save the changes to {}?", self.document.revision().name));
            ui.add_space(8.0);
            ui.horizontal(|ui| {
                let choices = [
                    ("Save", QuitState::QuitAfterSave),
                    ("Don't save", QuitState::Quit),
                    ("Cancel", QuitState::Running),
                ];
                let buttons = choices.map(|(label, next_state)| (ui.button(label), next_state));
                if ui.memory(|memory| memory.focused().is_none()) {
                    buttons[0].0.request_focus();
                }
                buttons.into_iter().find(|(button, _)| button.clicked()).map(|(_, next_state)| next_state)
            })
        });
        self.quit_state =
            if dialog.should_close() { QuitState::Running } else { dialog.inner.inner.unwrap_or(self.quit_state) };
        if self.quit_state == QuitState::QuitAfterSave {
            self.execute_command(Command::Save);
        }
    }
}

//! A file dialog inside the window, which needs no desktop service and does not block playback.

use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{Button, Context, Id, Key, Modal, RichText, ScrollArea, TextEdit, Ui};

use crate::viewer::document::Revision;
use crate::viewer::files::can_open;
use crate::viewer::form::SettingPath;
use crate::viewer::theme;

#[derive(PartialEq)]
pub enum FileDialogMode {
    Open,
    Save,
    /// Selects the value of a file setting.
    Setting(SettingPath),
}

pub struct FileDialog {
    pub mode: FileDialogMode,
    directory: PathBuf,
    /// `(is_file, name)`, with directories first.
    entries: Vec<(bool, String)>,
    /// The text field: a path that is absolute or relative to `directory`.
    path_text: String,
    warning: Option<String>,
    /// The existing file for which the overwrite warning was shown.
    overwrite_warning_path: Option<PathBuf>,
    is_focus_requested: bool,
}

impl FileDialog {
    pub fn new(mode: FileDialogMode, revision: &Revision) -> Self {
        let scene_path =
            std::path::absolute(revision.path.as_deref().unwrap_or(Path::new("scene"))).unwrap_or_default();
        let path_text = match mode {
            FileDialogMode::Save => Path::new(&revision.name).with_extension("toml").to_string_lossy().into_owned(),
            _ => String::new(),
        };
        let mut dialog = Self {
            mode,
            directory: PathBuf::new(),
            entries: Vec::new(),
            path_text,
            warning: None,
            overwrite_warning_path: None,
            is_focus_requested: true,
        };
        dialog.change_directory(scene_path.parent().unwrap_or(&scene_path));
        dialog
    }

    fn change_directory(&mut self, directory: &Path) {
        let paths = match directory.read_dir() {
            Ok(entries) => entries.flatten().map(|entry| entry.path()),
            Err(error) => return self.warning = Some(format!("{}: {error}", directory.display())),
        };
        let matches_filter = |path: &Path| match self.mode {
            FileDialogMode::Open => can_open(path),
            FileDialogMode::Save => path.extension().is_some_and(|extension| extension == "toml"),
            FileDialogMode::Setting(_) => true,
        };
        let to_entry = |path: PathBuf| {
            let is_file = !path.is_dir();
            let name = path.file_name()?.to_str()?;
            (!name.starts_with('.') && (!is_file || matches_filter(&path))).then(|| (is_file, name.to_owned()))
        };
        self.entries = paths.filter_map(to_entry).collect();
        self.entries.sort_by_cached_key(|(is_file, name)| (*is_file, name.to_lowercase()));
        self.directory = directory.into();
        self.warning = None;
    }

    /// Returns `None` while the dialog stays open, `Some(None)` if it is cancelled, and otherwise the selected path.
    pub fn show(&mut self, context: &Context) -> Option<Option<PathBuf>> {
        let dialog = Modal::new(Id::unique("file dialog")).show(context, |ui| {
            ui.set_width(520_f32.min(context.content_rect().width() - 40.0));
            let (title, button_label) = match self.mode {
                FileDialogMode::Open => ("Open a scene, groom, character or environment", "Open"),
                FileDialogMode::Save if self.overwrite_warning_path.is_some() => ("Save the scene", "Replace"),
                FileDialogMode::Save => ("Save the scene", "Save"),
                FileDialogMode::Setting(_) => ("Choose a file", "Choose"),
            };
            ui.heading(title);
            let mut is_submitted = self.show_directory_listing(ui) | self.show_path_field(ui);
            if let Some(warning) = &self.warning {
                ui.label(RichText::new(warning).color(theme::ACCENT));
            }
            ui.horizontal(|ui| {
                is_submitted |= ui.button(button_label).clicked();
                if ui.button("Cancel").clicked() {
                    ui.close();
                }
            });
            is_submitted.then(|| self.submit_path()).flatten()
        });
        if dialog.should_close() { Some(None) } else { dialog.inner.map(Some) }
    }

    /// Returns whether a file was double-clicked.
    fn show_directory_listing(&mut self, ui: &mut Ui) -> bool {
        let mut next_directory = None;
        let mut is_submitted = false;
        ui.horizontal(|ui| {
            next_directory = self.directory.parent().filter(|_| ui.button("Up").clicked()).map(PathBuf::from);
            ui.add(egui::Label::new(self.directory.to_string_lossy()).wrap());
        });
        ui.separator();
        let height = (ui.ctx().content_rect().height() - 200.0).clamp(40.0, 320.0);
        let scroll_area = ScrollArea::vertical()
            .id_salt(&self.directory)
            .min_scrolled_height(height)
            .max_height(height)
            .auto_shrink(false);
        scroll_area.show_rows(ui, 20.0, self.entries.len(), |ui, rows| {
            for (is_file, name) in &self.entries[rows] {
                let label = if *is_file { name.clone() } else { format!("🗀 {name}") };
                let button = Button::selectable(*name == self.path_text, (label, egui::Atom::grow())).truncate();
                let response = ui.add_sized([ui.available_width(), 20.0], button);
                is_submitted |= *is_file && response.double_clicked();
                match (response.clicked(), is_file) {
                    (true, true) => self.path_text.clone_from(name),
                    (true, false) => next_directory = Some(self.directory.join(name)),
                    (false, _) => {}
                }
            }
        });
        ui.separator();
        next_directory.inspect(|directory| self.change_directory(directory));
        is_submitted
    }

    /// Returns whether Enter was pressed.
    fn show_path_field(&mut self, ui: &mut Ui) -> bool {
        let mut field = TextEdit::singleline(&mut self.path_text)
            .hint_text("A name or a path")
            .desired_width(f32::INFINITY)
            .show(ui);
        // A modal is invisible in its first frame and cannot take focus, so the request repeats until it succeeds.
        self.is_focus_requested &= !field.response.has_focus();
        if self.is_focus_requested {
            field.response.request_focus();
            let selection = CCursorRange::two(CCursor::new(0), CCursor::new(self.path_text.chars().count()));
            field.state.cursor.set_char_range(Some(selection));
            field.state.store(ui.ctx(), field.response.id);
        }
        field.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    /// Returns the entered path, or `None` if it is a directory, is missing or needs an overwrite confirmation.
    fn submit_path(&mut self) -> Option<PathBuf> {
        let mut path = self.directory.join(&self.path_text);
        self.is_focus_requested = true;
        if path.is_dir() {
            self.path_text.clear();
            self.change_directory(&path);
            return None;
        }
        if self.mode != FileDialogMode::Save {
            self.warning = Some(format!("{} does not exist", path.display()));
            return path.exists().then_some(path);
        }
        if path.extension().is_none_or(|extension| extension != "toml") {
            path.add_extension("toml");
        }
        self.warning = Some("This file exists. Replacing it drops any comments in it.".into());
        (!path.exists() || self.overwrite_warning_path.replace(path.clone()).as_ref() == Some(&path)).then_some(path)
    }
}

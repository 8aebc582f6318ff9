//! The commands behind keyboard shortcuts, menus and buttons. Each label and shortcut is declared once.

use std::path::{Path, PathBuf};

use cowlick::DebugView;
use cowlick::scene::{CameraSettings, SceneFile};
use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

use super::form::set_file_setting;
use super::panels::{FileDialog, FileDialogMode};
use super::state::{QuitState, Viewer};
use super::tools::Tool;

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Open,
    Save,
    SaveAs,
    SaveScreenshot,
    Quit,
    Undo,
    Redo,
    FindSetting,
    TogglePlayback,
    StepForward,
    StepBack,
    Restart,
    SelectTool(Tool),
    SetDebugView(Option<DebugView>),
    ToggleColliders,
    ToggleComparison,
    ToggleGpuTimings,
    TogglePanels,
    FrameAll,
    ResetCamera,
}

const NO_MODIFIERS: Modifiers = Modifiers::NONE;
const CONTROL: Modifiers = Modifiers::COMMAND;
const CONTROL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

const KEY_BINDINGS: &[(Command, &str, Modifiers, Key)] = &[
    (Command::Open, "Open…", CONTROL, Key::O),
    (Command::Save, "Save", CONTROL, Key::S),
    (Command::SaveAs, "Save as…", CONTROL_SHIFT, Key::S),
    (Command::SaveScreenshot, "Save a screenshot", NO_MODIFIERS, Key::P),
    (Command::Quit, "Quit", CONTROL, Key::Q),
    (Command::Undo, "Undo", CONTROL, Key::Z),
    (Command::Redo, "Redo", CONTROL_SHIFT, Key::Z),
    (Command::FindSetting, "Find a setting", CONTROL, Key::F),
    (Command::TogglePlayback, "Play or pause", NO_MODIFIERS, Key::Space),
    (Command::StepForward, "Step one frame", NO_MODIFIERS, Key::ArrowRight),
    (Command::StepBack, "Go back one frame", NO_MODIFIERS, Key::ArrowLeft),
    (Command::Restart, "Start again from rest", NO_MODIFIERS, Key::Home),
    (Command::SelectTool(Tool::Orbit), "Orbit", NO_MODIFIERS, Key::O),
    (Command::SelectTool(Tool::Grab), "Grab", NO_MODIFIERS, Key::G),
    (Command::SelectTool(Tool::Brush), "Brush", NO_MODIFIERS, Key::B),
    (Command::SelectTool(Tool::Dryer), "Dryer", NO_MODIFIERS, Key::D),
    (Command::SetDebugView(None), "Shaded", NO_MODIFIERS, Key::Num1),
    (Command::SetDebugView(Some(DebugView::Guides)), "Guides", NO_MODIFIERS, Key::Num2),
    (Command::SetDebugView(Some(DebugView::GuideRegions)), "Guide regions", NO_MODIFIERS, Key::Num3),
    (Command::SetDebugView(Some(DebugView::Density)), "Density", NO_MODIFIERS, Key::Num4),
    (Command::SetDebugView(Some(DebugView::Tangents)), "Tangents", NO_MODIFIERS, Key::Num5),
    (Command::SetDebugView(Some(DebugView::Detail)), "Level of detail", NO_MODIFIERS, Key::Num6),
    (Command::SetDebugView(Some(DebugView::Overdraw)), "Overdraw", NO_MODIFIERS, Key::Num7),
    (Command::ToggleColliders, "Colliders", NO_MODIFIERS, Key::Num8),
    (Command::ToggleComparison, "Compare ratios", NO_MODIFIERS, Key::C),
    (Command::ToggleGpuTimings, "Pass times", NO_MODIFIERS, Key::T),
    (Command::TogglePanels, "Panels", NO_MODIFIERS, Key::H),
    (Command::FrameAll, "Frame everything", NO_MODIFIERS, Key::F),
    (Command::ResetCamera, "The scene's camera", NO_MODIFIERS, Key::R),
];

impl Command {
    pub fn iter() -> impl Iterator<Item = Command> {
        KEY_BINDINGS.iter().map(|(command, ..)| *command)
    }

    pub fn get_label_and_shortcut(self) -> (&'static str, KeyboardShortcut) {
        let binding = KEY_BINDINGS.iter().find(|(command, ..)| *command == self);
        let (_, label, modifiers, key) = *binding.expect("KEY_BINDINGS has an entry for every command");
        (label, KeyboardShortcut::new(modifiers, key))
    }

    /// The commands whose shortcuts were pressed since the last frame, in order. A focused text field consumes
    /// unmodified keys, undo and redo.
    pub fn read_shortcuts(context: &Context) -> Vec<Command> {
        let has_text_focus = context.egui_wants_keyboard_input();
        let to_command = |event: &Event| {
            let Event::Key { key, physical_key, pressed: true, repeat, modifiers } = *event else { return None };
            // Digits also match by physical key, because some keyboard layouts need Shift for them.
            let digit_key = physical_key.filter(|key| key.name().parse::<u8>().is_ok());
            let &(command, _, bound_modifiers, _) =
                KEY_BINDINGS.iter().find(|&&(_, _, bound_modifiers, bound_key)| {
                    (bound_key == key || Some(bound_key) == digit_key) && modifiers.matches_exact(bound_modifiers)
                })?;
            let is_undo_or_redo = matches!(command, Command::Undo | Command::Redo);
            let allows_repeat = is_undo_or_redo || matches!(command, Command::StepForward | Command::StepBack);
            let is_consumed = has_text_focus && (bound_modifiers == NO_MODIFIERS || is_undo_or_redo);
            ((!repeat || allows_repeat) && !is_consumed).then_some(command)
        };
        context.input(|input| input.events.iter().filter_map(to_command).collect())
    }
}

impl Viewer {
    /// Whether the button or menu item of `command` is shown as selected.
    pub fn is_command_selected(&self, command: Command) -> bool {
        match command {
            Command::SelectTool(tool) => self.tools.selected == tool,
            Command::SetDebugView(debug_view) => self.render_options.debug_view == debug_view,
            Command::ToggleColliders => self.panels.collider_overlay.is_some(),
            Command::ToggleComparison => self.loader.comparison_ratio.is_some(),
            Command::ToggleGpuTimings => self.panels.shows_gpu_timings,
            _ => false,
        }
    }

    pub fn execute_command(&mut self, command: Command) {
        let Self { document, playback, panels, .. } = self;
        match command {
            Command::Open => self.open_file_dialog(FileDialogMode::Open),
            Command::Save => match document.revision().path.clone().filter(|path| !needs_overwrite_prompt(path)) {
                Some(path) => self.pending_save_path = Some(path),
                None => self.execute_command(Command::SaveAs),
            },
            Command::SaveAs => self.open_file_dialog(FileDialogMode::Save),
            Command::SaveScreenshot => self.is_screenshot_requested = true,
            Command::Quit => self.request_quit(),
            Command::Undo => document.undo(),
            Command::Redo => document.redo(),
            Command::FindSetting => {
                panels.are_hidden = false;
                panels.inspector.is_search_requested = true;
            }
            Command::TogglePlayback => playback.is_playing ^= true,
            Command::StepForward => {
                playback.is_playing = false;
                playback.pending_step_count += 1;
            }
            Command::StepBack => {
                playback.is_playing = false;
                playback.seek(playback.frame() + f64::from(playback.pending_step_count) - 1.0);
            }
            Command::Restart => {
                playback.restart();
                let assets = self.scene_views.scenes().map(|scene| scene.assets().clone()).collect();
                self.scene_views.restart(&self.gpu, assets).unwrap_or_else(|error| self.status.report_error(error));
            }
            Command::SelectTool(tool) => self.tools.selected = tool,
            Command::SetDebugView(debug_view) => self.render_options.debug_view = debug_view,
            Command::ToggleColliders => {
                panels.collider_overlay = panels.collider_overlay.is_none().then(Default::default);
            }
            Command::ToggleComparison => {
                let scene_ratio = document.revision().file.grooms.first().map(|groom| groom.physics.guide_ratio);
                let initial_ratio = if scene_ratio == Some(1) { 10 } else { 1 };
                self.loader.comparison_ratio = self.loader.comparison_ratio.is_none().then_some(initial_ratio);
            }
            Command::ToggleGpuTimings => panels.shows_gpu_timings ^= true,
            Command::TogglePanels => panels.are_hidden ^= true,
            Command::FrameAll => document.camera = CameraSettings { eye: None, target: None, ..document.camera },
            Command::ResetCamera => document.camera = document.revision().file.camera.clone(),
        }
    }

    pub fn open_file_dialog(&mut self, mode: FileDialogMode) {
        self.panels.file_dialog = Some(FileDialog::new(mode, self.document.revision()));
    }

    /// `path` is the selected file, or `None` if the dialog was cancelled.
    pub fn handle_file_dialog_result(&mut self, mode: FileDialogMode, path: Option<PathBuf>) {
        match (mode, path) {
            (_, None) => self.quit_state = QuitState::Running,
            (FileDialogMode::Open, Some(path)) => self.loader.queue_open(path),
            (FileDialogMode::Save, path) => self.pending_save_path = path,
            (FileDialogMode::Setting(setting), Some(path)) => {
                set_file_setting(self.document.json_mut(), &setting, &path);
                self.commit_edit();
            }
        }
    }

    /// Commits changes to the document's JSON, and reports the error if they do not deserialise.
    pub fn commit_edit(&mut self) {
        self.document.commit_json().unwrap_or_else(|error| self.status.report_error(error));
    }
}

/// Whether overwriting `path` would lose comments, or an external edit that does not parse yet.
fn needs_overwrite_prompt(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| bytes.contains(&b'#') || SceneFile::open(path).is_err())
}

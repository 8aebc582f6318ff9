//! The viewer's immediate-mode UI.

mod bars;
mod file_dialog;
mod inspector;
mod inspector_state;
mod layout;
mod state;
mod viewport;

pub use file_dialog::{FileDialog, FileDialogMode};
pub use state::PanelState;

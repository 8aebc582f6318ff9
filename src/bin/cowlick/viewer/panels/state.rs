//! UI state that persists between frames.

use super::file_dialog::FileDialog;
use super::inspector_state::InspectorState;
use crate::viewer::overlay::ColliderOverlay;

#[derive(Default)]
pub struct PanelState {
    pub are_hidden: bool,
    pub shows_gpu_timings: bool,
    pub collider_overlay: Option<ColliderOverlay>,
    pub file_dialog: Option<FileDialog>,
    pub inspector: InspectorState,
}

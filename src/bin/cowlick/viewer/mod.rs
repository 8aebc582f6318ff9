//! `cowlick view`: an interactive window that plays, edits and saves a scene.
//!
//! `window` runs the event loop. In each frame `panels` lays out the UI and handles input, which updates the `Viewer`
//! in `state`, and `scene_views` then renders the scene.

mod command;
mod document;
mod files;
mod form;
mod gpu_timings;
mod options;
mod orbit;
mod overlay;
mod panels;
mod playback;
mod scene_views;
#[cfg(feature = "hot-reload")]
mod shader_watcher;
mod shaders;
mod state;
mod status;
mod theme;
mod tools;
mod window;

pub use options::ViewerOptions;
pub use window::run;

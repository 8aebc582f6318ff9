//! The viewer's file I/O: background loading, file watching and screenshots.

mod loader;
mod open;
mod screenshot;
mod watcher;

pub use loader::{LoadReason, LoadedScene, Loader};
pub use open::can_open;
pub use screenshot::{Screenshot, ScreenshotWriter};

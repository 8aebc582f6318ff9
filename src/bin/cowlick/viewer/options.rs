//! Start-up options of the viewer.

use std::path::PathBuf;

use cowlick::{Detail, Raster};
use glam::UVec2;

use crate::device::DeviceArgs;

pub struct ViewerOptions {
    /// A scene file, a groom file or the name of a built-in scene.
    pub input: PathBuf,
    /// In logical pixels.
    pub window_size: UVec2,
    pub is_paused: bool,
    pub raster: Option<Raster>,
    pub detail: Detail,
    pub device: DeviceArgs,
}

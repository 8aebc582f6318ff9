//! Headless rendering and simulation of scenes: what `cowlick render` and `cowlick simulate` do, as a library.
//!
//! | To | Call |
//! | --- | --- |
//! | Render one frame to memory | [`render_frame`] |
//! | Render frames to PNG or EXR files | [`render_sequence`] |
//! | Write the simulated strands to groom files | [`export_sequence`] |
//! | Record frames into your own command buffers | [`SceneRunner`] |
//!
//! The first three simulate every frame from 0, so a frame has the same bytes in any range. Unlike the rest of the
//! crate, they submit work to a [`Headless`](crate::gpu::Headless) device and wait for it. Nothing here prints:
//! progress goes to a callback, and [`Assets::diagnostics`](crate::scene::Assets::diagnostics) has the loader's messages.
//!
//! ```no_run
//! use cowlick::glam::UVec2;
//! use cowlick::gpu::Headless;
//! use cowlick::offline::{RenderSettings, load_scene, render_frame};
//! use cowlick::scene::SceneFile;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut device = Headless::new(false)?;
//! let scene = load_scene(device.gpu(), SceneFile::open("bob")?)?;
//! let pixels = render_frame(&mut device, scene, &RenderSettings::new(UVec2::new(640, 480)), 30, 60.0)?;
//! assert_eq!(pixels.display.len(), 640 * 480);
//! # Ok(())
//! # }
//! ```

mod error;
mod export;
mod frame_path;
mod frame_time;
mod image_io;
mod load;
mod profile;
mod render;
mod runner;
mod scene_renderer;
mod sequence;
mod shaders;
mod writer_pool;

pub use error::OfflineError;
pub use export::{ExportReport, export_sequence};
pub use frame_time::FrameTime;
pub use image_io::{ImageFormat, download_image};
pub use load::{load_scene, run_while_compiling};
pub use profile::run_in_zone;
pub use render::{FramePixels, RenderSettings, render_frame, render_sequence};
pub use runner::SceneRunner;
pub use scene_renderer::OutputImages;
pub use sequence::FrameSequence;

//! Saves the scene views as a PNG, without the UI.

use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow};
use cowlick::gpu::Readback;
use glam::UVec2;

use cowlick::offline::ImageFormat;

/// A readback of each scene view, as RGBA8.
pub struct Screenshot {
    /// The size of each image, in pixels.
    pub image_size: UVec2,
    pub readbacks: Vec<Readback<u32>>,
}

/// Encodes one screenshot at a time, on a worker thread.
#[derive(Default)]
pub struct ScreenshotWriter(Option<JoinHandle<Result<PathBuf>>>);

impl ScreenshotWriter {
    pub fn is_idle(&self) -> bool {
        self.0.is_none()
    }

    /// Writes the images, joined left to right, to the first unused `cowlick-NNNN.png` in the working directory.
    /// The frame that recorded the readbacks must have finished.
    pub fn start_write(&mut self, Screenshot { image_size, readbacks }: Screenshot) {
        let images: Vec<Vec<u32>> = readbacks.iter().map(Readback::read).collect();
        self.0 = Some(thread::spawn(move || {
            let mut paths = (1..u32::MAX).map(|number| PathBuf::from(format!("cowlick-{number:04}.png")));
            let path = paths.find(|path| !path.exists()).context("every cowlick-NNNN.png already exists")?;
            let width = image_size.x as usize;
            let join_row = |y: usize| images.iter().flat_map(move |image| &image[y * width..][..width]);
            let pixels: Vec<u32> = (0..image_size.y as usize).flat_map(join_row).copied().collect();
            ImageFormat::Png.write(&path, image_size.with_x(image_size.x * images.len() as u32), &pixels)?;
            Ok(path)
        }));
    }

    /// Returns the path or the error of a finished write.
    pub fn poll(&mut self) -> Option<Result<PathBuf>> {
        let thread = self.0.take_if(|thread| thread.is_finished())?;
        Some(thread.join().unwrap_or_else(|_| Err(anyhow!("the screenshot thread panicked"))))
    }
}

impl Drop for ScreenshotWriter {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}

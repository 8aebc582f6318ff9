//! Classifies passes, and collects their GPU times as frames complete.

use cowlick::gpu::{FrameTimes, Gpu, Headless};

use super::report::PassStatistics;
use super::statistics::TimeStatistics;

/// The owner of a pass, buffer or image, as the prefix of its name indicates.
#[derive(Clone, Copy, PartialEq)]
pub enum PassCategory {
    Simulation,
    /// Hair lighting and rasterisation, and any other hair pass.
    Drawing,
    /// Characters, background, tone mapping and UI.
    SceneRenderer,
}

impl PassCategory {
    pub fn from_name(name: &str) -> Self {
        match name {
            _ if name.starts_with("sim") => Self::Simulation,
            _ if name.starts_with("stage") => Self::SceneRenderer,
            _ => Self::Drawing,
        }
    }

    pub fn is_hair(self) -> bool {
        self != Self::SceneRenderer
    }
}

/// The pass times of consecutive frames.
pub struct PassTimeCollector {
    /// The latest frame that is collected or skipped.
    latest_frame: u64,
    frames: Vec<FrameTimes>,
}

impl PassTimeCollector {
    /// Collects the frames after `frame`, which is a value of [`Gpu::frame`].
    pub fn after_frame(frame: u64) -> Self {
        Self { latest_frame: frame, frames: Vec::new() }
    }

    /// Call once per frame.
    pub fn collect_frame(&mut self, gpu: &Gpu) {
        let times = gpu.times();
        if times.frame > self.latest_frame {
            self.latest_frame = times.frame;
            self.frames.push(times);
        }
    }

    /// Submits empty frames until the frames in flight are collected.
    pub fn collect_frames_in_flight(&mut self, device: &mut Headless) -> cowlick::Result<()> {
        for _ in 0..device.gpu().frames_in_flight() {
            device.submit(|_| cowlick::Result::<()>::Ok(()))?;
            self.collect_frame(device.gpu());
        }
        Ok(())
    }

    /// Statistics of the per-frame total of the passes that match `name_filter`.
    pub fn summarise_total(&self, name_filter: impl Fn(&str) -> bool) -> TimeStatistics {
        let sum_frame = |frame: &FrameTimes| {
            frame.passes.iter().filter(|(name, _)| name_filter(name)).fold(0.0, |sum, (_, time_ms)| sum + time_ms)
        };
        TimeStatistics::from_times(self.frames.iter().map(sum_frame))
    }

    /// Statistics of each pass that matches `name_filter`.
    pub fn summarise_passes(&self, name_filter: impl Fn(&str) -> bool) -> PassStatistics {
        let mut statistics: Vec<(&'static str, TimeStatistics)> = Vec::new();
        for (name, _) in self.frames.iter().flat_map(|frame| &frame.passes) {
            if name_filter(name) && statistics.iter().all(|(other, _)| other != name) {
                statistics.push((name, self.summarise_total(|other| other == *name)));
            }
        }
        PassStatistics(statistics)
    }
}

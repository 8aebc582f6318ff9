//! The animation time and time step of a frame.

/// The animation time and simulation time step of a frame, in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameTime {
    /// The time at which animations are sampled.
    pub time: f64,
    /// The time simulated since the previous frame. Zero poses the hair without a step.
    pub step: f32,
}

impl FrameTime {
    /// The time of `frame` at a constant frame rate. Frame 0 has a zero step.
    pub fn from_frame(frame: u32, fps: f64) -> Self {
        Self { time: f64::from(frame) / fps, step: if frame == 0 { 0.0 } else { fps.recip() as f32 } }
    }
}

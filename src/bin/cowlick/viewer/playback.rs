//! The playback clock: play, pause, single steps and seeking.

use cowlick::scene::Assets;

use cowlick::offline::FrameTime;

/// The default frame rate of `cowlick render`, so that a single step matches one of its frames.
pub const FRAMES_PER_SECOND: f64 = 60.0;
/// Longer frames play in slow motion, so that the solver's cost cannot feed back into the frame time.
const MAX_STEP_SECONDS: f32 = 0.05;
/// The length of the timeline when no animation is playing.
const DEFAULT_LOOP_SECONDS: f64 = 10.0;

pub struct Playback {
    pub is_playing: bool,
    pub speed: f32,
    /// Single steps that are requested and not yet simulated.
    pub pending_step_count: u32,
    /// The current time, in frames so that single steps accumulate no rounding error.
    frame: f64,
    has_pending_seek: bool,
    /// Whether the first tick, which shows the rest pose, has run.
    has_started: bool,
}

/// How one window frame advances the scene.
#[derive(Clone, Copy, Default)]
pub struct Tick {
    pub frame_time: FrameTime,
    /// Whether the animation time is discontinuous, so that instances must teleport.
    pub is_seek: bool,
}

impl Playback {
    pub fn new(is_playing: bool) -> Self {
        Self { is_playing, speed: 1.0, pending_step_count: 0, frame: 0.0, has_pending_seek: false, has_started: false }
    }

    pub fn frame(&self) -> f64 {
        self.frame
    }

    pub fn seek(&mut self, frame: f64) {
        self.frame = frame.round().max(0.0);
        self.pending_step_count = 0;
        self.has_pending_seek = true;
    }

    pub fn restart(&mut self) {
        *self = Self { speed: self.speed, ..Self::new(self.is_playing) };
    }

    /// Advances by `elapsed_seconds` of wall-clock time. While paused, the simulation still steps if `is_tool_active`.
    pub fn advance_clock(&mut self, elapsed_seconds: f32, is_tool_active: bool) -> Tick {
        let real_time_step = elapsed_seconds.min(MAX_STEP_SECONDS) * self.speed;
        let is_seek = std::mem::take(&mut self.has_pending_seek);
        let step = if !std::mem::replace(&mut self.has_started, true) || is_seek {
            0.0
        } else if self.pending_step_count > 0 {
            self.pending_step_count -= 1;
            self.frame = self.frame.round() + 1.0;
            FRAMES_PER_SECOND.recip() as f32
        } else if self.is_playing {
            self.frame += f64::from(real_time_step) * FRAMES_PER_SECOND;
            real_time_step
        } else if is_tool_active {
            real_time_step
        } else {
            0.0
        };
        Tick { frame_time: FrameTime { time: self.frame / FRAMES_PER_SECOND, step }, is_seek }
    }
}

/// The period of the longest playing animation, in frames.
pub fn compute_loop_frame_count(assets: &Assets) -> f64 {
    let max_seconds = assets.character().zip(assets.file().character.as_ref()).and_then(|(character, settings)| {
        let playing = character.animations.iter().filter(|animation| settings.animations.contains(&animation.name));
        playing.map(|animation| f64::from(animation.duration / settings.speed)).reduce(f64::max)
    });
    (max_seconds.filter(|seconds| seconds.is_normal()).unwrap_or(DEFAULT_LOOP_SECONDS) * FRAMES_PER_SECOND)
        .round()
        .max(2.0)
}

//! Simulation level of detail (LOD): the fraction of a part's guides that is simulated.

use crate::shaders::MAX_SIM_LOD_LEVEL;

/// All guides are simulated once the groom's projected size is this many pixels times sqrt(guide count).
const PIXELS_PER_GUIDE: f32 = 3.0;
/// Minimum number of simulated guides at a coarse level.
const MIN_GUIDE_COUNT: u32 = 64;
/// The target level changes only this far outside its range, in levels, so that camera jitter does not toggle it.
const LOD_HYSTERESIS: f32 = 0.15;
/// Fade rates, in levels per second.
const COARSENING_RATE: f32 = 2.0;
const REFINING_RATE: f32 = 4.0;

/// Level n simulates one guide in 4ⁿ. Between two levels the finer is simulated and cross-faded with the coarser.
#[derive(Clone, Copy, Default)]
pub(crate) struct SimulationLod {
    /// Fractional during a fade.
    current: f32,
    target: u32,
}

impl SimulationLod {
    /// Fades toward the level for a groom whose projected size is `pixels`. It switches at once if `seconds` is `None`,
    /// if `pixels` is infinite, or if the target changes by two levels or more, as at a camera cut.
    pub fn update(&mut self, guide_count: u32, pixels: f32, seconds: Option<f32>) {
        let max_level = (guide_count / MIN_GUIDE_COUNT).max(1).ilog(4).min(MAX_SIM_LOD_LEVEL);
        let ideal = (PIXELS_PER_GUIDE * (guide_count as f32).sqrt() / pixels).log2() + 1.0;
        let stable_range = self.target as f32 - LOD_HYSTERESIS..self.target as f32 + 1.0 + LOD_HYSTERESIS;
        let previous_target = self.target;
        if seconds.is_none() || !stable_range.contains(&ideal) {
            self.target = (ideal as u32).min(max_level);
        }
        let target = self.target as f32;
        self.current = match seconds.filter(|_| previous_target.abs_diff(self.target) < 2 && pixels.is_finite()) {
            Some(seconds) => {
                target.clamp(self.current - REFINING_RATE * seconds, self.current + COARSENING_RATE * seconds)
            }
            None => target,
        };
    }

    /// The level that is simulated.
    pub fn level(self) -> u32 {
        self.current as u32
    }

    /// The blend weight of the next coarser level.
    pub fn fade(self) -> f32 {
        self.current.fract()
    }

    pub fn is_full_detail(self) -> bool {
        self.current == 0.0
    }
}

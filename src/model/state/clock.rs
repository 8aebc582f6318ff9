//! Fixed time steps for frames of any duration.
//!
//! Steps run until they reach or pass the frame's time, and the pose is extrapolated for the last one. The frame
//! interpolates between the last two steps, so it has no latency. A frame that ends on a step uses that step alone.

use glam::{DVec3, Vec3};

use super::teleport::MAX_SPEED_CHANGE;
use crate::shaders::StepData;

/// A step that ends within this fraction of a step from the frame's time is snapped to it, to absorb rounding.
const SNAP_TOLERANCE: f64 = 1e-3;
/// Limit of `StepData::end`, in frames. In slow motion a step ends many frames ahead.
const MAX_EXTRAPOLATION_FRAMES: f64 = 16.0;
/// Hair space that exceeds this speed, in m/s, in its first step is assumed to have been moving at it before.
const MAX_SPEED_FROM_REST: f64 = 1.0;

#[derive(Clone, Default)]
pub(crate) struct Clock {
    pub step_seconds: f64,
    /// From the start of the simulation to this frame.
    pub elapsed_seconds: f64,
    /// From this frame to the end of the last step.
    lead_seconds: f64,
    /// The origin of hair space at the end of the last step.
    origin: DVec3,
    /// The origin's displacement in the last step, or `None` if there was no step since the last teleport.
    displacement: Option<DVec3>,
    /// `StepData::inertial_offset` of the last step.
    inertial_offset: Vec3,
}

impl Clock {
    /// Moves hair space to `origin` and discards its motion history.
    pub fn reset_origin(&mut self, origin: DVec3) {
        *self =
            Self { step_seconds: self.step_seconds, elapsed_seconds: self.elapsed_seconds, origin, ..Self::default() };
    }

    /// Appends `seconds` of steps in a static pose, which end at this frame.
    pub fn add_pre_roll_steps(&self, seconds: f64, steps: &mut Vec<StepData>) {
        let make_step = |remaining_steps: u32| StepData {
            inertial_offset: Vec3::ZERO,
            start: 1.0,
            previous_inertial_offset: Vec3::ZERO,
            end: 1.0,
            frame_velocity: Vec3::ZERO,
            seconds: -(f64::from(remaining_steps) * self.step_seconds) as f32,
        };
        steps.extend((0..(seconds / self.step_seconds).round() as u32).rev().map(make_step));
    }

    /// Appends the steps of a frame of `seconds` in which the origin of hair space moves from `previous` to `current`.
    pub fn add_frame_steps(&mut self, seconds: f64, [current, previous]: [DVec3; 2], steps: &mut Vec<StepData>) {
        let step_seconds = self.step_seconds;
        self.lead_seconds -= seconds;
        while self.lead_seconds < -SNAP_TOLERANCE * step_seconds {
            self.lead_seconds += step_seconds;
            if self.lead_seconds.abs() < SNAP_TOLERANCE * step_seconds {
                self.lead_seconds = 0.0;
            }
            let end = (1.0 + self.lead_seconds / seconds).min(MAX_EXTRAPOLATION_FRAMES);
            let origin = current + (current - previous) * (end - 1.0);
            let displacement = origin - self.origin;
            let was_moving = displacement.length() > MAX_SPEED_FROM_REST * step_seconds;
            let previous_displacement =
                self.displacement.unwrap_or(if was_moving { displacement } else { DVec3::ZERO });
            let inertial_offset =
                (displacement - previous_displacement).clamp_length_max(MAX_SPEED_CHANGE * step_seconds).as_vec3();
            steps.push(StepData {
                inertial_offset,
                start: (end - step_seconds / seconds).max(0.0) as f32,
                previous_inertial_offset: self.inertial_offset,
                end: end as f32,
                frame_velocity: (displacement / step_seconds).as_vec3(),
                seconds: self.lead_seconds as f32,
            });
            self.origin = origin;
            self.displacement = Some(displacement);
            self.inertial_offset = inertial_offset;
        }
    }

    /// The frame's position between the last two steps: 0 at the older, 1 at the newer.
    pub fn step_blend(&self) -> f32 {
        (1.0 - self.lead_seconds / self.step_seconds).clamp(0.0, 1.0) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn step_count_is_independent_of_frame_rate() {
        for frame_rate in [24, 30, 60, 144, 1000] {
            let mut clock = Clock { step_seconds: 1.0 / 120.0, ..Clock::default() };
            let mut steps = Vec::new();
            for _ in 0..100 * frame_rate {
                clock.add_frame_steps(f64::from(1.0 / frame_rate as f32), [DVec3::ZERO; 2], &mut steps);
            }
            assert_eq!((steps.len(), clock.step_blend()), (12_000, 1.0), "frame_rate = {frame_rate}");
        }
    }
}

//! Detects discontinuities in the motion of a point.

use glam::DVec3;

/// A change of velocity within one frame above this, in m/s, is a teleport.
pub(super) const MAX_SPEED_CHANGE: f64 = 12.0;
/// A smaller deviation from the predicted position, in metres, is never a teleport.
const MIN_TELEPORT_DISTANCE: f64 = 0.1;

/// Compares each frame's displacement with a constant-velocity prediction.
#[derive(Clone, Copy, Default)]
pub(crate) struct TeleportDetector {
    velocity: DVec3,
}

impl TeleportDetector {
    /// Records a `displacement` over `seconds`, and returns whether it is a teleport.
    pub fn detect_teleport(&mut self, displacement: DVec3, seconds: f64) -> bool {
        if seconds == 0.0 {
            return displacement != DVec3::ZERO;
        }
        let prediction_error = (displacement - self.velocity * seconds).length();
        self.velocity = displacement / seconds;
        prediction_error > MIN_TELEPORT_DISTANCE.max(MAX_SPEED_CHANGE * seconds)
    }
}

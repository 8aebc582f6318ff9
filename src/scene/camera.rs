//! The scene's camera, and automatic framing.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Camera;

/// From the target to the eye when `eye` is omitted: a three-quarter view from slightly above.
const DEFAULT_EYE_DIRECTION: DVec3 = DVec3::new(0.42, 0.12, 0.9);
/// The fraction of the viewport's width or height that a framed scene fills.
const VIEWPORT_FILL_FRACTION: f64 = 0.88;

/// The camera.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CameraSettings {
    /// Its position, in metres. If omitted, it is far enough from the target to frame the whole scene.
    #[schemars(inner(range(min = -1e7, max = 1e7)))]
    pub eye: Option<[f64; 3]>,
    /// The point that it looks at, in metres. If omitted, it is the centre of the scene's bounds.
    #[schemars(inner(range(min = -1e7, max = 1e7)))]
    pub target: Option<[f64; 3]>,
    /// The vertical field of view.
    #[schemars(range(min = 0.1, max = 170.0))]
    pub fov_y_degrees: f32,
}

impl Default for CameraSettings {
    fn default() -> Self {
        Self { eye: None, target: None, fov_y_degrees: 30.0 }
    }
}

impl CameraSettings {
    /// The eye and the target for a scene with these bounds. `aspect` is the viewport's width divided by its height.
    pub fn compute_eye_and_target(&self, [min, max]: [DVec3; 2], aspect: f32) -> [DVec3; 2] {
        let target = self.target.map_or(min.midpoint(max), DVec3::from);
        let fit_eye = || {
            let axes = Camera::look_at(DEFAULT_EYE_DIRECTION, DVec3::ZERO, 1.0, 1.0, 1.0).world_from_view.matrix3;
            let slope = VIEWPORT_FILL_FRACTION * f64::from(self.fov_y_degrees.to_radians() / 2.0).tan();
            let compute_min_distance = |corner: DVec3| {
                let in_view = axes.transpose() * (corner - target);
                in_view.z + (in_view.x.abs() / f64::from(aspect)).max(in_view.y.abs()) / slope
            };
            target + axes.z_axis * iter_box_corners([min, max]).map(compute_min_distance).fold(1e-3, f64::max)
        };
        [self.eye.map_or_else(fit_eye, DVec3::from), target]
    }

    /// The camera whose pose is [`compute_eye_and_target`](Self::compute_eye_and_target).
    pub fn to_camera(&self, bounds: [DVec3; 2], aspect: f32) -> Camera {
        let [eye, target] = self.compute_eye_and_target(bounds, aspect);
        let near = (0.01 * eye.distance(target)).clamp(1e-4, 0.05) as f32;
        Camera::look_at(eye, target, self.fov_y_degrees.to_radians(), aspect, near)
    }
}

/// The eight corners of a box.
pub(super) fn iter_box_corners([min, max]: [DVec3; 2]) -> impl Iterator<Item = DVec3> {
    (0..8).map(move |bits| DVec3::select(glam::BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), max, min))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn framed_bounds_fill_the_viewport_without_clipping() {
        let bounds = [DVec3::new(9999.8, -0.4, -0.1), DVec3::new(10_000.3, 0.1, 0.2)];
        for aspect in [0.3, 1.0, 2.4] {
            let camera = CameraSettings::default().to_camera(bounds, aspect);
            let project = |corner: DVec3| camera.clip_from_eye().project_point3((corner - camera.eye()).as_vec3());
            let max_ndc = iter_box_corners(bounds)
                .map(|corner| project(corner).truncate().abs().max_element())
                .fold(0.0, f32::max);
            assert!((max_ndc - VIEWPORT_FILL_FRACTION as f32).abs() < 1e-4, "max_ndc = {max_ndc} at aspect {aspect}");
        }
    }
}

//! Orbit camera controls, and conversions between viewport and world coordinates. Viewport lengths are in egui points.

use std::f64::consts::FRAC_PI_2;

use cowlick::Camera;
use cowlick::scene::CameraSettings;
use egui::{Pos2, Rect, Vec2, vec2};
use glam::{DQuat, DVec3};

const RADIANS_PER_POINT: f64 = 0.006;
/// In radians. It excludes the poles, where the camera's right axis is undefined.
const MAX_ELEVATION: f64 = FRAC_PI_2 - 0.01;
/// Limits of the distance from the eye to the target, in metres.
const MIN_DISTANCE: f64 = 0.005;
const MAX_DISTANCE: f64 = 1e5;

/// The camera input of one frame.
#[derive(Clone, Copy, PartialEq)]
pub struct OrbitInput {
    /// In points.
    pub orbit_delta: Vec2,
    /// In points.
    pub pan_delta: Vec2,
    /// Divides the distance to the target.
    pub zoom_factor: f32,
}

impl OrbitInput {
    pub const NONE: OrbitInput = OrbitInput { orbit_delta: Vec2::ZERO, pan_delta: Vec2::ZERO, zoom_factor: 1.0 };

    pub fn move_camera(self, settings: &mut CameraSettings, scene_bounds: [DVec3; 2], rect: Rect) {
        if self == Self::NONE {
            return;
        }
        let [eye, target] = settings.compute_eye_and_target(scene_bounds, rect.aspect_ratio());
        let viewport = ViewportCamera { camera: settings.to_camera(scene_bounds, rect.aspect_ratio()), rect };
        let [right, _, back] = viewport.get_axes();
        let elevation = back.y.clamp(-1.0, 1.0).asin();
        let new_elevation =
            (elevation + f64::from(self.orbit_delta.y) * RADIANS_PER_POINT).clamp(-MAX_ELEVATION, MAX_ELEVATION);
        let rotation = DQuat::from_rotation_y(-f64::from(self.orbit_delta.x) * RADIANS_PER_POINT)
            * DQuat::from_axis_angle(right, elevation - new_elevation);
        let distance = (eye.distance(target) / f64::from(self.zoom_factor)).clamp(MIN_DISTANCE, MAX_DISTANCE);
        let target = target - viewport.unproject_offset(self.pan_delta, target);
        // Rounding keeps the numbers in a saved scene short.
        let round_to_micrometre = |position: DVec3| ((position * 1e6).round() / 1e6).to_array();
        settings.eye = Some(round_to_micrometre(target + rotation * back * distance));
        settings.target = Some(round_to_micrometre(target));
    }
}

/// A camera, and the window rectangle that shows its image.
#[derive(Clone, Copy)]
pub struct ViewportCamera {
    pub camera: Camera,
    pub rect: Rect,
}

impl ViewportCamera {
    /// The right, up and back axes in world space.
    pub fn get_axes(&self) -> [DVec3; 3] {
        let axes = self.camera.world_from_view.matrix3;
        [axes.x_axis, axes.y_axis, axes.z_axis]
    }

    /// The projection's scale at the view depth of `position`. It is negative behind the camera.
    pub fn compute_points_per_metre(&self, position: DVec3) -> f64 {
        let focal_length = self.camera.projection.y_axis.y.abs() * self.rect.height() / 2.0;
        f64::from(focal_length) / (self.camera.eye() - position).dot(self.get_axes()[2])
    }

    /// The window position of a world position. `None` if it is behind the camera or 1e5 points from the centre.
    pub fn project(&self, position: DVec3) -> Option<Pos2> {
        let [right, up, _] = self.get_axes();
        let offset = position - self.camera.eye();
        let scale = self.compute_points_per_metre(position);
        let projected = vec2((offset.dot(right) * scale) as f32, (-offset.dot(up) * scale) as f32);
        (scale > 0.0 && projected.length() < 1e5).then(|| self.rect.center() + projected)
    }

    /// The world offset, parallel to the image plane, that moves the projection of `position` by `offset` points.
    pub fn unproject_offset(&self, offset: Vec2, position: DVec3) -> DVec3 {
        let [right, up, _] = self.get_axes();
        (right * f64::from(offset.x) - up * f64::from(offset.y)) / self.compute_points_per_metre(position)
    }

    /// The world position under `pointer` at the view depth of `depth_reference`.
    pub fn unproject(&self, pointer: Pos2, depth_reference: DVec3) -> DVec3 {
        let on_axis = self.camera.eye() + (depth_reference - self.camera.eye()).project_onto(self.get_axes()[2]);
        on_axis + self.unproject_offset(pointer - self.rect.center(), depth_reference)
    }
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;

    const RECT: Rect = Rect::from_min_max(pos2(10.0, 30.0), pos2(810.0, 630.0));
    const BOUNDS: [DVec3; 2] = [DVec3::splat(-0.1), DVec3::splat(0.1)];

    fn make_viewport(settings: &CameraSettings) -> ViewportCamera {
        ViewportCamera { camera: settings.to_camera(BOUNDS, RECT.aspect_ratio()), rect: RECT }
    }

    #[test]
    fn project_and_unproject_match_the_projection_matrix() {
        let viewport = make_viewport(&CameraSettings::default());
        let position = DVec3::new(0.05, -0.03, 0.08);
        let ndc = viewport.camera.clip_from_eye().project_point3((position - viewport.camera.eye()).as_vec3());
        let pointer = RECT.center() + vec2(ndc.x, ndc.y) * RECT.size() / 2.0;
        assert!(viewport.project(position).unwrap().distance(pointer) < 1e-2);
        assert!(viewport.unproject(pointer, position).distance(position) < 1e-6);
        assert_eq!(viewport.project(2.0 * viewport.camera.eye()), None);
    }

    #[test]
    fn panning_keeps_the_target_under_the_pointer() {
        let mut settings = CameraSettings::default();
        let pan_delta = vec2(40.0, -25.0);
        OrbitInput { pan_delta, ..OrbitInput::NONE }.move_camera(&mut settings, BOUNDS, RECT);
        assert!(make_viewport(&settings).project(DVec3::ZERO).unwrap().distance(RECT.center() + pan_delta) < 1e-2);
    }

    #[test]
    fn elevation_and_distance_are_clamped() {
        let mut settings = CameraSettings::default();
        let input = OrbitInput { orbit_delta: vec2(0.0, 1e4), zoom_factor: 1e9, ..OrbitInput::NONE };
        input.move_camera(&mut settings, BOUNDS, RECT);
        let eye = DVec3::from(settings.eye.unwrap());
        assert!((eye.length() - MIN_DISTANCE).abs() < 1e-5 && eye.y > 0.0 && eye.z > 0.0, "{eye}");
    }
}

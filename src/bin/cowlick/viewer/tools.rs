//! Pointer tools that disturb the simulation. Their state is not part of the scene file.

use cowlick::scene::Scene;
use cowlick::{Obstacle, Wind, WindKind};
use egui::Pos2;
use glam::{DAffine3, DQuat, DVec3};

use super::orbit::ViewportCamera;

/// Natural frequency of the grab springs while they follow the pointer, in rad/s.
const FOLLOW_FREQUENCY: f64 = 22.0;
/// Natural frequency of the grab springs while they return to rest, in rad/s.
const RETURN_FREQUENCY: f64 = 9.0;
const GRAB_RADIANS_PER_POINT: f64 = 0.008;
/// The time for the brush to reach its full radius. Appearing at full radius would eject the hair inside it.
const BRUSH_RAMP_SECONDS: f32 = 0.2;
/// While the pointer is within this many points of the nozzle, the dryer aims at the centre of the hair.
const MIN_AIM_DISTANCE: f32 = 12.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Orbit,
    Grab,
    Brush,
    Dryer,
}

/// A drag with the primary button, in window coordinates.
#[derive(Clone, Copy)]
pub struct PointerDrag {
    pub start: Pos2,
    pub current: Pos2,
    pub is_shift_down: bool,
}

pub struct Tools {
    pub selected: Tool,
    /// In metres.
    pub brush_radius: f32,
    /// In m/s.
    pub dryer_speed: f32,
    pub brush_obstacle: Option<Obstacle>,
    pub dryer_wind: Option<Wind>,
    /// The centre and radius of the hair's bounding sphere, picked at the start of the drag.
    picked_sphere: Option<(DVec3, f32)>,
    grab_translation: Spring,
    /// A rotation vector: its direction is the axis, and its length the angle.
    grab_rotation: Spring,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            selected: Tool::Orbit,
            brush_radius: 0.015,
            dryer_speed: 10.0,
            brush_obstacle: None,
            dryer_wind: None,
            picked_sphere: None,
            grab_translation: Spring::default(),
            grab_rotation: Spring::default(),
        }
    }
}

impl Tools {
    /// Whether a tool affects the simulation.
    pub fn is_active(&self) -> bool {
        self.picked_sphere.is_some() || !self.grab_translation.is_at_rest() || !self.grab_rotation.is_at_rest()
    }

    pub fn update(&mut self, drag: Option<PointerDrag>, viewport: &ViewportCamera, scene: &Scene, step_seconds: f32) {
        let drag = drag.filter(|_| self.selected != Tool::Orbit);
        self.picked_sphere =
            drag.and_then(|drag| self.picked_sphere.or_else(|| pick_bounding_sphere(drag.start, viewport, scene)));
        let ramped_radius = self.brush_obstacle.take().map_or(0.0, |brush| brush.radius)
            + self.brush_radius * step_seconds / BRUSH_RAMP_SECONDS;
        let [right, _, back] = viewport.get_axes();
        let mut target_translation = DVec3::ZERO;
        let mut target_rotation = DVec3::ZERO;
        self.dryer_wind = None;
        if let Some((drag, (centre, sphere_radius))) = drag.zip(self.picked_sphere) {
            let delta = drag.current - drag.start;
            let eye = viewport.camera.eye();
            match self.selected {
                Tool::Grab if drag.is_shift_down => {
                    target_rotation =
                        (DVec3::Y * f64::from(delta.x) + right * f64::from(delta.y)) * GRAB_RADIANS_PER_POINT;
                }
                Tool::Grab => target_translation = viewport.unproject_offset(delta, centre),
                // A capsule along the view ray, from the front of the bounding sphere to just behind its centre.
                Tool::Brush => {
                    let pointer_position = viewport.unproject(drag.current, centre);
                    let to_front = (eye - pointer_position).normalize_or(back) * f64::from(sphere_radius);
                    self.brush_obstacle = Some(Obstacle {
                        position: (pointer_position + 0.4 * to_front).into(),
                        half_axis: (0.6 * to_front).as_vec3().into(),
                        radius: ramped_radius.min(self.brush_radius).max(1e-4),
                        friction: 0.4,
                    });
                }
                Tool::Dryer => {
                    let depth_offset = (0.05 * f64::from(sphere_radius)).min(0.5 * eye.distance(centre));
                    let nozzle = viewport.unproject(drag.start, centre + back * depth_offset);
                    let aim_position = if delta.length() < MIN_AIM_DISTANCE {
                        centre
                    } else {
                        viewport.unproject(drag.current, centre)
                    };
                    self.dryer_wind = Some(Wind {
                        kind: WindKind::Point,
                        position: nozzle.into(),
                        direction: (aim_position - nozzle).normalize_or(-back).as_vec3().into(),
                        speed: self.dryer_speed,
                        reach: sphere_radius.clamp(0.01, 1000.0),
                        spread_degrees: 35.0,
                        gusts: 0.1,
                        sway: 0.05,
                        eddy_size: 0.08,
                        ..Wind::default()
                    });
                }
                Tool::Orbit => {}
            }
        }
        self.grab_translation.step_toward(target_translation, step_seconds);
        self.grab_rotation.step_toward(target_rotation, step_seconds);
    }

    /// An instance's `transform`, rotated about its own origin and translated by the grab tool.
    pub fn apply_grab(&self, transform: DAffine3) -> DAffine3 {
        let mut grabbed = DAffine3::from_quat(DQuat::from_scaled_axis(self.grab_rotation.value)) * transform;
        grabbed.translation = transform.translation + self.grab_translation.value;
        grabbed
    }

    /// Applies the tools to `scene`, and returns a function that restores it.
    pub fn apply_to_scene(&self, scene: &mut Scene) -> impl FnOnce(&mut Scene) + use<> {
        let original_transforms: Vec<DAffine3> = scene.instances.iter().map(|instance| instance.transform).collect();
        scene.instances.iter_mut().for_each(|instance| instance.transform = self.apply_grab(instance.transform));
        scene.world.obstacle.extend(self.brush_obstacle.clone());
        scene.world.wind.extend(self.dryer_wind.clone());
        move |scene| {
            for (instance, transform) in scene.instances.iter_mut().zip(original_transforms) {
                instance.transform = transform;
            }
            scene.world = scene.file().world.clone();
        }
    }
}

/// The bounding sphere of the instance whose centre projects nearest to `pointer`.
pub fn pick_bounding_sphere(pointer: Pos2, viewport: &ViewportCamera, scene: &Scene) -> Option<(DVec3, f32)> {
    let spheres = scene.instances.iter().map(|instance| instance.bounding_sphere());
    let candidates = spheres.filter_map(|sphere| Some((viewport.project(sphere.0)?.distance(pointer), sphere)));
    candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, sphere)| sphere)
}

/// A critically damped spring, which smooths jerky pointer input into plausible head motion.
#[derive(Default)]
struct Spring {
    value: DVec3,
    velocity: DVec3,
}

impl Spring {
    /// The exact solution: x(t) = (x₀ + (v₀ + ω x₀) t) exp(-ω t), where x is the displacement from `target`.
    fn step_toward(&mut self, target: DVec3, step_seconds: f32) {
        let frequency = if target == DVec3::ZERO { RETURN_FREQUENCY } else { FOLLOW_FREQUENCY };
        let step_seconds = f64::from(step_seconds);
        let displacement = self.value - target;
        let decay = (-frequency * step_seconds).exp();
        let linear_term = (self.velocity + frequency * displacement) * step_seconds;
        self.value = target + (displacement + linear_term) * decay;
        self.velocity = (self.velocity - frequency * linear_term) * decay;
        if target == DVec3::ZERO && self.value.length() + self.velocity.length() < 1e-3 {
            *self = Self::default();
        }
    }

    fn is_at_rest(&self) -> bool {
        self.value == DVec3::ZERO
    }
}

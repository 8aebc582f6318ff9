//! Gravity, winds and obstacles, which act on all instances.

use std::f64::consts::TAU;

use glam::{DVec3, UVec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::shaders::{ColliderData, NO_JOINT, SHAPE_OBSTACLE, WIND_PERIOD, WindData};

/// Advection speed of eddies as a fraction of the wind speed, as in the wake of a head.
const EDDY_SPEED_FRACTION: f64 = 0.2;
/// Time offset between the winds of two consecutive seeds, in seconds.
const SECONDS_PER_SEED: f64 = 37.77;

/// The forces and obstacles that act on all hair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct World {
    /// In m/s².
    #[schemars(inner(range(min = -1000.0, max = 1000.0)))]
    pub gravity: [f32; 3],
    /// Winds, whose velocities are summed.
    #[schemars(length(max = 64))]
    pub wind: Vec<Wind>,
    /// Colliders that belong to no character, such as a brush. Each must keep its index in the list as it moves.
    #[schemars(length(max = 64))]
    pub obstacle: Vec<Obstacle>,
}

impl Default for World {
    fn default() -> Self {
        Self { gravity: [0.0, -9.81, 0.0], wind: Vec::new(), obstacle: Vec::new() }
    }
}

/// The type of a wind's source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WindKind {
    /// It has the same direction everywhere.
    #[default]
    Directional,
    /// It spreads from a point, as from a fan or a hair dryer.
    Point,
}

/// Moving air.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Wind {
    /// The type of its source.
    pub kind: WindKind,
    /// The direction in which it blows. Its length does not matter.
    #[schemars(inner(range(min = -1e6, max = 1e6)))]
    pub direction: [f32; 3],
    /// The mean speed, in m/s.
    #[schemars(range(min = 0.0, max = 40.0))]
    pub speed: f32,
    /// The amplitude of changes in speed, as a fraction of the mean.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub gusts: f32,
    /// The amplitude of its lateral oscillation, as a fraction of the speed.
    #[schemars(range(min = 0.0, max = 2.0))]
    pub sway: f32,
    /// The speed of its eddies, as a fraction of the wind speed.
    #[schemars(range(min = 0.0, max = 2.0))]
    pub turbulence: f32,
    /// The width of the largest eddies, in metres.
    #[schemars(range(min = 0.01, max = 100.0))]
    pub eddy_size: f32,
    /// The source, in metres.
    #[schemars(inner(range(min = -1e9, max = 1e9)), extend("x-when" = {"kind": ["point"]}))]
    pub position: [f64; 3],
    /// The distance from the source, in metres, at which the speed has halved.
    #[schemars(range(min = 0.001, max = 1000.0), extend("x-when" = {"kind": ["point"]}))]
    pub reach: f32,
    /// The angle from `direction` to the edge of the cone. At 180 it blows in all directions.
    #[schemars(range(min = 1.0, max = 180.0), extend("x-when" = {"kind": ["point"]}))]
    pub spread_degrees: f32,
}

impl Default for Wind {
    fn default() -> Self {
        Self {
            kind: WindKind::Directional,
            direction: [1.0, 0.0, 0.0],
            speed: 1.0,
            gusts: 0.6,
            sway: 0.25,
            turbulence: 0.6,
            eddy_size: 0.2,
            position: [0.0; 3],
            reach: 0.5,
            spread_degrees: 180.0,
        }
    }
}

impl Wind {
    /// The wind in the hair space at `origin`. Eddies are relative to the instance, so motion is translation-invariant.
    pub(crate) fn to_data(&self, origin: DVec3, seconds: f64, seed: u32) -> WindData {
        let seconds = seconds + f64::from(seed) * SECONDS_PER_SEED;
        let direction = Vec3::from(self.direction).normalize_or(Vec3::X);
        let wavenumber = TAU / f64::from(self.eddy_size);
        let eddy_phase_rate = wavenumber * f64::from(self.speed) * EDDY_SPEED_FRACTION;
        WindData {
            direction,
            speed: self.speed,
            source: (DVec3::from(self.position) - origin).as_vec3(),
            inverse_reach: if self.kind == WindKind::Point { self.reach.recip() } else { 0.0 },
            eddy_phase: (direction.as_dvec3() * eddy_phase_rate * seconds).map(wrap_phase).as_vec3(),
            eddy_phase_rate: eddy_phase_rate as f32,
            wavenumber: wavenumber as f32,
            time: wrap_phase(seconds) as f32,
            gusts: self.gusts,
            sway: self.sway,
            turbulence: self.turbulence,
            cos_spread: self.spread_degrees.to_radians().cos(),
            padding: UVec2::ZERO,
        }
    }
}

fn wrap_phase(phase: f64) -> f64 {
    let period = f64::from(WIND_PERIOD);
    phase - (phase / period) as i64 as f64 * period
}

/// A sphere or a capsule in the world, which collides with all hair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Obstacle {
    /// Its centre, in metres.
    #[schemars(inner(range(min = -1e9, max = 1e9)))]
    pub position: [f64; 3],
    /// From the centre to one end of a capsule's axis, in metres. Zero makes a sphere.
    #[schemars(inner(range(min = -100.0, max = 100.0)))]
    pub half_axis: [f32; 3],
    /// In metres.
    #[schemars(range(min = 0.0001, max = 100.0))]
    pub radius: f32,
    /// The coefficient of friction.
    #[schemars(range(min = 0.0, max = 2.0))]
    pub friction: f32,
}

impl Default for Obstacle {
    fn default() -> Self {
        Self { position: [0.0; 3], half_axis: [0.0; 3], radius: 0.05, friction: 0.2 }
    }
}

impl Obstacle {
    pub(crate) fn to_shape(&self, origin: DVec3) -> ColliderData {
        ColliderData {
            centre: (DVec3::from(self.position) - origin).as_vec3(),
            radius: self.radius,
            half_axis: self.half_axis.into(),
            friction: self.friction,
            kind: SHAPE_OBSTACLE,
            joint: NO_JOINT,
        }
    }
}

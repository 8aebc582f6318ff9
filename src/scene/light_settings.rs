//! The scene file's keys for lights and the environment.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Environment lighting: a uniform sky or a map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EnvironmentSettings {
    /// The radiance of a uniform sky, or the gain of a map.
    #[schemars(range(min = 0.0, max = 1e6))]
    pub radiance: f32,
    /// Linear RGB that multiplies the radiance.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub colour: [f32; 3],
    /// An equirectangular `.hdr` or `.exr` map, with -Z at its centre. Suns in it cast shadows.
    pub file: Option<PathBuf>,
    /// Rotates the map about the Y axis, anticlockwise from above.
    #[schemars(range(min = -360.0, max = 360.0), extend("x-needs" = ["file"]))]
    pub rotation_degrees: f32,
    /// Whether it is drawn as the background. If not, the background is transparent.
    pub visible: bool,
}

impl Default for EnvironmentSettings {
    fn default() -> Self {
        Self { radiance: 1.0, colour: [1.0; 3], file: None, rotation_degrees: 0.0, visible: true }
    }
}

/// A kind of light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LightKind {
    /// A directional light, with the same irradiance everywhere.
    Sun,
    /// Emits from one position in all directions.
    Point,
    /// Emits from one position within a cone.
    Spot,
}

/// A directional, point or spot light.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LightSettings {
    /// The kind of light.
    pub kind: LightKind,
    /// Linear RGB that multiplies its irradiance or intensity.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub colour: [f32; 3],
    /// The direction from the scene to the sun, of any length but zero.
    #[schemars(inner(range(min = -1e6, max = 1e6)), extend("x-when" = {"kind": ["sun"]}))]
    pub toward: [f32; 3],
    /// On a surface that faces the sun.
    #[schemars(range(min = 0.0, max = 1e6), extend("x-when" = {"kind": ["sun"]}))]
    pub irradiance: f32,
    /// Half the angle that the sun subtends. A larger sun widens the highlights on hair, and softens shadows.
    #[schemars(range(min = 0.0, max = 45.0), extend("x-when" = {"kind": ["sun"]}))]
    pub angular_radius_degrees: f32,
    /// In metres.
    #[schemars(inner(range(min = -1e7, max = 1e7)), extend("x-when" = {"kind": ["point", "spot"]}))]
    pub position: [f64; 3],
    /// The irradiance at one metre.
    #[schemars(range(min = 0.0, max = 1e9), extend("x-when" = {"kind": ["point", "spot"]}))]
    pub intensity: f32,
    /// The emitter's radius, in metres.
    #[schemars(range(min = 0.0, max = 10.0), extend("x-when" = {"kind": ["point", "spot"]}))]
    pub radius: f32,
    /// The point that the spot aims at, in metres.
    #[schemars(inner(range(min = -1e7, max = 1e7)), extend("x-when" = {"kind": ["spot"]}))]
    pub target: [f64; 3],
    /// The full angle of the cone.
    #[schemars(range(min = 1.0, max = 170.0), extend("x-when" = {"kind": ["spot"]}))]
    pub cone_degrees: f32,
    /// The fraction of the cone's angle over which it fades out.
    #[schemars(range(min = 0.0, max = 1.0), extend("x-when" = {"kind": ["spot"]}))]
    pub softness: f32,
}

impl Default for LightSettings {
    fn default() -> Self {
        Self {
            kind: LightKind::Sun,
            colour: [1.0; 3],
            toward: [0.3, 0.5, 0.8],
            irradiance: 3.0,
            angular_radius_degrees: 0.0,
            position: [0.5, 0.6, 0.8],
            intensity: 3.0,
            radius: 0.02,
            target: [0.0; 3],
            cone_degrees: 45.0,
            softness: 0.3,
        }
    }
}

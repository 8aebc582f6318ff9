//! The keys of a scene file.

use std::path::PathBuf;

use glam::{Affine3A, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::camera::CameraSettings;
use super::character::BuiltInCharacter;
use super::light_settings::{EnvironmentSettings, LightSettings};
use super::material_overrides::MaterialOverrides;
use super::origin::SceneOrigin;
use crate::formats::GroomFile;
use crate::groom::Growth;
use crate::{Material, Physics, Style, World};

/// The settings of a scene file, in metres, Y up. [`SceneFile::open`] reads one, and [`SceneFile::save`] writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SceneFile {
    /// The camera.
    pub camera: CameraSettings,
    /// Options for the rendered image.
    pub picture: PictureSettings,
    /// Gravity and wind, which act on all hair.
    pub world: World,
    /// Environment lighting. A scene with neither this nor a light gets a studio rig.
    pub environment: Option<EnvironmentSettings>,
    /// A directional, point or spot light.
    #[serde(rename = "light")]
    #[schemars(length(max = crate::MAX_LIGHTS))]
    pub lights: Vec<LightSettings>,
    /// The body that the hair is bound to and collides with. Without one, the roots are fixed.
    pub character: Option<CharacterSettings>,
    /// A sphere or capsule that moves with the character.
    #[serde(rename = "collider")]
    #[schemars(length(max = 256))]
    pub colliders: Vec<ColliderSettings>,
    /// Strands from a file, or grown on the character.
    #[serde(rename = "groom")]
    #[schemars(length(max = 64))]
    pub grooms: Vec<GroomSettings>,
    /// An instance of the character and its grooms. Without any, there is one instance, at the origin.
    #[serde(rename = "copy")]
    #[schemars(length(max = 10_000))]
    pub copies: Vec<CopySettings>,
    /// The source of these settings. It is not saved.
    #[serde(skip)]
    pub origin: SceneOrigin,
}

/// Options for the rendered image.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PictureSettings {
    /// In stops, before the tone map of PNG files and the window. EXR files keep the scene's radiance.
    #[schemars(range(min = -20.0, max = 20.0))]
    pub exposure: f32,
    /// Draws only the nearest strand in each pixel, at least a pixel wide, with no anti-aliasing.
    pub opaque: bool,
    /// Shows the studio's dark backdrop behind the scene, in place of the environment. The studio rig always does.
    pub backdrop: bool,
}

/// The character.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CharacterSettings {
    /// A `.gltf`, `.glb` or `.obj` file.
    #[schemars(extend("x-excludes" = ["built_in"]))]
    pub file: Option<PathBuf>,
    /// The body to use where there is no file.
    pub built_in: BuiltInCharacter,
    /// Metres per file unit.
    #[schemars(range(min = 1e-6, max = 1e3))]
    pub scale: f32,
    /// The file's up axis.
    #[schemars(extend("x-needs" = ["file"]))]
    pub up: UpAxis,
    /// The names of the animations that play, each in a loop. Where two animate the same joint, the later one takes
    /// precedence.
    pub animations: Vec<String>,
    /// Multiplies the speed of the animations.
    #[schemars(range(min = 0.0, max = 100.0))]
    pub speed: f32,
    /// Whether the body is drawn. The hair follows it and collides with it either way.
    pub visible: bool,
    /// The body's collision geometry, in addition to the scene's colliders.
    pub collision: Collision,
}

impl Default for CharacterSettings {
    fn default() -> Self {
        Self {
            file: None,
            built_in: BuiltInCharacter::Bust,
            scale: 1.0,
            up: UpAxis::Y,
            animations: Vec::new(),
            speed: 1.0,
            visible: true,
            collision: Collision::Mesh,
        }
    }
}

/// The collision geometry of a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Collision {
    /// A signed distance field built from the mesh, which follows the joints.
    Mesh,
    /// A capsule fitted to each joint, unless the scene has colliders of its own. It is cheaper and coarser.
    Capsules,
    /// No collision with the body.
    None,
}

/// A sphere or capsule, specified in the character's bind pose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ColliderSettings {
    /// The centre of a sphere, or of a capsule's first end, in metres.
    #[schemars(inner(range(min = -1e4, max = 1e4)))]
    pub centre: [f32; 3],
    /// The centre of a capsule's other end, in metres.
    #[schemars(inner(range(min = -1e4, max = 1e4)))]
    pub end: Option<[f32; 3]>,
    /// In metres.
    #[schemars(range(min = 1e-4, max = 100.0))]
    pub radius: f32,
    /// The name of the joint that it is attached to. If omitted, a pin moves with the skin nearest to it, and any other
    /// collider with no joint.
    pub joint: Option<String>,
    /// The coefficient of friction.
    #[schemars(range(min = 0.0, max = 2.0), extend("x-when" = {"pins": [false]}))]
    pub friction: f32,
    /// Holds the hair that lies within it at rest, as a clip, band or hat does.
    pub pins: bool,
}

impl Default for ColliderSettings {
    fn default() -> Self {
        Self { centre: [0.0; 3], end: None, radius: 0.1, joint: None, friction: 0.2, pins: false }
    }
}

/// The up axis of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum UpAxis {
    /// As in glTF and Maya.
    Y,
    /// As in Blender's own space, 3ds Max and Unreal.
    Z,
}

impl UpAxis {
    /// The transform from the strands of `file`, with this up axis, to metres, Y up. Strands that the reader has
    /// already rotated to Y up are only scaled.
    pub fn to_groom_transform(self, file: &GroomFile, scale: f32) -> Affine3A {
        if file.states_z_up { UpAxis::Y } else { self }.to_transform(scale)
    }

    /// The transform from a file's space to metres, Y up.
    pub(super) fn to_transform(self, scale: f32) -> Affine3A {
        let [x, y, z] = match self {
            UpAxis::Y => Vec3::AXES,
            UpAxis::Z => [Vec3::X, Vec3::NEG_Z, Vec3::Y],
        };
        Affine3A::from_mat3(glam::Mat3::from_cols(x, y, z) * scale)
    }
}

/// One groom, with its style, material and physics.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GroomSettings {
    /// A label for the viewer and for messages.
    pub name: Option<String>,
    /// An `.abc`, `.usd`, `.usda`, `.usdc`, `.usdz`, `.hair`, `.tfx`, `.obj` or `.data` file. Without one, hair is
    /// grown.
    #[schemars(extend("x-excludes" = ["growth"]))]
    pub file: Option<PathBuf>,
    /// Metres per file unit. It scales widths too, and applies after a USD file's own units.
    #[schemars(range(min = 1e-6, max = 1e3), extend("x-needs" = ["file"]))]
    pub scale: f32,
    /// The file's up axis. A USD file that states Z is rotated to Y up once, regardless of this key.
    #[schemars(extend("x-needs" = ["file"]))]
    pub up: UpAxis,
    /// Translates the file's strands, in metres, after `scale` and `up`.
    #[schemars(inner(range(min = -1e4, max = 1e4)), extend("x-needs" = ["file"]))]
    pub offset: [f32; 3],
    /// Uses the file's strands as guides, and interpolates this many strands between them.
    #[schemars(range(min = 1, max = 16_000_000), extend("x-needs" = ["file"]))]
    pub fill: Option<u32>,
    /// Where hair grows on the character.
    pub growth: Growth,
    /// The width of the strands, and the modifiers of their shape.
    pub style: Style,
    /// How the fibres scatter light.
    pub material: Material,
    /// How the strands move.
    pub physics: Physics,
}

impl Default for GroomSettings {
    fn default() -> Self {
        Self {
            name: None,
            file: None,
            scale: 1.0,
            up: UpAxis::Y,
            offset: [0.0; 3],
            fill: None,
            growth: Growth::default(),
            style: Style::default(),
            material: Material::default(),
            physics: Physics::default(),
        }
    }
}

/// One instance of the character and its grooms. Copies share their strands and are simulated independently.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CopySettings {
    /// In metres.
    #[schemars(inner(range(min = -1e7, max = 1e7)))]
    pub position: [f64; 3],
    /// About the Y axis, anticlockwise from above.
    #[schemars(range(min = -360.0, max = 360.0))]
    pub turn_degrees: f32,
    /// The animation time at which this copy starts, in seconds, regardless of the character's `speed`.
    #[schemars(range(min = 0.0, max = 3600.0))]
    pub phase: f32,
    /// Overrides the material of every groom on this copy. An omitted key keeps the groom's value, or takes the
    /// preset's if this table names one.
    pub material: Option<MaterialOverrides>,
}

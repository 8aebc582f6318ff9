//! Procedural characters, so that the built-in scenes need no files.

mod assembly;
mod bust;
mod bust_shape;
mod creature;
mod creature_shape;
mod mesher;
mod sdf;

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::merge::make_rigid_skin;
use super::{Character, Part};
use crate::geometry::Aabb;
use assembly::{add_mirrored_attribute, assemble_character};
use mesher::ImplicitSurface;

/// A procedural character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum BuiltInCharacter {
    /// A mannequin's head and shoulders.
    Bust,
    /// The same with a broader jaw, neck and chest.
    Man,
    /// A sphere of 0.1 m radius.
    Sphere,
    /// A sitting fox cub.
    Creature,
}

impl Character {
    /// Generates a character. All face +Z.
    ///
    /// | Name | What it is | Joints | Animations | Attributes |
    /// | --- | --- | --- | --- | --- |
    /// | `sphere` | 0.1 m in radius | `head` | `turn`, `shake`, `nod`, `tilt`, `jump` | `scalp` |
    /// | `bust` | A life-size mannequin, with the head at the origin | `chest`, `neck`, `head` | the same | `scalp`, `beard`, `brows`, `lashes` |
    /// | `man` | The bust with a broader jaw, neck and chest | the same | the same | the same |
    /// | `creature` | A sitting fox cub, 0.28 m tall | `body`, `chest`, `head`, `left ear`, `right ear`, `tail`, `tail tip` | `idle`, `shake`, `hop` | `fur`, `coat`, `length`, `comb` |
    pub fn built_in(kind: BuiltInCharacter) -> Self {
        match kind {
            BuiltInCharacter::Sphere => build_sphere(),
            BuiltInCharacter::Creature => creature::build_character(),
            BuiltInCharacter::Bust => bust::build_character(false),
            BuiltInCharacter::Man => bust::build_character(true),
        }
    }
}

fn build_sphere() -> Character {
    let surface = ImplicitSurface {
        distance: |p| p.length() - 100.0,
        bounds: Aabb { min: Vec3::new(0.0, -110.0, -110.0), max: Vec3::splat(110.0) },
        spacing: [|_| 7.0; 3],
        max_edge_length: |_| f32::INFINITY,
        tolerance: 0.25,
    };
    let mut mesh = surface.to_mesh();
    add_mirrored_attribute(&mut mesh, "scalp", |p| Vec3::splat(sdf::smoothstep(-25.0, -15.0, p.y)));
    let animations = bust::build_animations(&[(0, 1.0)], Vec3::ZERO);
    mesh.skin = Some(vec![make_rigid_skin(0); mesh.positions.len()]);
    let parts = vec![Part { triangles: 0..mesh.triangles.len() as u32, ..Part::default() }];
    assemble_character(mesh, &[("head", None, Vec3::ZERO)], parts, animations)
}

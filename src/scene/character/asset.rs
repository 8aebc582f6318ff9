//! A character's mesh, materials, skeleton and animations.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use image::RgbaImage;

use super::rig::Rig;
use super::{Animation, Capsule, CharacterError, Joint, capsules};
use crate::Pose;
use crate::geometry::Mesh;

/// A skinned mesh with its materials, skeleton and animations.
#[derive(Clone, Debug)]
pub struct Character {
    /// All of the character's meshes merged into one, in the bind pose. It always has a skin.
    pub mesh: Arc<Mesh>,
    /// The ranges of triangles that share a material. Together they cover the mesh.
    pub parts: Vec<Part>,
    /// The joints that the skin refers to. A rigid node with a mesh is a joint too.
    pub joints: Vec<Joint>,
    /// The animations that [`pose`](Self::pose) can play.
    pub animations: Vec<Animation>,
    /// The other files that it was read from: buffers, materials and textures.
    pub sources: Vec<PathBuf>,
    pub(super) rig: Rig,
}

/// A range of triangles and its material.
#[derive(Clone, Debug)]
pub struct Part {
    /// Indices into [`Mesh::triangles`].
    pub triangles: Range<u32>,
    /// Linear RGB. The texture multiplies it.
    pub colour: Vec3,
    /// Whether the mesh's [`Character::VERTEX_COLOUR`] multiplies it too.
    pub uses_vertex_colour: bool,
    /// Base colour in sRGB.
    pub texture: Option<Arc<RgbaImage>>,
    /// The alpha-test threshold: fragments whose texture alpha is below it are discarded.
    pub alpha_cutoff: f32,
    /// From 0 for a mirror to 1 for matt.
    pub roughness: f32,
}

impl Character {
    /// The mesh attribute that holds vertex colours.
    pub const VERTEX_COLOUR: &str = "COLOR_0";

    /// The character with its mesh, skeleton and animations mapped by an invertible `transform`, such as a change of
    /// units.
    pub fn transformed(mut self, transform: Affine3A) -> Self {
        if transform != Affine3A::IDENTITY {
            Arc::make_mut(&mut self.mesh).transform(transform);
            self.joints.iter_mut().for_each(|joint| joint.position = transform.transform_point3(joint.position));
            self.rig.transform(transform);
        }
        self
    }

    /// The index of the joint with this name.
    pub fn find_joint(&self, name: &str) -> Result<usize, CharacterError> {
        find_name("joint", name, self.joints.iter().map(|joint| &joint.name))
    }

    /// The index of the animation with this name.
    pub fn find_animation(&self, name: &str) -> Result<usize, CharacterError> {
        find_name("animation", name, self.animations.iter().map(|animation| &animation.name))
    }

    /// Evaluates the pose at the time `seconds`. `animations` are indices, and each animation loops.
    ///
    /// Where two of them animate the same property, the later one takes precedence.
    pub fn pose(&self, animations: &[usize], seconds: f64) -> Pose {
        self.rig.evaluate_pose(animations.iter().filter_map(|&index| self.animations.get(index)), seconds)
    }

    /// Fits one capsule per joint to the vertices whose largest skin weight is that joint's.
    pub fn fit_capsules(&self) -> Vec<Capsule> {
        capsules::fit_capsules(&self.mesh, self.joints.len())
    }

    pub(super) fn new(mesh: Mesh, parts: Vec<Part>, rig: Rig, animations: Vec<Animation>) -> Self {
        let joints = rig.list_joints();
        let mesh = Mesh { joint_names: joints.iter().map(|joint| joint.name.clone()).collect(), ..mesh };
        Self { mesh: Arc::new(mesh), parts, joints, animations, sources: Vec::new(), rig }
    }
}

impl Default for Part {
    /// A clay colour, for a file that specifies no material.
    fn default() -> Self {
        Self {
            triangles: 0..0,
            colour: Vec3::new(0.5, 0.35, 0.27),
            uses_vertex_colour: false,
            texture: None,
            alpha_cutoff: 0.0,
            roughness: 0.55,
        }
    }
}

fn find_name<'a>(
    kind: &'static str,
    name: &str,
    mut names: impl Iterator<Item = &'a String> + Clone,
) -> Result<usize, CharacterError> {
    let available = names.clone().cloned();
    names.position(|candidate| candidate == name).ok_or_else(|| CharacterError::Name {
        kind,
        name: name.into(),
        available: available.collect(),
    })
}

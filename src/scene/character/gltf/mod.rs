//! Reads a glTF scene into one mesh and one rig.

mod channels;
mod file;
mod material;
mod primitive;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use glam::{Affine3A, Mat4, Vec3, Vec4};
use gltf::json::animation::Property;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::animation::to_unit_quaternion;
use super::error::ReadError;
use super::merge::append_submesh;
use super::rig::{Node, Rig};
use super::{Animation, Character, Part};
use crate::geometry::Mesh;
use file::GltfFile;
use material::MaterialReader;

pub(super) fn read_character(path: &Path) -> Result<Character, ReadError> {
    let file = GltfFile::open(path)?;
    let mut builder = CharacterBuilder::default();
    let scene_nodes = builder.add_nodes(&file)?;
    let channels = file.root.animations.iter().flat_map(|animation| &animation.channels);
    let morphed_nodes: HashSet<_> = channels
        .filter(|channel| channel.target.path == Checked::Valid(Property::MorphTargetWeights))
        .map(|channel| channel.target.node.value())
        .collect();
    for node in scene_nodes {
        builder.add_mesh(&file, node, morphed_nodes.contains(&node))?;
    }
    let CharacterBuilder { mut mesh, parts, rig, rig_indices, morphs, .. } = builder;
    file.reserve_scalars(3 * mesh.morphs.len() as u64 * mesh.positions.len() as u64)?;
    mesh.morphs.iter_mut().for_each(|offsets| offsets.resize(mesh.positions.len(), Vec3::ZERO));
    mesh.fill_missing_normals();

    let locate_node = |node| Some((*rig_indices.get(&node)?, morphs.get(&node).cloned().unwrap_or_default()));
    let animations = file.root.animations.iter().enumerate().map(|(index, animation)| {
        let name = animation.name.clone().unwrap_or_else(|| index.to_string());
        let channels = channels::read_channels(&file, animation, locate_node)
            .map_err(|error| format!("animation {name:?}: {error}"));
        channels.map(|channels| Animation::new(name, channels))
    });
    let character = Character::new(mesh, parts, rig, animations.collect::<Result<_, _>>()?);
    Ok(Character { sources: file.sources.take(), ..character })
}

/// A character under construction. `rig_indices` and `morphs` are keyed by glTF node index.
#[derive(Default)]
struct CharacterBuilder {
    mesh: Mesh,
    parts: Vec<Part>,
    rig: Rig,
    /// Each rig node's global transform at rest.
    global_transforms: Vec<Affine3A>,
    /// Each node's index in the rig.
    rig_indices: HashMap<usize, usize>,
    morphs: HashMap<usize, Range<usize>>,
    materials: MaterialReader,
    /// The joints created for each rig node.
    joints: HashMap<usize, Vec<u16>>,
}

impl CharacterBuilder {
    /// Adds every node to the rig, and returns the glTF indices of those in the default scene.
    fn add_nodes(&mut self, file: &GltfFile) -> Result<Vec<usize>, ReadError> {
        let children: HashSet<_> = file.root.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
        let scene = file.root.scene.map(|scene| file.get(scene)).transpose()?.or(file.root.scenes.first());
        let scene_roots: Option<HashSet<_>> = scene.map(|scene| scene.nodes.iter().collect());
        let roots = (0..file.root.nodes.len() as u32).rev().map(Index::new).filter(|node| !children.contains(node));
        let mut stack: Vec<_> = roots.map(|node| (node, None, false)).collect();
        let mut scene_nodes = Vec::new();
        while let Some((index, parent, is_parent_in_scene)) = stack.pop() {
            let node = file.get::<json::Node>(index)?;
            let rig_index = self.rig.nodes.len();
            if self.rig_indices.insert(index.value(), rig_index).is_some() {
                return Err(format!("node {index} has two parents").into());
            }
            let scale = node.scale.map_or(Vec3::ONE, Vec3::from);
            let rotation = to_unit_quaternion(node.rotation.map_or(Vec4::W, |rotation| rotation.0.into()));
            let translation = node.translation.map_or(Vec3::ZERO, Vec3::from);
            let rest =
                node.matrix.map_or(Affine3A::from_scale_rotation_translation(scale, rotation, translation), to_affine);
            let rest_trs = if node.matrix.is_some() {
                rest.to_scale_rotation_translation()
            } else {
                (scale, rotation, translation)
            };
            let name = node.name.clone().unwrap_or_else(|| index.to_string());
            self.rig.nodes.push(Node { name, parent, rest, rest_trs });
            let is_in_scene = is_parent_in_scene || scene_roots.as_ref().is_none_or(|nodes| nodes.contains(&index));
            scene_nodes.extend(is_in_scene.then_some(index.value()));
            stack.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(rig_index), is_in_scene)));
        }
        self.global_transforms = self.rig.compute_global_transforms(self.rig.nodes.iter().map(|node| node.rest));
        Ok(scene_nodes)
    }

    /// Adds a node's mesh in its rest state. Morph targets are baked in at their default weights, and kept only if
    /// animated.
    fn add_mesh(&mut self, file: &GltfFile, index: usize, has_animated_morphs: bool) -> Result<(), ReadError> {
        let node = &file.root.nodes[index];
        let Some(source) = node.mesh.map(|mesh| file.get(mesh)).transpose()? else { return Ok(()) };
        let (mesh_to_bind, joints) = self.add_joints(file, node, self.rig_indices[&index])?;
        let target_count =
            source.primitives.iter().map(|primitive| primitive.targets.as_ref().map_or(0, Vec::len)).max();
        let mut weights = node.weights.clone().or(source.weights.clone()).unwrap_or_default();
        weights.resize(target_count.unwrap_or(0), 0.0);
        let first_morph = self.rig.rest_weights.len();
        if has_animated_morphs {
            self.rig.rest_weights.extend(&weights);
            self.mesh.morphs.resize(self.rig.rest_weights.len(), Vec::new());
            self.morphs.insert(index, first_morph..self.rig.rest_weights.len());
        }
        let raw = &file.raw["meshes"][node.mesh.map_or(0, |mesh| mesh.value())]["primitives"];
        for (primitive_index, primitive) in source.primitives.iter().enumerate() {
            let (part, mapping) = self.materials.read_material(file, primitive.material)?;
            let mut submesh = primitive::read_primitive(file, primitive, mapping.set, &joints, node.skin.is_some())?;
            if submesh.triangles.is_empty() {
                continue;
            }
            primitive::add_custom_attributes(file, &raw[primitive_index], &mut submesh)?;
            submesh.uvs.iter_mut().flatten().for_each(|uv| *uv = mapping.transform.transform_point2(*uv));
            for (offsets, &weight) in submesh.morphs.iter().zip(&weights) {
                submesh.positions.iter_mut().zip(offsets).for_each(|(position, &offset)| *position += offset * weight);
            }
            submesh.transform(mesh_to_bind);
            file.reserve_scalars(3 * (self.mesh.morphs.len() - first_morph) as u64 * self.mesh.positions.len() as u64)?;
            for (merged, offsets) in self.mesh.morphs[first_morph..].iter_mut().zip(&mut submesh.morphs) {
                merged.resize(self.mesh.positions.len(), Vec3::ZERO);
                merged.append(offsets);
            }
            self.parts.push(append_submesh(&mut self.mesh, submesh, part));
        }
        Ok(())
    }

    /// Returns the transform from a node's mesh to the bind pose, and the mesh's joints (at least one).
    fn add_joints(
        &mut self,
        file: &GltfFile,
        node: &json::Node,
        rig_index: usize,
    ) -> Result<(Affine3A, Vec<u16>), ReadError> {
        let mut bones = vec![(rig_index, Affine3A::IDENTITY)];
        if let Some(skin) = node.skin.map(|skin| file.get(skin)).transpose()? {
            let inverse_binds =
                skin.inverse_bind_matrices.map(|accessor| file.read_floats::<16>(accessor)).transpose()?;
            let to_bone = |(index, node): (usize, &Index<json::Node>)| {
                let inverse_bind = inverse_binds
                    .as_ref()
                    .map_or(Some(Affine3A::IDENTITY), |entries| entries.get(index).copied().map(to_affine));
                self.rig_indices.get(&node.value()).copied().zip(inverse_bind)
            };
            let entries: Option<Vec<_>> = skin.joints.iter().enumerate().map(to_bone).collect();
            bones = entries
                .filter(|entries| !entries.is_empty())
                .ok_or("a skin has no joints, an invalid joint, or too few inverse bind matrices")?;
        }
        let mesh_to_bind = self.estimate_bind_shape_matrix(rig_index, &bones);
        let mut joints = Vec::new();
        for (bone, inverse_bind) in bones {
            let joint_inverse_bind = inverse_bind * mesh_to_bind.inverse();
            let node_joints = self.joints.entry(bone).or_default();
            let existing = node_joints
                .iter()
                .find(|&&joint| is_approximately_equal(self.rig.bindings[usize::from(joint)].1, joint_inverse_bind));
            joints.push(match existing {
                Some(&joint) => joint,
                None => {
                    let joint =
                        u16::try_from(self.rig.bindings.len()).map_err(|_| "the file has more than 65,536 joints")?;
                    self.rig.bindings.push((bone, joint_inverse_bind));
                    node_joints.push(joint);
                    joint
                }
            });
        }
        Ok((mesh_to_bind, joints))
    }

    /// Estimates the mesh's global transform at bind time, which glTF folds into the inverse bind matrices.
    ///
    /// If the rest pose is the bind pose, every bone gives the same result. Otherwise the result is the space of the
    /// scene, of the mesh's node or of the skeleton's parent, whichever has the linear part nearest to the root bone's.
    fn estimate_bind_shape_matrix(&self, rig_index: usize, bones: &[(usize, Affine3A)]) -> Affine3A {
        let get_mesh_transform =
            |&(bone, inverse_bind): &(usize, Affine3A)| self.global_transforms[bone] * inverse_bind;
        let root_bone = bones.iter().min_by_key(|(bone, _)| bone).unwrap_or(&bones[0]);
        let mut mesh_to_bind = get_mesh_transform(root_bone);
        if !bones.iter().all(|bone| is_approximately_equal(get_mesh_transform(bone), mesh_to_bind)) {
            let parent_transform =
                self.rig.nodes[root_bone.0].parent.map_or(Affine3A::IDENTITY, |parent| self.global_transforms[parent]);
            let spaces = [Affine3A::IDENTITY, self.global_transforms[rig_index], parent_transform];
            let compute_mismatch = |space: &Affine3A| {
                compute_relative_difference(
                    Affine3A::from_mat3(space.matrix3.into()),
                    Affine3A::from_mat3(mesh_to_bind.matrix3.into()),
                )
            };
            mesh_to_bind = spaces
                .into_iter()
                .min_by(|a, b| compute_mismatch(a).total_cmp(&compute_mismatch(b)))
                .unwrap_or(mesh_to_bind);
        }
        if mesh_to_bind.inverse().is_finite() { mesh_to_bind } else { Affine3A::IDENTITY }
    }
}

fn to_affine(columns: [f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(&columns))
}

/// The largest difference between the matrices' entries, relative to the largest entry.
fn compute_relative_difference(a: Affine3A, b: Affine3A) -> f32 {
    let pairs = || a.to_cols_array().into_iter().zip(b.to_cols_array());
    pairs().map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
        / pairs().map(|(a, b)| a.abs().max(b.abs())).fold(1e-30, f32::max)
}

fn is_approximately_equal(a: Affine3A, b: Affine3A) -> bool {
    compute_relative_difference(a, b) < 1e-3
}

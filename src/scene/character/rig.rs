//! The node hierarchy, which evaluates animations to skinning matrices.

use glam::{Affine3A, Quat, Vec3};

use super::animation::{Animation, Target, to_unit_quaternion};
use crate::Pose;

/// One joint of a character's skeleton.
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    /// The name in the file.
    pub name: String,
    /// The index of its nearest ancestor joint.
    pub parent: Option<usize>,
    /// Its pivot in the bind pose.
    pub position: Vec3,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rig {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    /// For each joint, its node and its inverse bind matrix, which maps the bind pose to that node's space.
    pub bindings: Vec<(usize, Affine3A)>,
    /// For each morph target, the weight that is baked into the mesh's positions.
    pub rest_weights: Vec<f32>,
    /// The parent transform of the root nodes.
    pub root_transform: Affine3A,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub name: String,
    pub parent: Option<usize>,
    pub rest: Affine3A,
    /// `rest` as scale, rotation and translation, which animation channels replace individually.
    pub rest_trs: (Vec3, Quat, Vec3),
}

impl Rig {
    /// A skeleton from each joint's name, parent and pivot.
    pub fn from_joints(joints: &[(&str, Option<usize>, Vec3)]) -> Self {
        let mut rig = Self::default();
        for &(name, parent, pivot) in joints {
            let offset = pivot - parent.map_or(Vec3::ZERO, |parent| joints[parent].2);
            rig.bindings.push((rig.nodes.len(), Affine3A::from_translation(-pivot)));
            let rest = Affine3A::from_translation(offset);
            let rest_trs = (Vec3::ONE, Quat::IDENTITY, offset);
            rig.nodes.push(Node { name: name.into(), parent, rest, rest_trs });
        }
        rig
    }

    pub fn list_joints(&self) -> Vec<Joint> {
        let mut joint_of_node = vec![None; self.nodes.len()];
        self.bindings.iter().enumerate().rev().for_each(|(joint, &(node, _))| joint_of_node[node] = Some(joint));
        let mut ancestor_joints: Vec<Option<usize>> = Vec::new();
        for node in &self.nodes {
            ancestor_joints.push(node.parent.and_then(|parent| joint_of_node[parent].or(ancestor_joints[parent])));
        }
        let to_joint = |&(node, inverse_bind): &(usize, Affine3A)| Joint {
            name: self.nodes[node].name.clone(),
            parent: ancestor_joints[node],
            position: Some(inverse_bind.inverse().translation.into())
                .filter(|p: &Vec3| p.is_finite())
                .unwrap_or_default(),
        };
        self.bindings.iter().map(to_joint).collect()
    }

    pub fn transform(&mut self, transform: Affine3A) {
        self.root_transform = transform * self.root_transform;
        self.bindings.iter_mut().for_each(|(_, inverse_bind)| *inverse_bind *= transform.inverse());
    }

    /// Each node's global transform, from the local transforms `locals`.
    pub fn compute_global_transforms(&self, locals: impl Iterator<Item = Affine3A>) -> Vec<Affine3A> {
        let mut globals = Vec::with_capacity(self.nodes.len());
        for (node, local) in self.nodes.iter().zip(locals) {
            globals.push(node.parent.map_or(self.root_transform, |parent| globals[parent]) * local);
        }
        globals
    }

    pub fn evaluate_pose<'a>(&self, animations: impl Iterator<Item = &'a Animation>, seconds: f64) -> Pose {
        let mut animated_trs = vec![None; self.nodes.len()];
        let mut morph_weights = vec![0.0; self.rest_weights.len()];
        for animation in animations {
            let time = seconds.rem_euclid(f64::from(animation.duration).max(1e-9)) as f32;
            for channel in &animation.channels {
                let value = channel.sample(time);
                let get_rest = |node: usize| self.nodes[node].rest_trs;
                match channel.target {
                    Target::Scale(node) => animated_trs[node].get_or_insert(get_rest(node)).0 = value.truncate(),
                    Target::Rotation(node) => {
                        animated_trs[node].get_or_insert(get_rest(node)).1 = to_unit_quaternion(value)
                    }
                    Target::Translation(node) => animated_trs[node].get_or_insert(get_rest(node)).2 = value.truncate(),
                    Target::Morph(morph) => morph_weights[morph] = value.x - self.rest_weights[morph],
                }
            }
        }
        let globals =
            self.compute_global_transforms(self.nodes.iter().zip(animated_trs).map(|(node, animated_trs)| {
                animated_trs.map_or(node.rest, |(scale, rotation, translation)| {
                    Affine3A::from_scale_rotation_translation(scale, rotation, translation)
                })
            }));
        let joints = self.bindings.iter().map(|&(node, inverse_bind)| globals[node] * inverse_bind);
        Pose {
            vertices: None,
            joints: joints.map(|joint| if joint.is_finite() { joint } else { Affine3A::IDENTITY }).collect(),
            morph_weights,
        }
    }
}

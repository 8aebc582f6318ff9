//! The joints, morph weights and host vertices that deform a character.

use glam::{Affine3A, Mat3};

use crate::gpu::Address;
use crate::{Error, Result};

/// A character at one instant. The default is the bind pose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// For each joint, the transform from the bind pose to this one. If it is empty, all joints are in the bind pose.
    pub joints: Vec<Affine3A>,
    /// The weight of each of the mesh's morphs. They apply before the joints.
    pub morph_weights: Vec<f32>,
    /// The mesh as the host has deformed it. Roots follow this instead of the joints and morphs; colliders and the
    /// distance field still follow the joints.
    pub vertices: Option<HostVertices>,
}

/// The host's own buffer of deformed positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HostVertices {
    pub(crate) address: Address,
    /// In bytes.
    pub(crate) stride: u32,
}

impl HostVertices {
    /// Positions of three `f32`, before the instance's transform, starting at `address` and `stride` bytes apart.
    ///
    /// # Errors
    /// If `address` is null, if `stride` is less than 12, or if either is not a multiple of 4.
    ///
    /// # Safety
    /// Whenever simulation that was recorded with this runs, the memory holds a position for each vertex of the
    /// instance's [`Surface`](crate::Surface), and nothing writes to it.
    pub unsafe fn new(address: Address, stride: u32) -> Result<Self> {
        if address.0 == 0 || !address.0.is_multiple_of(4) {
            return Err(Error::Invalid(format!("address must be a non-zero multiple of 4, got {:#x}", address.0)));
        }
        if !stride.is_multiple_of(4) || stride < 12 {
            return Err(Error::Invalid(format!("stride must be a multiple of 4 and >= 12, got {stride}")));
        }
        Ok(Self { address, stride })
    }
}

impl Pose {
    /// Returns the identity for `None` and for a joint that the pose lacks.
    pub(crate) fn get_joint_transform(&self, joint: Option<usize>) -> Affine3A {
        joint.and_then(|joint| self.joints.get(joint)).copied().unwrap_or(Affine3A::IDENTITY)
    }

    /// `joint_count` is the number of joints in use, and `morph_count` the number of the surface's morph targets.
    pub(crate) fn validate(&self, joint_count: usize, morph_count: usize) -> Result<()> {
        let message = if !self.joints.is_empty() && self.joints.len() < joint_count {
            format!(
                "Pose::joints has {} joints, but the mesh, colliders and parts use {joint_count}",
                self.joints.len()
            )
        } else if self.morph_weights.len() > morph_count {
            format!(
                "Pose::morph_weights has {} weights, but the surface has {morph_count} morphs",
                self.morph_weights.len()
            )
        } else if let Some(index) = self.joints.iter().position(|joint| !joint.is_finite()) {
            format!("Pose::joints[{index}] must be finite, got {}", self.joints[index])
        } else if let Some(index) = self.morph_weights.iter().position(|weight| !weight.is_finite()) {
            format!("Pose::morph_weights[{index}] must be finite, got {}", self.morph_weights[index])
        } else {
            return Ok(());
        };
        Err(Error::Invalid(message))
    }
}

/// The length of the longest column, which bounds the scale of a matrix with little shear.
pub(crate) fn compute_max_scale(matrix: Mat3) -> f32 {
    matrix.x_axis.length_squared().max(matrix.y_axis.length_squared()).max(matrix.z_axis.length_squared()).sqrt()
}

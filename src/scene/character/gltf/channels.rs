//! Reads glTF animations.

use std::ops::Range;

use glam::Vec4;
use gltf::json::animation::{self as source, Property};

use super::file::{GltfFile, require_valid};
use crate::scene::character::animation::{Channel, Interpolation, Target};
use crate::scene::character::error::ReadError;

/// `locate_node` maps a glTF node index to its rig node and its range of morph targets, if the rig contains the node.
pub fn read_channels(
    file: &GltfFile,
    animation: &source::Animation,
    locate_node: impl Fn(usize) -> Option<(usize, Range<usize>)>,
) -> Result<Vec<Channel>, ReadError> {
    let mut channels = Vec::new();
    for channel in &animation.channels {
        let (Some((node, morphs)), Ok(property)) =
            (locate_node(channel.target.node.value()), require_valid(channel.target.path))
        else {
            continue;
        };
        let sampler = animation
            .samplers
            .get(channel.sampler.value())
            .ok_or_else(|| format!("sampler {} does not exist", channel.sampler))?;
        let (interpolation, values_per_key) = match require_valid(sampler.interpolation)? {
            source::Interpolation::Step => (Interpolation::Step, 1),
            source::Interpolation::Linear => (Interpolation::Linear, 1),
            source::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
        };
        let times = file.read_floats::<1>(sampler.input)?.into_flattened();
        if times.is_empty() || !times.is_sorted() {
            return Err(format!("the keyframe times in accessor {} are empty or not ascending", sampler.input).into());
        }
        let targets = match property {
            Property::Translation => vec![Target::Translation(node)],
            Property::Rotation => vec![Target::Rotation(node)],
            Property::Scale => vec![Target::Scale(node)],
            Property::MorphTargetWeights => morphs.map(Target::Morph).collect(),
        };
        let values = file.read_floats::<4>(sampler.output)?;
        if !targets.is_empty() && values.len() != times.len() * values_per_key * targets.len() {
            return Err(
                format!("a sampler has {} output values for {} keyframe times", values.len(), times.len()).into()
            );
        }
        for (index, &target) in targets.iter().enumerate() {
            let values = values[index..].iter().step_by(targets.len()).map(|&value| Vec4::from(value)).collect();
            channels.push(Channel { target, interpolation, times: times.clone(), values });
        }
    }
    Ok(channels)
}

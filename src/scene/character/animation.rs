//! Keyframes and their interpolation, as glTF defines them.

use glam::{Quat, Vec4};

/// A named animation clip for joints or morph weights.
#[derive(Clone, Debug)]
pub struct Animation {
    /// The name in the file, or the animation's index if it has none.
    pub name: String,
    /// The length of one loop, in seconds.
    pub duration: f32,
    pub(super) channels: Vec<Channel>,
}

#[derive(Clone, Debug)]
pub(super) struct Channel {
    pub target: Target,
    pub interpolation: Interpolation,
    /// At least one, in ascending order.
    pub times: Vec<f32>,
    /// One per keyframe, or three for a cubic spline: in-tangent, value and out-tangent.
    pub values: Vec<Vec4>,
}

/// A property of the node with this index, or the weight of the morph target with this index.
#[derive(Clone, Copy, Debug)]
pub(super) enum Target {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Morph(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl Animation {
    pub(super) fn new(name: String, channels: Vec<Channel>) -> Self {
        let duration = channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max);
        Self { name, duration, channels }
    }
}

impl Channel {
    pub fn sample(&self, time: f32) -> Vec4 {
        let is_cubic = self.interpolation == Interpolation::Cubic;
        let get_value = |key: usize| self.values[if is_cubic { 3 * key + 1 } else { key }];
        let next = self.times.partition_point(|&key_time| key_time <= time);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return get_value(key);
        }
        let interval = self.times[next] - self.times[key];
        let t = (time - self.times[key]) / interval;
        if is_cubic {
            let tangents = self.values[3 * key + 2] * (1.0 - t) - self.values[3 * next] * t;
            get_value(key).lerp(get_value(next), t * t * (3.0 - 2.0 * t)) + tangents * interval * t * (1.0 - t)
        } else if matches!(self.target, Target::Rotation(_)) {
            to_unit_quaternion(get_value(key)).slerp(to_unit_quaternion(get_value(next)), t).into()
        } else {
            get_value(key).lerp(get_value(next), t)
        }
    }
}

pub(super) fn to_unit_quaternion(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

//! The skinned meshes that hair grows on: read from glTF or OBJ, or generated.

mod animation;
mod asset;
mod built_in;
mod capsules;
mod error;
mod gltf;
mod load;
mod merge;
mod obj;
mod rig;

pub use crate::Pose;
pub use animation::Animation;
pub use asset::{Character, Part};
pub use built_in::BuiltInCharacter;
pub use capsules::Capsule;
pub use error::CharacterError;
pub use rig::Joint;

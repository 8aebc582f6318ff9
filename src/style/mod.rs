//! The settings that style a groom, and the passes that run once per groom: baking the style into its rest pose, and
//! measuring its level of detail (LOD) error.

mod bake;
pub(crate) mod lod_error;

pub(crate) use self::bake::record_bake;
pub use crate::groom::style::{Clumps, Curl, Flyaways, Frizz, LengthVariation, Ramp, Shape, Style, Taper, Wave};
pub use crate::model::groom::Groom;

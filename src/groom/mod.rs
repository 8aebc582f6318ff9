//! Strands on the CPU: growth, guides and binding to a mesh. Nothing here uses Vulkan.

mod binding;
mod combing;
mod error;
mod growth;
mod guides;
mod interpolate;
mod layout;
mod maps;
mod random;
mod scatter;
pub(crate) mod strands;
pub(crate) mod style;
mod validation;

#[cfg(feature = "formats")]
pub use crate::formats::{
    CurveStatistics, FormatError, FormatErrorKind, GroomFile, OutputFile, UsdAnimation, ensure_writable_format,
    is_groom_file, list_unsupported_attributes, read, write,
};
pub use crate::geometry::{Aabb, DistanceField, Mesh, NearestPoint, Skin, TriangleBvh};
pub use combing::Combing;
pub use error::LayoutError;
pub(crate) use growth::FRINGE_REGION;
pub use growth::{Growth, Root};
pub use guides::{Blend, Guides};
pub use interpolate::fill_out;
pub(crate) use layout::ImportedStrands;
pub use layout::Layout;
pub use maps::{Channel, Map, Maps, Texture, Textures};
pub use scatter::SurfacePoint;
pub use strands::Strands;
#[cfg(feature = "scene")]
pub(crate) use strands::estimate_mean;
pub(crate) use validation::validate_size;

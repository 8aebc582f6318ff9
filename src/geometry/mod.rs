//! Bounding boxes, search trees, meshes, distance fields and polylines. Nothing here depends on hair or Vulkan.

pub(crate) mod aabb;
pub(crate) mod bvh;
pub(crate) mod distance_field;
pub(crate) mod kd_tree;
pub(crate) mod mesh;
pub(crate) mod morton;
pub(crate) mod polyline;

pub use aabb::Aabb;
pub use bvh::{NearestPoint, TriangleBvh};
pub use distance_field::DistanceField;
pub use mesh::{Mesh, Skin};
pub(crate) use polyline::{Interpolable, Polyline, lerp_segment};

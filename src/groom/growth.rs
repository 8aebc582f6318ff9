//! Generates roots on a mesh.

use glam::{Quat, Vec3, Vec4};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::random::Random;
use super::scatter::scatter_points;
use super::{Combing, LayoutError, Maps, SurfacePoint, Textures};
use crate::geometry::{Mesh, morton};

/// [`Root::region`] in the fringe. The region map gives smaller values.
pub(crate) const FRINGE_REGION: u32 = 64;

/// Where hair grows on a mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Growth {
    /// The number of strands.
    #[schemars(range(min = 1, max = 16_000_000))]
    pub strands: u32,
    /// The random seed for root positions.
    pub seed: u32,
    /// Textures and vertex attributes that control growth.
    pub maps: Maps,
    /// How the hair is combed along the skin.
    pub comb: Combing,
}

impl Default for Growth {
    fn default() -> Self {
        Self { strands: 100_000, seed: 0, maps: Maps::default(), comb: Combing::default() }
    }
}

/// A strand's root position, tangent frame and per-strand attributes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Root {
    /// In metres, in bind space.
    pub position: Vec3,
    /// The nearest point of the mesh, if there is a mesh.
    pub surface_point: SurfacePoint,
    /// The skin's unit normal, or without a mesh the strand's initial direction.
    pub normal: Vec3,
    /// A unit tangent of the skin: the comb direction, if `comb_strength` is above zero.
    pub tangent: Vec3,
    /// The weight of the comb direction against the normal, from 0 to 1.
    pub comb_strength: f32,
    /// Multiplies a grown strand's length.
    pub length: f32,
    /// Multiplies the strand's width.
    pub width: f32,
    /// Linear RGB from the colour map, or white.
    pub colour: Vec3,
    /// A strand shares guides and clumps only with strands of the same region.
    pub region: u32,
}

impl Root {
    /// An uncombed root with default attributes.
    pub(super) fn new(position: Vec3, attachment: SurfacePoint, normal: Vec3) -> Self {
        // The shortest-arc rotation from +Y. Every tangent frame on a sphere has a singularity; this one's is at -Y.
        let tangent = (Quat::from_rotation_arc(Vec3::Y, normal) * Vec3::X).reject_from_normalized(normal).normalize();
        Self {
            position,
            surface_point: attachment,
            normal,
            tangent,
            comb_strength: 0.0,
            length: 1.0,
            width: 1.0,
            colour: Vec3::ONE,
            region: 0,
        }
    }
}

impl Growth {
    /// Roots in Morton order, and for each the feature vector by which it finds its nearest guides.
    pub(super) fn generate_roots(
        &self,
        mesh: &Mesh,
        textures: &Textures,
    ) -> Result<(Vec<Root>, Vec<[Vec4; 1]>), LayoutError> {
        let [density, length, width, colour, comb, regions] = self.maps.create_samplers(mesh, textures);
        let [density, length, width, colour, comb, regions] = [density?, length?, width?, colour?, comb?, regions?];

        let surface_points =
            scatter_points(mesh, &density, self.strands as usize, self.seed).ok_or(LayoutError::NoGrowthArea)?;
        let positions: Vec<Vec3> = surface_points.par_iter().map(|point| point.compute_position(mesh)).collect();
        let make_root = |index: u32| {
            let point = surface_points[index as usize];
            let position = positions[index as usize];
            let normal = point.compute_normal(mesh);
            let comb_sample = self.comb.sample_field(position, normal, Random::new(!self.seed, index as usize));
            let map_direction =
                comb.as_ref().map_or(Vec3::ZERO, |map| map.sample_direction(point).reject_from_normalized(normal));
            let direction = comb_sample.direction + map_direction;
            let base = Root::new(position, point, normal);
            let sample_region = || regions.as_ref().map_or(0, |map| map.sample_region(point));
            let root = Root {
                tangent: if direction.length_squared() > 1e-8 { direction.normalize() } else { base.tangent },
                comb_strength: direction.length().min(1.0),
                length: length.as_ref().map_or(1.0, |map| map.sample_scalar(point)),
                width: width.as_ref().map_or(1.0, |map| map.sample_scalar(point)),
                colour: colour.as_ref().map_or(Vec3::ONE, |map| map.sample_colour(point)),
                region: if comb_sample.is_fringe { FRINGE_REGION } else { sample_region() },
                ..base
            };
            (root, [position.extend(comb_sample.parting_coordinate)])
        };
        Ok(morton::sort_indices(&positions).into_par_iter().map(make_root).unzip())
    }
}

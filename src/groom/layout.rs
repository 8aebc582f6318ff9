//! The CPU-side structure of a groom: roots, their order, guides and binding.

use std::ops::Range;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::binding::RootBinder;
use super::guides::GuideCandidates;
use super::style::Style;
use super::validation::validate_strands;
use super::{Blend, Growth, Guides, LayoutError, Root, Strands, SurfacePoint, Textures};
use crate::geometry::{Aabb, Mesh, Polyline, morton};
use crate::settings;

/// A groom's roots and guides, in Morton order. Any number of styles can share one.
#[derive(Debug)]
pub struct Layout {
    roots: Vec<Root>,
    guides: Vec<u32>,
    blends: Vec<Blend>,
    pub(crate) segments_per_guide: u32,
    /// Whether the roots are bound to a mesh.
    pub(crate) is_bound: bool,
    pub(crate) has_colour_map: bool,
    /// `None` for grown hair, whose shape the GPU generates.
    pub(crate) imported: Option<ImportedStrands>,
}

/// The strands that a layout was made from.
#[derive(Debug)]
pub(crate) struct ImportedStrands {
    pub strands: Strands,
    /// For each root, its index in `strands`.
    pub strand_indices: Vec<u32>,
    /// The maximum point count of any strand.
    pub max_point_count: usize,
    /// For each guide, its `segments_per_guide + 1` nodes and whether each is pinned.
    pub guide_nodes: Vec<(Vec3, bool)>,
}

impl ImportedStrands {
    /// The range in the per-point arrays of the strand at the layout's root index `root`.
    pub fn point_range(&self, root: usize) -> Range<usize> {
        self.strands.range(self.strand_indices[root] as usize)
    }

    pub fn points(&self, root: usize) -> &[Vec3] {
        &self.strands.points[self.point_range(root)]
    }

    pub fn compute_bounds(&self) -> Aabb {
        Aabb::from_par_points(self.strands.points.par_iter().copied())
    }
}

impl Layout {
    /// Grows hair on a mesh. The result is deterministic.
    pub fn grow(mesh: &Mesh, growth: &Growth, textures: &Textures, options: &Guides) -> Result<Self, LayoutError> {
        settings::check(growth)?;
        settings::check(options)?;
        mesh.validate().map_err(LayoutError::InvalidMesh)?;
        let (roots, features) = growth.generate_roots(mesh, textures)?;
        let regions: Vec<u32> = roots.par_iter().map(|root| root.region).collect();
        let candidates = GuideCandidates { features: &features, regions: &regions, guide_flags: None };
        let (guides, blends) = candidates.assign_guides(options);
        Ok(Self {
            roots,
            guides,
            blends,
            segments_per_guide: options.segments,
            is_bound: true,
            has_colour_map: growth.maps.colour.is_some(),
            imported: None,
        })
    }

    /// Lays out strands that keep their own shape, and binds each root to the nearest triangle of `skin`. Where a
    /// strand has skin weights, only the triangles that its dominant joint influences are considered.
    pub fn from_strands(strands: Strands, skin: Option<&Mesh>, options: &Guides) -> Result<Self, LayoutError> {
        settings::check(options)?;
        let max_point_count = validate_strands(&strands)?;
        let binder = RootBinder::new(skin, &strands)?;
        let root_positions: Vec<Vec3> = strands.iter().map(|points| points[0]).collect();
        let strand_indices = morton::sort_indices(&root_positions);
        let guide_flags: Option<Vec<bool>> = (strands.guides.as_ref())
            .filter(|flags| options.from_file && flags.contains(&false))
            .map(|flags| strand_indices.iter().map(|&strand| flags[strand as usize]).collect());
        let make_root = |(index, &strand): (usize, &u32)| {
            let polyline = Polyline::new(strands.strand(strand as usize));
            let position = polyline.points[0];
            let base = match &binder {
                Some(binder) => {
                    let surface_point = binder.bind_root(position, strand as usize);
                    Root::new(position, surface_point, surface_point.compute_normal(binder.mesh))
                }
                None => Root::new(position, SurfacePoint::default(), polyline.start_tangent()),
            };
            let root = Root {
                region: strands.groups.as_ref().map_or(0, |groups| groups[strand as usize]),
                width: if guide_flags.as_ref().is_some_and(|flags| flags[index]) { 0.0 } else { 1.0 },
                ..base
            };
            (root, compute_shape_features(&polyline))
        };
        let (roots, features): (Vec<_>, Vec<_>) = strand_indices.par_iter().enumerate().map(make_root).unzip();
        let regions: Vec<u32> = roots.iter().map(|root| root.region).collect();
        let candidates =
            GuideCandidates { features: &features, regions: &regions, guide_flags: guide_flags.as_deref() };
        let (guides, blends) = candidates.assign_guides(options);
        let resample =
            |&root: &u32| resample_guide(&strands, strand_indices[root as usize] as usize, options.segments as usize);
        let guide_nodes = guides.par_iter().flat_map_iter(resample).collect();
        Ok(Self {
            roots,
            guides,
            blends,
            segments_per_guide: options.segments,
            is_bound: binder.is_some(),
            has_colour_map: false,
            imported: Some(ImportedStrands { strands, strand_indices, max_point_count, guide_nodes }),
        })
    }

    /// One root for each strand.
    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    /// The strands that are guides, as ascending indices into [`roots`](Self::roots).
    pub fn guides(&self) -> &[u32] {
        &self.guides
    }

    /// For each strand, the guides that it follows.
    pub fn blends(&self) -> &[Blend] {
        &self.blends
    }

    /// A conservative box in bind space, as `[min, max]`, around the hair in `style`. It contains every part of a
    /// body that the hair can rest on.
    pub fn reach_bounds(&self, style: &Style) -> [Vec3; 2] {
        let unstyled = match &self.imported {
            Some(imported) => imported.compute_bounds(),
            None => Aabb::from_par_points(self.roots.par_iter().flat_map_iter(|root| {
                let length = Vec3::splat(root.length * style.shape.length);
                let min_y = style.shape.compute_min_cut_height(root).map_or(f32::MIN, |y| y.min(root.position.y));
                [(root.position - length).max(Vec3::MIN.with_y(min_y)), root.position + length]
            })),
        };
        unstyled.expanded_by(style.compute_max_displacement()).into()
    }

    /// [`ImportedStrands::guide_nodes`], or none for grown hair.
    pub(crate) fn imported_guide_nodes(&self) -> &[(Vec3, bool)] {
        self.imported.as_ref().map_or(&[], |imported| &imported.guide_nodes)
    }

    /// Whether the file pins any guide node other than a root.
    pub(crate) fn has_pins(&self) -> bool {
        let mut guides = self.imported_guide_nodes().chunks(self.segments_per_guide as usize + 1);
        guides.any(|nodes| nodes[1..].iter().any(|&(_, is_pinned)| is_pinned))
    }
}

/// Four weighted points of a strand. The weights fall toward the tip, where strands diverge even within one clump.
fn compute_shape_features(polyline: &Polyline) -> [Vec4; 3] {
    let tip = polyline.evaluate(1.0) * 0.4;
    [
        polyline.points[0].extend(tip.x),
        (polyline.evaluate(1.0 / 3.0) * 0.6).extend(tip.y),
        (polyline.evaluate(2.0 / 3.0) * 0.5).extend(tip.z),
    ]
}

/// A guide's nodes, and whether each is pinned. A node is pinned if the strand's point nearest to it is.
fn resample_guide(strands: &Strands, strand: usize, segment_count: usize) -> impl Iterator<Item = (Vec3, bool)> {
    let polyline = Polyline::new(strands.strand(strand));
    let mut node_pins = vec![false; segment_count + 1];
    if let Some(point_pins) = strands.pinned.as_ref().map(|pinned| &pinned[strands.range(strand)]) {
        for (node, is_pinned) in node_pins.iter_mut().enumerate() {
            let (segment, fraction) = polyline.locate(node as f32 / segment_count as f32);
            *is_pinned = point_pins[segment + fraction.round() as usize];
        }
        // A single pinned point between two nodes must not be lost.
        for point in (0..point_pins.len()).filter(|&point| point_pins[point]) {
            node_pins[(polyline.parameters[point] * segment_count as f32).round() as usize] = true;
        }
    }
    polyline.resample_antialiased(segment_count).into_iter().zip(node_pins)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pinned_points_pin_the_nearest_guide_nodes() {
        let mut strands = Strands::default();
        strands.push((0..41).map(|point| Vec3::X * point as f32));
        strands.pinned = Some((0..41).map(|point| point < 2 || point == 23).collect());
        let pinned: Vec<bool> = resample_guide(&strands, 0, 4).map(|(_, is_pinned)| is_pinned).collect();
        assert_eq!(pinned, [true, false, true, false, false]);
    }
}

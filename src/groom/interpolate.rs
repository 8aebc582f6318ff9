//! Interpolates strands from a groom that holds only guides.
//!
//! New roots are scattered over the patch that the guides' roots span. Each strand takes its shape from the nearest
//! guide, blended with the next nearest ones of similar direction, so a parting stays sharp even if it is not marked.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::binding::RootBinder;
use super::scatter::{Density, compute_triangle_weight, scatter_points};
use super::validation::{validate_size, validate_strands};
use super::{LayoutError, Strands, SurfacePoint};
use crate::geometry::kd_tree::{KdTree, Neighbour};
use crate::geometry::{Interpolable, Mesh, Polyline, lerp_segment};

/// The number of nearest roots from which spacing, normal and convex hull are estimated.
const NEIGHBOUR_COUNT: usize = 12;
const GUIDES_PER_STRAND: usize = 4;
const TRIANGLES_PER_DISC: usize = 6;
/// The maximum distance of a new root from its guide's root, in guide spacings.
const DISC_RADIUS: f32 = 2.5;
/// How far the patch extends beyond the outermost guides, in guide spacings.
const BOUNDARY_MARGIN: f32 = 0.2;
/// Within this many guide spacings of an interior guide, points skip the convex hull test.
const INTERIOR_RADIUS: f32 = 0.7;
/// The cosines of the angle between two guides at which their similarity is 0 and 1.
const SIMILARITY_COSINES: [f32; 2] = [0.55, 0.85];
const MAX_RELATIVE_DENSITY: f32 = 8.0;
const MIN_POINTS_PER_STRAND: usize = 16;

/// Interpolates `count` strands between a file's guides. Their roots lie on `skin` where the guides' roots do.
///
/// If the file marks guides, only those are used. Strands never blend across its groups.
pub fn fill_out(guides: &Strands, count: u32, skin: Option<&Mesh>) -> Result<Strands, LayoutError> {
    let point_count = validate_strands(guides)?.max(MIN_POINTS_PER_STRAND);
    validate_size(count as usize, point_count)?;
    let patch = GuidePatch::new(guides, RootBinder::new(skin, guides)?, count);
    let disc_points = scatter_points(&patch.discs, &patch, count as usize, 0).ok_or(LayoutError::NoGrowthArea)?;
    let blends: Vec<GuideWeights> = disc_points.into_par_iter().map(|point| patch.compute_weights(point)).collect();

    let mut strands = Strands {
        points: patch.blend_attribute(&blends, &guides.points, point_count),
        ends: (1..=count).map(|strand| strand * point_count as u32).collect(),
        widths: guides.widths.as_ref().map(|widths| patch.blend_attribute(&blends, widths, point_count)),
        colours: guides.colours.as_ref().map(|colours| patch.blend_attribute(&blends, colours, point_count)),
        ..Strands::default()
    };
    strands.points.par_chunks_mut(point_count).zip(&blends).for_each(|(strand, blend)| {
        let offset = blend.root - strand[0];
        strand.iter_mut().for_each(|point| *point += offset);
    });
    let nearest_guides = || blends.iter().map(|blend| blend.weights[0].0);
    if let Some(pinned) = &guides.pinned {
        let pin_weights: Vec<f32> = pinned.iter().map(|&is_pinned| f32::from(is_pinned)).collect();
        let resampled = patch.resample_attribute(&pin_weights, point_count);
        let per_point = nearest_guides().flat_map(|guide| &resampled[guide * point_count..][..point_count]);
        strands.pinned = Some(per_point.map(|&weight| weight > 0.5).collect());
    }
    strands.groups = guides.groups.as_ref().map(|_| nearest_guides().map(|guide| patch.guides[guide].group).collect());
    strands.skins =
        guides.skins.as_ref().map(|skins| nearest_guides().map(|guide| skins[patch.guides[guide].strand]).collect());
    strands.joint_names.clone_from(&guides.joint_names);
    Ok(strands)
}

/// A new strand's root, and its guide indices with their weights, nearest first.
struct GuideWeights {
    root: Vec3,
    weights: [(usize, f32); GUIDES_PER_STRAND],
}

struct Guide<'a> {
    polyline: Polyline<'a>,
    strand: usize,
    first_point: usize,
    group: u32,
    /// The skin's normal at the root.
    normal: Vec3,
    /// The local mean distance between roots, in metres.
    spacing: f32,
    /// Points within this many metres of the root skip the convex hull test.
    accept_radius: f32,
    /// The density of its strands, where 1 is that of a guide of typical area.
    relative_density: f32,
    is_on_skin: bool,
    /// Unit vectors from the root to three points along the strand.
    directions: [Vec3; 3],
}

/// The surface between the guides' roots: a disc around each root, clipped to that root's Voronoi cell.
struct GuidePatch<'a> {
    guides: Vec<Guide<'a>>,
    root_tree: KdTree<1>,
    discs: Mesh,
    binder: Option<RootBinder<'a>>,
    samples_per_edge: u32,
}

impl<'a> GuidePatch<'a> {
    fn new(strands: &'a Strands, binder: Option<RootBinder<'a>>, strand_count: u32) -> Self {
        let flags = strands.guides.as_ref().filter(|flags| flags.contains(&true));
        let guide_strands: Vec<usize> =
            (0..strands.len()).filter(|&strand| flags.is_none_or(|flags| flags[strand])).collect();
        let roots: Vec<Vec3> = guide_strands.iter().map(|&strand| strands.strand(strand)[0]).collect();
        let root_tree = KdTree::new(roots.iter().map(|root| [root.extend(0.0)]).zip(0..).collect());
        let make_guide = |(&strand, &root): (&usize, &Vec3)| {
            let polyline = Polyline::new(strands.strand(strand));
            let offsets: Vec<Vec3> =
                find_neighbours(&root_tree, root).skip(1).map(|other| roots[other.id as usize] - root).collect();
            // n roots within a radius r have a spacing of r √(π / n).
            let spacing = offsets.last().map_or(0.0, |furthest| furthest.length() * (PI / offsets.len() as f32).sqrt());
            let spacing = if spacing > 0.0 { spacing } else { (0.25 * polyline.length).max(1e-3) };
            let skin_normal = binder.as_ref().and_then(|binder| {
                let point = binder.bind_root(root, strand);
                let is_near = point.compute_position(binder.mesh).distance(root) < spacing;
                is_near.then(|| point.compute_normal(binder.mesh))
            });
            let normal = skin_normal.unwrap_or_else(|| fit_plane_normal(&offsets, polyline.start_tangent()));
            // The centroid of an interior root's neighbours is close to that root.
            let centroid_distance =
                offsets.iter().sum::<Vec3>().reject_from(normal).length() / offsets.len().max(1) as f32;
            let is_interior = centroid_distance < 0.3 * spacing && is_origin_in_hull(offsets.iter().copied(), normal);
            Guide {
                accept_radius: spacing * if is_interior { INTERIOR_RADIUS } else { BOUNDARY_MARGIN },
                strand,
                first_point: strands.range(strand).start,
                group: strands.groups.as_ref().map_or(0, |groups| groups[strand]),
                normal,
                spacing,
                relative_density: 1.0,
                is_on_skin: skin_normal.is_some(),
                directions: [0.2, 0.5, 1.0].map(|t| (polyline.evaluate(t) - root).normalize_or_zero()),
                polyline,
            }
        };
        let guides: Vec<Guide> = guide_strands.par_iter().zip(&roots).map(make_guide).collect();
        let mut discs = Mesh::default();
        for guide in &guides {
            let (x, y) = guide.normal.any_orthonormal_pair();
            let rim_offset = |corner: usize| {
                Vec2::from_angle(TAU * corner as f32 / TRIANGLES_PER_DISC as f32) * DISC_RADIUS * guide.spacing
            };
            let centre = discs.positions.len() as u32;
            let corner_count = TRIANGLES_PER_DISC as u32;
            let offsets = [Vec2::ZERO].into_iter().chain((0..TRIANGLES_PER_DISC).map(rim_offset));
            discs.positions.extend(offsets.map(|offset| guide.polyline.points[0] + x * offset.x + y * offset.y));
            let make_triangle = |i: u32| [centre, centre + 1 + i, centre + 1 + (i + 1) % corner_count];
            discs.triangles.extend((0..corner_count).map(make_triangle));
        }
        // A disc that gets few strands needs only a coarse estimate of its area.
        let samples_per_edge = (strand_count as usize / guides.len()).isqrt().clamp(2, 8) as u32;
        let mut patch = Self { guides, root_tree, discs, binder, samples_per_edge };
        patch.shrink_discs();
        patch.assign_densities();
        patch
    }

    /// Shrinks each disc to the part with non-zero density, so that rejection sampling rejects few points.
    fn shrink_discs(&mut self) {
        const RING_COUNT: usize = 12;
        let compute_scale = |disc: usize| {
            let has_density = |ring: &usize| {
                let radius = *ring as f32 / RING_COUNT as f32;
                let mut samples = (0..TRIANGLES_PER_DISC).flat_map(|wedge| [0.0, 0.5].map(|t| (wedge, t)));
                samples.any(|(wedge, t)| {
                    let triangle = (disc * TRIANGLES_PER_DISC + wedge) as u32;
                    let barycentrics = Vec3::new(1.0 - radius, radius * (1.0 - t), radius * t);
                    self.sample_density(SurfacePoint { triangle, barycentrics }) > 0.0
                })
            };
            ((1..RING_COUNT).take_while(has_density).count() + 2).min(RING_COUNT) as f32 / RING_COUNT as f32
        };
        let scales: Vec<f32> = (0..self.guides.len()).into_par_iter().map(compute_scale).collect();
        for (disc, scale) in self.discs.positions.chunks_mut(TRIANGLES_PER_DISC + 1).zip(scales) {
            let centre = disc[0];
            disc.iter_mut().for_each(|corner| *corner = centre.lerp(*corner, scale));
        }
    }

    /// Raises the density of guides with a small area: artists add guides where they want more hair, as in a fringe.
    fn assign_densities(&mut self) {
        let compute_area = |disc: usize| {
            let triangles = disc * TRIANGLES_PER_DISC..(disc + 1) * TRIANGLES_PER_DISC;
            triangles.map(|triangle| compute_triangle_weight(&self.discs, self, triangle)).sum()
        };
        let areas: Vec<f64> = (0..self.guides.len()).into_par_iter().map(compute_area).collect();
        let typical_area = 0.8 * areas.iter().sum::<f64>() / areas.len() as f64;
        for (guide, area) in self.guides.iter_mut().zip(areas).filter(|&(_, area)| area > 0.0) {
            guide.relative_density = ((typical_area / area) as f32).clamp(1.0, MAX_RELATIVE_DENSITY);
        }
    }

    /// Resamples per-point `values` at `point_count` evenly spaced points along each guide.
    fn resample_attribute<T: Interpolable>(&self, values: &[T], point_count: usize) -> Vec<T> {
        let resample = |index: usize| {
            let guide = &self.guides[index / point_count];
            let t = (index % point_count) as f32 / (point_count - 1) as f32;
            lerp_segment(&values[guide.first_point..], guide.polyline.locate(t))
        };
        (0..self.guides.len() * point_count).into_par_iter().map(resample).collect()
    }

    /// Blends the guides' per-point `values` into `point_count` values for each new strand.
    fn blend_attribute<T: Interpolable>(&self, blends: &[GuideWeights], values: &[T], point_count: usize) -> Vec<T> {
        let resampled = self.resample_attribute(values, point_count);
        let blend_point = |index: usize| {
            let weighted_value =
                |(guide, weight): (usize, f32)| resampled[guide * point_count + index % point_count] * weight;
            let [first, others @ ..] = blends[index / point_count].weights.map(weighted_value);
            others.into_iter().fold(first, |sum, term| sum + term)
        };
        (0..blends.len() * point_count).into_par_iter().map(blend_point).collect()
    }

    fn compute_weights(&self, disc_point: SurfacePoint) -> GuideWeights {
        let disc = disc_point.triangle as usize / TRIANGLES_PER_DISC;
        let disc_guide = &self.guides[disc];
        let position = disc_point.compute_position(&self.discs);
        let root = match self.binder.as_ref().filter(|_| disc_guide.is_on_skin) {
            Some(binder) => binder.bind_root(position, disc_guide.strand).compute_position(binder.mesh),
            None => position,
        };
        let neighbours: [_; GUIDES_PER_STRAND + 1] = self.root_tree.find_nearest(&[position.extend(0.0)]);
        // Modified Shepard interpolation (Franke and Little): weights reach zero at the first excluded guide, so they
        // are continuous where the set of guides changes.
        let cutoff = neighbours[GUIDES_PER_STRAND].squared_distance.sqrt().recip();
        let mut weights = [(disc, 0.0); GUIDES_PER_STRAND];
        for (entry, neighbour) in weights.iter_mut().zip(neighbours) {
            if neighbour.squared_distance.is_finite() {
                let guide = neighbour.id as usize;
                let distance_weight = (neighbour.squared_distance.sqrt().max(1e-7).recip() - cutoff).powi(2);
                *entry = (guide, distance_weight * disc_guide.compute_similarity(&self.guides[guide]));
            }
        }
        let weight_sum: f32 = weights.iter().map(|(_, weight)| weight).sum();
        if weight_sum > 0.0 {
            weights.iter_mut().for_each(|(_, weight)| *weight /= weight_sum);
        } else {
            weights[0] = (disc, 1.0);
        }
        GuideWeights { root, weights }
    }
}

impl Guide<'_> {
    /// From 1 for guides of the same direction to 0 for guides on opposite sides of a parting or in different groups.
    fn compute_similarity(&self, other: &Self) -> f32 {
        let cosine = self.directions.iter().zip(other.directions).map(|(a, b)| a.dot(b)).fold(1.0, f32::min);
        let [min, max] = SIMILARITY_COSINES;
        if self.group == other.group { ((cosine - min) / (max - min)).clamp(0.0, 1.0) } else { 0.0 }
    }
}

impl Density for GuidePatch<'_> {
    fn sample_density(&self, point: SurfacePoint) -> f32 {
        let guide = &self.guides[point.triangle as usize / TRIANGLES_PER_DISC];
        let position = point.compute_position(&self.discs);
        let root_offset = |guide: &Guide| guide.polyline.points[0] - position;
        let [nearest] = self.root_tree.find_nearest(&[position.extend(0.0)]);
        if root_offset(&self.guides[nearest.id as usize]) != root_offset(guide) {
            return 0.0;
        }
        if root_offset(guide).length() < guide.accept_radius {
            return guide.relative_density;
        }
        let offsets = find_neighbours(&self.root_tree, position)
            .map(|neighbour| root_offset(&self.guides[neighbour.id as usize]))
            .filter(|offset| offset.length() < DISC_RADIUS * guide.spacing);
        if is_origin_in_hull(offsets, guide.normal) { guide.relative_density } else { 0.0 }
    }

    fn samples_per_edge(&self, _: usize) -> u32 {
        self.samples_per_edge
    }
}

fn find_neighbours(tree: &KdTree<1>, position: Vec3) -> impl Iterator<Item = Neighbour> {
    let neighbours = tree.find_nearest::<NEIGHBOUR_COUNT>(&[position.extend(0.0)]);
    neighbours.into_iter().filter(|neighbour| neighbour.squared_distance.is_finite())
}

/// Whether the origin is inside the convex hull of `offsets`, projected along `normal`.
fn is_origin_in_hull(offsets: impl Iterator<Item = Vec3>, normal: Vec3) -> bool {
    let offsets: Vec<Vec3> = offsets.collect();
    let has_clockwise_neighbour = |offset: &Vec3| offsets.iter().any(|other| offset.cross(*other).dot(normal) < 0.0);
    !offsets.is_empty() && offsets.iter().all(has_clockwise_neighbour)
}

/// The normal of the plane through `offsets`, in the hemisphere of `outward`. It is `outward` if they are collinear.
fn fit_plane_normal(offsets: &[Vec3], outward: Vec3) -> Vec3 {
    let products = offsets.iter().flat_map(|a| offsets.iter().map(|b| a.cross(*b)));
    let largest = products.clone().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
    let sum: Vec3 = products.map(|product| product * product.dot(largest).signum()).sum();
    let scale = offsets.last().map_or(0.0, |furthest| furthest.length_squared());
    if largest.length() > 1e-3 * scale { sum.normalize_or(outward) * sum.dot(outward).signum() } else { outward }
}

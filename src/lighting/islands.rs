//! Divides instances into islands, and decides which of them are near.
//!
//! An island is a set of parts that lie together and share a density grid, so that distant hair on the same instance
//! does not coarsen it. A near island is deformed into a buffer, and takes shadows and depth order from its strands.

use std::ops::Range;

use glam::DVec3;

use crate::geometry::Aabb;
use crate::shaders::{
    FULL_DETAIL_NEAR_POINT_BUDGET, ISLAND_GAP_RATIO, ISLAND_SIZE_RATIO, MAX_INSTANCE_ISLANDS, NEAR_FADE_END_PIXELS,
    NEAR_FADE_SIZE_RATIO, NEAR_FADE_START_PIXELS, NEAR_POINT_BUDGET,
};
use crate::{Instance, Part};

pub(crate) struct Island {
    pub instance: usize,
    /// Its rows of the part table.
    pub parts: Range<usize>,
    /// The centre, in the world, and the radius of a sphere that contains it in any motion.
    pub bounding_sphere: (DVec3, f32),
    /// The longest edge of its bounds at rest, in metres.
    pub size: f32,
    /// The instance's `pixels_per_metre`.
    pub pixels_per_metre: f32,
    /// The points that deforming it would write.
    pub point_count: u64,
    /// From 0, for a far island, to 1. In between, results from the strands and from the grid are blended.
    pub near_weight: f32,
}

impl Island {
    /// `near_weight` for depth order in one view. Where the island is small, its grid is finer than a pixel.
    pub fn compute_view_weight(&self, pixels_per_metre: f32) -> f32 {
        self.near_weight.min(compute_fade(self.size * pixels_per_metre, NEAR_FADE_START_PIXELS, NEAR_FADE_END_PIXELS))
    }
}

fn compute_fade(pixels: f32, start: f32, end: f32) -> f32 {
    ((pixels - start) / (end - start)).clamp(0.0, 1.0)
}

/// Some parts of one instance.
pub(super) struct PartGroup {
    pub part_indices: Vec<usize>,
    /// In bind space.
    pub bounds: Aabb,
}

/// Agglomerative clustering of the parts' bounds at rest.
pub(super) fn group_parts(instance: &Instance) -> Vec<PartGroup> {
    let make_group = |(index, part): (usize, &Part)| PartGroup {
        part_indices: vec![index],
        bounds: part.groom.tight_bounds().into(),
    };
    let mut groups: Vec<_> = instance.parts.iter().enumerate().map(make_group).collect();
    loop {
        let pairs = (0..groups.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let nearest = pairs
            .map(|(first, second)| (compute_separation(groups[first].bounds, groups[second].bounds), first, second))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|(separation, ..)| *separation < 1.0 || groups.len() > MAX_INSTANCE_ISLANDS as usize);
        let Some((_, first, second)) = nearest else { return groups };
        let merged = groups.remove(second);
        groups[first].part_indices.extend(merged.part_indices);
        groups[first].bounds = groups[first].bounds.union(merged.bounds);
    }
}

/// Above 1 if two boxes lie apart, and a grid around both would be much coarser than the smaller one's own.
fn compute_separation(a: Aabb, b: Aabb) -> f32 {
    let [size_a, size_b, union_size] =
        [a, b, a.union(b)].map(|bounds| bounds.size().max_element().max(f32::MIN_POSITIVE));
    let gap = (a.min - b.max).max(b.min - a.max).max_element().max(0.0);
    (gap / size_a.max(size_b) / ISLAND_GAP_RATIO).min(union_size / size_a.min(size_b) / ISLAND_SIZE_RATIO)
}

/// Sets each `near_weight`: by size in pixels, and for the largest islands that fit the budget of points.
pub(super) fn choose_near_islands(islands: &mut [Island]) {
    let get_pixels = |island: &Island| island.size * island.pixels_per_metre;
    let mut candidates: Vec<_> =
        islands.iter_mut().filter(|island| get_pixels(island) > NEAR_FADE_START_PIXELS).collect();
    candidates.sort_by(|a, b| get_pixels(b).total_cmp(&get_pixels(a)));
    let is_full_detail = candidates.iter().all(|island| island.pixels_per_metre.is_infinite());
    let budget = u64::from(if is_full_detail { FULL_DETAIL_NEAR_POINT_BUDGET } else { NEAR_POINT_BUDGET });
    // A groom beyond the budget does not push out the smaller ones of its own character.
    let mut point_count = 0;
    let near_count = candidates.iter().enumerate().position(|(index, island)| {
        point_count += if index == 0 { island.point_count.min(budget * 3 / 4) } else { island.point_count };
        point_count > budget
    });
    let near_count = near_count.unwrap_or(candidates.len());
    let (near, far) = candidates.split_at_mut(near_count);
    // Islands fade out before they swap places with the first one that does not fit, so that none pops.
    let cutoff = far.first().map(|island| get_pixels(island)).filter(|pixels| pixels.is_finite());
    for island in near {
        let pixels = get_pixels(island);
        island.near_weight = compute_fade(pixels, NEAR_FADE_START_PIXELS, NEAR_FADE_END_PIXELS)
            * cutoff.map_or(1.0, |cutoff| compute_fade(pixels, cutoff, NEAR_FADE_SIZE_RATIO * cutoff));
    }
}

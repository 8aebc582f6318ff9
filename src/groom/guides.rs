//! Selects the strands that are simulated, and computes each strand's weights for its nearest guides.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::kd_tree::{Entry, KdTree, Neighbour, Point, select_stratified};

/// The automatic ratio for a groom of many strands.
const DEFAULT_RATIO: u32 = 10;
/// The automatic ratio is lowered to keep this many guides. With fewer, strands far from their guides stretch.
const MIN_AUTOMATIC_GUIDES: usize = 1000;

/// Which strands are simulated, and how the others follow them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Guides {
    /// One strand in this many is a guide. At 0 the ratio is 10, lowered as needed to give 1,000 guides.
    #[schemars(range(min = 0, max = 100_000))]
    pub ratio: u32,
    /// Simulated segments in each guide.
    #[schemars(range(min = 2, max = 64))]
    pub segments: u32,
    /// How many guides each strand follows.
    #[schemars(range(min = 1, max = 3))]
    pub blend: u32,
    /// Where a file marks guides in a group, simulate those and do not draw them. A ratio of 1 simulates all strands.
    pub from_file: bool,
}

impl Default for Guides {
    fn default() -> Self {
        Self { ratio: 0, segments: 15, blend: 3, from_file: true }
    }
}

impl Guides {
    /// The effective ratio for a groom of `strand_count` strands.
    pub fn resolve_ratio(&self, strand_count: usize) -> u32 {
        if self.ratio > 0 {
            self.ratio
        } else {
            (strand_count / MIN_AUTOMATIC_GUIDES).clamp(1, DEFAULT_RATIO as usize) as u32
        }
    }
}

/// The guides that move one strand.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Blend {
    /// Indices of guides, nearest first. Unused slots repeat the nearest.
    pub guides: [u32; 3],
    /// Weights that sum to one.
    pub weights: [f32; 3],
}

impl Blend {
    fn from_guide(guide: u32) -> Self {
        Self { guides: [guide; 3], weights: [1.0, 0.0, 0.0] }
    }

    /// Inverse distance weighting of the first `count` neighbours.
    fn from_neighbours(nearest: [Neighbour; 3], count: usize) -> Self {
        let mut blend = Self::from_guide(nearest[0].id);
        if nearest[0].squared_distance > 0.0 {
            for (slot, neighbour) in nearest.iter().enumerate().take(count).skip(1) {
                if neighbour.squared_distance.is_finite() {
                    blend.guides[slot] = neighbour.id;
                    blend.weights[slot] = (nearest[0].squared_distance / neighbour.squared_distance).sqrt();
                }
            }
        }
        let weight_sum: f32 = blend.weights.iter().sum();
        Self { weights: blend.weights.map(|weight| weight / weight_sum), ..blend }
    }
}

/// The per-strand inputs of guide selection.
pub(super) struct GuideCandidates<'a, const N: usize> {
    /// Feature vectors, whose distance measures how much two strands differ.
    pub features: &'a [Point<N>],
    /// No strand follows a guide of another region.
    pub regions: &'a [u32],
    /// Whether the file marks each strand as a guide.
    pub guide_flags: Option<&'a [bool]>,
}

impl<const N: usize> GuideCandidates<'_, N> {
    /// The strands that are guides, in ascending order, and each strand's blend of them.
    pub fn assign_guides(&self, options: &Guides) -> (Vec<u32>, Vec<Blend>) {
        let strands = 0..self.features.len() as u32;
        let ratio = options.resolve_ratio(strands.len());
        // Only an explicit ratio of 1 overrides the file's guides.
        if options.ratio == 1 || (ratio == 1 && self.guide_flags.is_none()) {
            return (strands.clone().collect(), strands.map(Blend::from_guide).collect());
        }
        let mut entries = self.sort_by_region(
            strands.clone().into_par_iter().map(|strand| (self.features[strand as usize], strand)),
            |strand| strand,
        );
        let mut guides: Vec<u32> = (entries.par_chunk_by_mut(|a, b| self.get_region(a.1) == self.get_region(b.1)))
            .flat_map_iter(|region| self.select_guides(region, ratio))
            .collect();
        guides.par_sort_unstable();

        let get_strand = |guide: u32| guides[guide as usize];
        let get_guide_region = |(_, guide): &Entry<N>| self.get_region(get_strand(*guide));
        let make_entry = |guide: u32| (self.features[get_strand(guide) as usize], guide);
        let entries = self.sort_by_region((0..guides.len() as u32).into_par_iter().map(make_entry), get_strand);
        let trees: Vec<_> = (entries.par_chunk_by(|a, b| get_guide_region(a) == get_guide_region(b)))
            .map(|region| (get_guide_region(&region[0]), KdTree::new(region.to_vec())))
            .collect();
        let compute_blend = |strand: u32| {
            let (_, tree) = &trees[trees.partition_point(|(region, _)| *region < self.get_region(strand))];
            Blend::from_neighbours(tree.find_nearest(&self.features[strand as usize]), options.blend as usize)
        };
        let blends = strands.into_par_iter().map(compute_blend).collect();
        (guides, blends)
    }

    fn get_region(&self, strand: u32) -> u32 {
        self.regions[strand as usize]
    }

    fn sort_by_region(
        &self,
        entries: impl IndexedParallelIterator<Item = Entry<N>>,
        get_strand: impl Fn(u32) -> u32 + Sync,
    ) -> Vec<Entry<N>> {
        let mut entries: Vec<_> = entries.collect();
        entries.par_sort_unstable_by_key(|&(_, id)| (self.get_region(get_strand(id)), id));
        entries
    }

    /// The marked guides of one region, or a stratified subset if it has none.
    fn select_guides(&self, region: &mut [Entry<N>], ratio: u32) -> Vec<u32> {
        let mut selected = Vec::new();
        if let Some(guide_flags) = self.guide_flags {
            selected.extend(region.iter().map(|&(_, strand)| strand).filter(|&strand| guide_flags[strand as usize]));
        }
        if selected.is_empty() {
            selected.resize(region.len().div_ceil(ratio as usize), 0);
            select_stratified(region, &mut selected);
        }
        selected
    }
}

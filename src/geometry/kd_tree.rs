//! A k-d tree over points in 4N dimensions: exact k-nearest neighbours, and stratified subsets by median cut.

use glam::Vec4;

const MAX_POINTS_PER_LEAF: usize = 12;
/// Two subtrees are processed in parallel if each has at least this many points.
const MIN_PARALLEL_POINTS: usize = 8192;

/// Coordinates, in N SIMD vectors.
pub(crate) type Point<const N: usize> = [Vec4; N];
/// A point and the caller's ID for it.
pub(crate) type Entry<const N: usize> = (Point<N>, u32);

/// One result of a nearest-neighbour query.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbour {
    pub id: u32,
    /// Infinite if the tree holds fewer than K points.
    pub squared_distance: f32,
}

/// A k-d tree with a bounding box at each node, which also prunes well where points lie on a curved surface.
pub(crate) struct KdTree<const N: usize> {
    /// In depth-first order. A node holds half of its parent's points, so child indices are implicit.
    nodes: Vec<[Point<N>; 2]>,
    entries: Vec<Entry<N>>,
}

impl<const N: usize> KdTree<N> {
    pub fn new(mut entries: Vec<Entry<N>>) -> Self {
        let leaf_count = entries.len().div_ceil(MAX_POINTS_PER_LEAF).next_power_of_two();
        let mut nodes = vec![[[Vec4::ZERO; N]; 2]; 2 * leaf_count - 1];
        build_subtree(&mut nodes, &mut entries);
        Self { nodes, entries }
    }

    /// The K points nearest to `query`, nearest first.
    pub fn find_nearest<const K: usize>(&self, query: &Point<N>) -> [Neighbour; K] {
        let mut neighbours = [Neighbour { id: 0, squared_distance: f32::INFINITY }; K];
        search_subtree(&self.nodes, &self.entries, query, &mut neighbours);
        neighbours
    }
}

/// Partitions `entries` into `selected.len()` compact cells with equal point counts, and writes to `selected` the ID of
/// the point nearest to each cell's centroid.
pub(crate) fn select_stratified<const N: usize>(entries: &mut [Entry<N>], selected: &mut [u32]) {
    if let [selected_id] = selected {
        let mean = |lane: usize| entries.iter().map(|(point, _)| point[lane]).sum::<Vec4>() / entries.len() as f32;
        let centroid: Point<N> = std::array::from_fn(mean);
        // Non-negative floats have the same order as their bit patterns.
        let most_central = entries.iter().min_by_key(|(point, _)| squared_distance(point, &centroid).to_bits());
        *selected_id = most_central.expect("selected.len() must be <= entries.len()").1;
        return;
    }
    let left_cell_count = selected.len() / 2;
    let left_point_count = (entries.len() as u64 * left_cell_count as u64 / selected.len() as u64) as usize;
    let (left, right) = partition_entries(entries, &compute_bounds(entries), left_point_count);
    let (left_selected, right_selected) = selected.split_at_mut(left_cell_count);
    join_if_large(
        left_point_count,
        || select_stratified(left, left_selected),
        || select_stratified(right, right_selected),
    );
}

fn build_subtree<const N: usize>(nodes: &mut [[Point<N>; 2]], entries: &mut [Entry<N>]) {
    let Some((node, descendants)) = nodes.split_first_mut() else { return };
    *node = compute_bounds(entries);
    if !descendants.is_empty() {
        let median = entries.len() / 2;
        let (left, right) = partition_entries(entries, node, median);
        let (left_nodes, right_nodes) = descendants.split_at_mut(descendants.len() / 2);
        join_if_large(median, || build_subtree(left_nodes, left), || build_subtree(right_nodes, right));
    }
}

fn search_subtree<const N: usize, const K: usize>(
    nodes: &[[Point<N>; 2]],
    entries: &[Entry<N>],
    query: &Point<N>,
    neighbours: &mut [Neighbour; K],
) {
    if nodes.len() == 1 {
        for (point, id) in entries {
            let squared_distance = squared_distance(point, query);
            if squared_distance < neighbours[K - 1].squared_distance {
                let mut index = K - 1;
                while index > 0 && squared_distance < neighbours[index - 1].squared_distance {
                    neighbours[index] = neighbours[index - 1];
                    index -= 1;
                }
                neighbours[index] = Neighbour { id: *id, squared_distance };
            }
        }
        return;
    }
    let (left_nodes, right_nodes) = nodes[1..].split_at(nodes.len() / 2);
    let (left, right) = entries.split_at(entries.len() / 2);
    let left = (squared_distance_to_box(&left_nodes[0], query), left_nodes, left);
    let right = (squared_distance_to_box(&right_nodes[0], query), right_nodes, right);
    let (near, far) = if right.0 < left.0 { (right, left) } else { (left, right) };
    if near.0 < neighbours[K - 1].squared_distance {
        search_subtree(near.1, near.2, query, neighbours);
        if far.0 < neighbours[K - 1].squared_distance {
            search_subtree(far.1, far.2, query, neighbours);
        }
    }
}

/// Partitions `entries` along the box's longest axis. The left part gets the `count` smallest coordinates.
fn partition_entries<'a, const N: usize>(
    entries: &'a mut [Entry<N>],
    [min, max]: &[Point<N>; 2],
    count: usize,
) -> (&'a mut [Entry<N>], &'a mut [Entry<N>]) {
    let lane = (0..N).max_by_key(|&lane| (max[lane] - min[lane]).max_element().to_bits()).unwrap_or(0);
    let axis = (max[lane] - min[lane]).max_position();
    let axis_min = min[lane][axis];
    entries.select_nth_unstable_by_key(count, |(point, _)| (point[lane].as_ref()[axis] - axis_min).abs().to_bits());
    entries.split_at_mut(count)
}

fn join_if_large(point_count: usize, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    if point_count >= MIN_PARALLEL_POINTS {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
}

fn compute_bounds<const N: usize>(entries: &[Entry<N>]) -> [Point<N>; 2] {
    let [mut min, mut max] = [[Vec4::INFINITY; N], [Vec4::NEG_INFINITY; N]];
    for (point, _) in entries {
        for lane in 0..N {
            min[lane] = min[lane].min(point[lane]);
            max[lane] = max[lane].max(point[lane]);
        }
    }
    [min, max]
}

#[inline]
fn squared_length<const N: usize>(get_lane: impl Fn(usize) -> Vec4) -> f32 {
    (0..N).map(get_lane).fold(Vec4::ZERO, |sum, lane| sum + lane * lane).element_sum()
}

#[inline]
fn squared_distance<const N: usize>(a: &Point<N>, b: &Point<N>) -> f32 {
    squared_length::<N>(|lane| a[lane] - b[lane])
}

#[inline]
fn squared_distance_to_box<const N: usize>([min, max]: &[Point<N>; 2], query: &Point<N>) -> f32 {
    squared_length::<N>(|lane| query[lane].max(min[lane]).min(max[lane]) - query[lane])
}

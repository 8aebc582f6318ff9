//! A bounding volume hierarchy (BVH) for nearest-point queries on a triangle mesh.

use glam::{Vec3, Vec3A};

use super::Mesh;

const MAX_TRIANGLES_PER_LEAF: usize = 4;
/// Two subtrees are built in parallel if each has at least this many triangles.
const MIN_PARALLEL_TRIANGLES: usize = 4096;
/// A triangle is a sliver if 1 / sin² of the angle at its first corner exceeds this.
const SLIVER_THRESHOLD: f32 = 1e6;

/// The minimum and maximum corner of a box, in SIMD registers.
type SimdAabb = [Vec3A; 2];

/// A bounding volume hierarchy over a mesh's triangles, for nearest-point queries.
#[derive(Clone, Debug)]
pub struct TriangleBvh {
    /// In depth-first order. A node holds half of its parent's triangles, so child indices are implicit.
    nodes: Vec<SimdAabb>,
    triangles: Vec<Triangle>,
}

/// The result of a nearest-point query on a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NearestPoint {
    /// Index into [`Mesh::triangles`].
    pub triangle: u32,
    /// The weight of each of the triangle's corners. They sum to one.
    pub barycentrics: Vec3,
    /// The position on the mesh.
    pub point: Vec3,
    /// The distance from `point` to the query point.
    pub distance: f32,
}

#[derive(Clone, Copy, Debug)]
struct Triangle {
    corners: [Vec3A; 3],
    index: u32,
}

impl TriangleBvh {
    /// Builds the hierarchy by median splits. Degenerate triangles are treated as segments or points.
    pub fn new(mesh: &Mesh) -> Self {
        Self::from_subset(mesh, 0..mesh.triangles.len())
    }

    /// Builds the hierarchy over the triangles of `mesh` that `indices` lists.
    pub(crate) fn from_subset(mesh: &Mesh, indices: impl Iterator<Item = usize>) -> Self {
        let load_triangle = |index| Triangle { corners: mesh.corners(index).map(Vec3A::from), index: index as u32 };
        let mut triangles: Vec<_> = indices.map(load_triangle).collect();
        let leaf_count = triangles.len().div_ceil(MAX_TRIANGLES_PER_LEAF).next_power_of_two();
        let mut nodes = vec![[Vec3A::ZERO; 2]; 2 * leaf_count - 1];
        build_subtree(&mut nodes, &mut triangles);
        Self { nodes, triangles }
    }

    /// The point of the mesh that is nearest to `point`. Its distance is infinite if the mesh has no triangles.
    pub fn find_nearest(&self, point: Vec3) -> NearestPoint {
        let mut query = Query { point: point.into(), min_distance_squared: f32::INFINITY, result: Default::default() };
        query.traverse_subtree(&self.nodes, &self.triangles);
        NearestPoint { distance: query.min_distance_squared.sqrt(), ..query.result }
    }
}

fn build_subtree(nodes: &mut [SimdAabb], triangles: &mut [Triangle]) {
    let [min, max] = triangles.iter().fold([Vec3A::INFINITY, Vec3A::NEG_INFINITY], |[min, max], triangle| {
        let [a, b, c] = triangle.corners;
        [min.min(a).min(b).min(c), max.max(a).max(b).max(c)]
    });
    nodes[0] = [min, max];
    if nodes.len() == 1 {
        return;
    }
    let axis = (max - min).max_position();
    let sort_key = |Triangle { corners: [a, b, c], .. }: &Triangle| (a + b + c)[axis];
    let median = triangles.len() / 2;
    triangles.select_nth_unstable_by(median, |a, b| sort_key(a).total_cmp(&sort_key(b)));
    let (left, right) = triangles.split_at_mut(median);
    let nodes_per_child = nodes.len() / 2;
    let (left_nodes, right_nodes) = nodes[1..].split_at_mut(nodes_per_child);
    if median >= MIN_PARALLEL_TRIANGLES {
        rayon::join(|| build_subtree(left_nodes, left), || build_subtree(right_nodes, right));
    } else {
        build_subtree(left_nodes, left);
        build_subtree(right_nodes, right);
    }
}

/// The state of a branch-and-bound search.
struct Query {
    point: Vec3A,
    min_distance_squared: f32,
    result: NearestPoint,
}

impl Query {
    fn traverse_subtree(&mut self, nodes: &[SimdAabb], triangles: &[Triangle]) {
        if nodes.len() == 1 {
            return triangles.iter().for_each(|triangle| self.test_triangle(triangle));
        }
        let (left_nodes, right_nodes) = nodes[1..].split_at(nodes.len() / 2);
        let (left, right) = triangles.split_at(triangles.len() / 2);
        let left = (self.distance_squared_to(left_nodes[0]), left_nodes, left);
        let right = (self.distance_squared_to(right_nodes[0]), right_nodes, right);
        let (near, far) = if right.0 < left.0 { (right, left) } else { (left, right) };
        if near.0 < self.min_distance_squared {
            self.traverse_subtree(near.1, near.2);
            if far.0 < self.min_distance_squared {
                self.traverse_subtree(far.1, far.2);
            }
        }
    }

    #[inline]
    fn distance_squared_to(&self, [min, max]: SimdAabb) -> f32 {
        (self.point.max(min).min(max) - self.point).length_squared()
    }

    #[inline]
    fn test_triangle(&mut self, triangle: &Triangle) {
        let [a, b, c] = triangle.corners;
        if self.distance_squared_to([a.min(b).min(c), a.max(b).max(c)]) >= self.min_distance_squared {
            return;
        }
        let [ab, ac, ap] = [b - a, c - a, self.point - a];
        let normal = ab.cross(ac);
        let scale = normal.length_squared().recip();
        let v = ap.cross(ac).dot(normal) * scale;
        let w = ab.cross(ap).dot(normal) * scale;
        let is_inside = v >= 0.0 && w >= 0.0 && v + w <= 1.0;
        let mut test_point = |v: f32, w: f32| {
            let offset = ab * v + ac * w;
            let distance_squared = offset.distance_squared(ap);
            if distance_squared < self.min_distance_squared {
                self.min_distance_squared = distance_squared;
                self.result.triangle = triangle.index;
                self.result.barycentrics = Vec3::new(1.0 - v - w, v, w);
                self.result.point = (a + offset).into();
            }
        };
        if is_inside {
            test_point(v, w);
        }
        // A sliver's normal is dominated by rounding error, so its edges are always tested.
        if !is_inside || ab.length_squared() * ac.length_squared() * scale > SLIVER_THRESHOLD {
            let project_on_edge =
                |edge: Vec3A, offset: Vec3A| (edge.dot(offset) / edge.length_squared().max(1e-30)).clamp(0.0, 1.0);
            test_point(project_on_edge(ab, ap), 0.0);
            test_point(0.0, project_on_edge(ac, ap));
            let t = project_on_edge(c - b, self.point - b);
            test_point(1.0 - t, t);
        }
    }
}

//! The signed distance field (SDF) of a mesh, sampled on a grid.
//!
//! Holes are filled first, so that every mesh has an interior, and the winding number along x gives the sign. Nodes in
//! a narrow band around the surface get their exact distance. Sweeps propagate the nearest surface point to the others.

use std::collections::BTreeMap;

use glam::{DVec2, UVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::{Aabb, Mesh, TriangleBvh};

/// Nodes within this many cells of the surface get their exact distance.
const NARROW_BAND_CELLS: f32 = 1.0;
/// The edge length, in nodes, of the largest block that shares one BVH query.
const MAX_BLOCK_SIZE: u32 = 8;
const MAX_NODES: f32 = (1 << 24) as f32;

/// Signed distances to a surface in metres, negative inside it.
#[derive(Clone, Debug, PartialEq)]
pub struct DistanceField {
    /// The position of the first node.
    pub origin: Vec3,
    /// The distance between neighbouring nodes.
    pub cell_size: f32,
    /// The number of nodes along each axis, at least two.
    pub size: UVec3,
    /// The distance at each node, with x varying fastest and z slowest.
    pub values: Vec<f32>,
}

impl DistanceField {
    /// Samples the box `bounds`, given as `[min, max]`. `cell_size` is increased if the grid would exceed 2²⁴ nodes.
    ///
    /// The mesh may have holes, split seams and overlapping parts, and may extend beyond the box.
    pub fn from_mesh(mesh: &Mesh, bounds: [Vec3; 2], cell_size: f32) -> Self {
        let bounds = Aabb::from(bounds);
        let extent = bounds.size().max(Vec3::ZERO);
        let count_nodes = |spacing: f32| (extent / spacing).ceil().max(Vec3::ONE) + 1.0;
        let mut spacing = cell_size.max(1e-9);
        while count_nodes(spacing).element_product() > MAX_NODES {
            spacing *= 1.1;
        }
        let size = count_nodes(spacing).as_uvec3();
        let closed_mesh = fill_holes(mesh, |position| (position - bounds.min) / spacing);
        let (nearest_points, crossings) =
            rayon::join(|| find_nearest_points(&closed_mesh, size), || count_crossings(&closed_mesh, size));

        let [width, height, _] = size.to_array().map(|node_count| node_count as usize);
        let mut values = vec![0.0; nearest_points.len()];
        values.par_chunks_mut(width).enumerate().for_each(|(row, values)| {
            let mut winding_number = 0i16;
            for (x, value) in values.iter_mut().enumerate() {
                winding_number = winding_number.wrapping_add(crossings[row * width + x]);
                let node = Vec3::new(x as f32, (row % height) as f32, (row / height) as f32);
                let signed_spacing = if winding_number == 0 { spacing } else { -spacing };
                *value = node.distance(nearest_points[row * width + x]) * signed_spacing;
            }
        });
        Self { origin: bounds.min, cell_size: spacing, size, values }
    }

    /// The trilinearly interpolated distance. Outside the grid, it is the value at the nearest point of the grid plus
    /// the distance to that point.
    pub fn sample(&self, point: Vec3) -> f32 {
        self.sample_with_gradient(point).0
    }

    /// [`sample`](Self::sample), and its gradient within the grid, which points away from the surface.
    #[inline]
    pub fn sample_with_gradient(&self, point: Vec3) -> (f32, Vec3) {
        let unclamped = (point - self.origin) / self.cell_size;
        let clamped = unclamped.max(Vec3::ZERO).min((self.size - 1).as_vec3());
        let base = clamped.as_uvec3().min(self.size - 2);
        let t = clamped - base.as_vec3();
        let row_stride = self.size.x as usize;
        let slice_stride = (self.size.x * self.size.y) as usize;
        let base_index = base.x as usize + base.y as usize * row_stride + base.z as usize * slice_stride;
        let lerp = |a: Vec3, b: Vec3, t: f32| a + (b - a) * t;
        // Each vector holds the value, its derivative along x and its derivative along y.
        let sample_edge = |offset: usize| {
            let [x0, x1] = [self.values[base_index + offset], self.values[base_index + offset + 1]];
            Vec3::new(x0 + (x1 - x0) * t.x, x1 - x0, 0.0)
        };
        let sample_face = |offset: usize| {
            let [y0, y1] = [sample_edge(offset), sample_edge(offset + row_stride)];
            lerp(y0, y1, t.y).with_z(y1.x - y0.x)
        };
        let [z0, z1] = [sample_face(0), sample_face(slice_stride)];
        let interpolated = lerp(z0, z1, t.z);
        let distance = interpolated.x + unclamped.distance(clamped) * self.cell_size;
        (distance, Vec3::new(interpolated.y, interpolated.z, z1.x - z0.x) / self.cell_size)
    }
}

/// Welds seams, transforms the vertices by `to_grid` and fills each hole with a triangle fan.
fn fill_holes(mesh: &Mesh, to_grid: impl Fn(Vec3) -> Vec3) -> Mesh {
    let remap = mesh.compute_weld_map();
    let mut closed = Mesh {
        positions: mesh.positions.iter().map(|&position| to_grid(position)).collect(),
        triangles: mesh.triangles.iter().map(|triangle| triangle.map(|vertex| remap[vertex as usize])).collect(),
        ..Mesh::default()
    };
    let vector_area = |[a, b, c]: [Vec3; 3]| 0.5 * (b - a).cross(c - a);
    let area: f32 = (0..closed.triangles.len()).map(|triangle| vector_area(closed.corners(triangle)).length()).sum();
    let mut boundary_edges = find_boundary_edges(&closed.triangles);
    while let Some(&start) = boundary_edges.keys().next() {
        // As many boundary edges leave a vertex as enter it, so the loop ends at `start`.
        let mut boundary = vec![start];
        while let Some(next) = boundary_edges.get_mut(&boundary[boundary.len() - 1]).and_then(Vec::pop) {
            boundary.push(next);
        }
        boundary_edges.remove(&start);
        let position = |vertex: u32| closed.positions[vertex as usize];
        let edge_count = (boundary.len() - 1).max(1);
        let mut apex = boundary[1..].iter().map(|&vertex| position(vertex)).sum::<Vec3>() / edge_count as f32;
        let hole_area: Vec3 =
            boundary.windows(2).map(|edge| vector_area([apex, position(edge[0]), position(edge[1])])).sum();
        // A planar fan on a planar patch would enclose no volume.
        if hole_area.length() > 0.8 * area {
            apex -= hole_area.normalize() * area.sqrt();
        }
        let apex_index = closed.positions.len() as u32;
        closed.positions.push(apex);
        closed.triangles.extend(boundary.windows(2).map(|edge| [apex_index, edge[1], edge[0]]));
    }
    closed
}

/// For each vertex, the end vertices of its outgoing half-edges that have no opposite half-edge.
fn find_boundary_edges(triangles: &[[u32; 3]]) -> BTreeMap<u32, Vec<u32>> {
    // Each key is the smaller vertex index, the larger one, and a bit for the direction.
    let mut half_edges: Vec<u64> = (triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]))
        .filter(|(from, to)| from != to)
        .map(|(from, to)| u64::from(from.min(to)) << 33 | u64::from(from.max(to)) << 1 | u64::from(from < to))
        .collect();
    half_edges.par_sort_unstable();
    let mut boundary_edges = BTreeMap::<u32, Vec<u32>>::new();
    for edge in half_edges.chunk_by(|a, b| a >> 1 == b >> 1) {
        let min_vertex = (edge[0] >> 33) as u32;
        let max_vertex = (edge[0] >> 1) as u32;
        let net_ascending: i32 = edge.iter().map(|key| if key & 1 == 1 { 1 } else { -1 }).sum();
        let (from, to) = if net_ascending > 0 { (min_vertex, max_vertex) } else { (max_vertex, min_vertex) };
        (0..net_ascending.abs()).for_each(|_| boundary_edges.entry(from).or_default().push(to));
    }
    boundary_edges
}

/// For each node, the signed count of the triangles between it and the previous node along x.
fn count_crossings(mesh: &Mesh, size: UVec3) -> Vec<i16> {
    let mut crossings = vec![0i16; size.element_product() as usize];
    for triangle in 0..mesh.triangles.len() {
        let corners @ [a, b, c] = mesh.corners(triangle);
        let start = a.min(b).min(c).ceil().as_uvec3();
        let end = (a.max(b).max(c) + 1.0).as_uvec3().min(size);
        for (y, z) in (start.z..end.z).flat_map(|z| (start.y..end.y).map(move |y| (y, z))) {
            let projected = corners.map(|corner| corner.yz().as_dvec2() - DVec2::new(y.into(), z.into()));
            let edges = [(projected[1], projected[2]), (projected[2], projected[0]), (projected[0], projected[1])];
            let weights = edges.map(|(from, to)| from.perp_dot(to));
            // Symbolic perturbation of the ray breaks ties, so a ray through a shared edge crosses one triangle.
            let signs = edges.map(|(from, to)| (from.perp_dot(to), from.y - to.y, to.x - from.x) > (0.0, 0.0, 0.0));
            let weight_sum: f64 = weights.iter().sum();
            if signs == [signs[0]; 3] && weight_sum != 0.0 {
                let x = (0..3).map(|corner| weights[corner] * f64::from(corners[corner].x)).sum::<f64>() / weight_sum;
                if (x.ceil() as u32) < size.x {
                    let count = &mut crossings[(x.ceil() as u32 + size.x * (y + size.y * z)) as usize];
                    *count = count.wrapping_add(if signs[0] { 1 } else { -1 });
                }
            }
        }
    }
    crossings
}

/// For each node, the nearest surface point in grid coordinates. It is approximate outside the narrow band.
fn find_nearest_points(mesh: &Mesh, size: UVec3) -> Vec<Vec3> {
    let bvh = TriangleBvh::new(mesh);
    let slice_stride = (size.x * size.y) as usize;
    let block_counts = size.map(|node_count| node_count.div_ceil(MAX_BLOCK_SIZE));
    let mut points = vec![Vec3::ZERO; slice_stride * size.z as usize];
    points.par_chunks_mut(slice_stride * MAX_BLOCK_SIZE as usize).enumerate().for_each(|(z, slab)| {
        for (x, y) in (0..block_counts.y).flat_map(|y| (0..block_counts.x).map(move |x| (x, y))) {
            seed_block(&bvh, size, UVec3::new(x, y, z as u32) * MAX_BLOCK_SIZE, MAX_BLOCK_SIZE, slab);
        }
    });
    (0..2).for_each(|_| propagate_nearest_points(&mut points, size));
    points
}

/// Sweeps each axis in both directions. A node takes its neighbour's surface point if that is nearer than its own.
fn propagate_nearest_points(points: &mut [Vec3], size: UVec3) {
    let width = size.x as usize;
    let slice_stride = (size.x * size.y) as usize;
    let propagate = |points: &mut [Vec3], from: usize, to: usize, node: Vec3| {
        if points[from].distance_squared(node) < points[to].distance_squared(node) {
            points[to] = points[from];
        }
    };
    // Index pairs (from, to) along one axis: ascending, then descending.
    let sweep =
        |count: u32| (1..count as usize).map(|i| (i - 1, i)).chain((1..count as usize).rev().map(|i| (i, i - 1)));
    let node = |x: usize, y: usize, z: usize| Vec3::new(x as f32, y as f32, z as f32);
    for (from, z) in sweep(size.z) {
        for y in 0..size.y as usize {
            let [from_row, to_row] = [from, z].map(|slice| slice * slice_stride + y * width);
            (0..width).for_each(|x| propagate(points, from_row + x, to_row + x, node(x, y, z)));
        }
    }
    points.par_chunks_mut(slice_stride).enumerate().for_each(|(z, slice)| {
        for (from, y) in sweep(size.y) {
            (0..width).for_each(|x| propagate(slice, from * width + x, y * width + x, node(x, y, z)));
            sweep(size.x).for_each(|(from, x)| propagate(slice, y * width + from, y * width + x, node(x, y, z)));
        }
    });
}

/// Fills a block of nodes with the surface point nearest to its centre, or subdivides it if it meets the narrow band.
fn seed_block(bvh: &TriangleBvh, size: UVec3, start: UVec3, block_size: u32, slab: &mut [Vec3]) {
    if start.cmpge(size).any() {
        return;
    }
    let half_extent = 0.5 * (block_size - 1) as f32;
    let nearest = bvh.find_nearest(start.as_vec3() + half_extent);
    if block_size > 1 && nearest.distance < NARROW_BAND_CELLS + half_extent * 3f32.sqrt() {
        let child_size = block_size / 2;
        let child_start = |octant: u32| start + UVec3::new(octant & 1, octant >> 1 & 1, octant >> 2) * child_size;
        return (0..8).for_each(|octant| seed_block(bvh, size, child_start(octant), child_size, slab));
    }
    let point = if nearest.distance.is_finite() { nearest.point } else { Vec3::splat(1e9) };
    let end = (start + block_size).min(size);
    for (y, z) in (start.z..end.z).flat_map(|z| (start.y..end.y).map(move |y| (y, z))) {
        let row_start = (size.x * (y + size.y * (z % MAX_BLOCK_SIZE))) as usize;
        slab[row_start + start.x as usize..row_start + end.x as usize].fill(point);
    }
}

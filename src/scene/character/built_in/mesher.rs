//! Meshes an implicit surface that is symmetric about x = 0: surface nets, then adaptive edge subdivision. The result
//! is watertight.

use std::collections::HashMap;

use glam::Vec3;
use rayon::prelude::*;

use crate::geometry::{Aabb, Mesh};

const REFINEMENT_PASS_COUNT: usize = 3;

/// A surface in millimetres. Its functions are evaluated only for x ≥ 0.
pub struct ImplicitSurface {
    /// The approximate signed distance. It may be up to 1.5 times the true distance.
    pub distance: fn(Vec3) -> f32,
    /// The bounds of the half with x ≥ 0.
    pub bounds: Aabb,
    /// The grid's spacing at a coordinate along each axis.
    pub spacing: [fn(f32) -> f32; 3],
    /// The target maximum edge length at a point.
    pub max_edge_length: fn(Vec3) -> f32,
    /// The maximum distance from an edge's midpoint to the surface.
    pub tolerance: f32,
}

/// The half with x ≥ 0. Its boundary lies exactly on the mirror plane.
#[derive(Default)]
struct HalfMesh {
    /// Positions and normals.
    vertices: Vec<(Vec3, Vec3)>,
    triangles: Vec<[u32; 3]>,
}

/// Deforms `mesh` by a smooth function, and updates its normals by central differences.
pub fn warp_mesh(mesh: &mut Mesh, deform: fn(Vec3) -> Vec3) {
    for (position, normal) in mesh.positions.iter_mut().zip(&mut mesh.normals) {
        let (u, v) = normal.any_orthonormal_pair();
        let [u, v] = [u, v].map(|tangent| deform(*position + 0.1 * tangent) - deform(*position - 0.1 * tangent));
        (*position, *normal) = (deform(*position), u.cross(v).normalize());
    }
}

/// Splits the triangles where `level_set` is zero, and orders those on the negative side first. Returns their count.
pub fn split_at_zero_level(mesh: &mut Mesh, level_set: fn(Vec3) -> f32) -> u32 {
    let Mesh { positions, normals, triangles, .. } = mesh;
    let values: Vec<_> = positions.iter().copied().map(level_set).collect();
    let mut crossings = HashMap::new();
    let mut split_edge = |from: u32, to: u32| {
        let [a, b] = [from.min(to), from.max(to)].map(|vertex| vertex as usize);
        *crossings.entry((a, b)).or_insert_with(|| {
            // Clamped away from the endpoints, to avoid degenerate triangles.
            let t = (values[a] / (values[a] - values[b])).clamp(0.02, 0.98);
            positions.push(positions[a].lerp(positions[b], t));
            normals.push(normals[a].lerp(normals[b], t).normalize());
            positions.len() as u32 - 1
        })
    };
    let mut sides = [Vec::new(), Vec::new()];
    for &corners in triangles.iter() {
        let corner_sides = corners.map(|vertex| usize::from(values[vertex as usize] >= 0.0));
        let Some(isolated) = (0..3)
            .find(|&i| corner_sides[i] != corner_sides[(i + 1) % 3] && corner_sides[i] != corner_sides[(i + 2) % 3])
        else {
            sides[corner_sides[0]].push(corners);
            continue;
        };
        let [a, b, c] = [0, 1, 2].map(|i| corners[(isolated + i) % 3]);
        let (ab, ac) = (split_edge(a, b), split_edge(a, c));
        sides[corner_sides[isolated]].push([a, ab, ac]);
        sides[1 - corner_sides[isolated]].extend([[ab, b, c], [ab, c, ac]]);
    }
    *triangles = sides.concat();
    sides[0].len() as u32
}

impl ImplicitSurface {
    /// Extracts the mesh, in millimetres.
    pub fn to_mesh(&self) -> Mesh {
        let mut half = self.extract_surface_nets();
        (0..REFINEMENT_PASS_COUNT).for_each(|_| self.refine_edges(&mut half));
        let (mut positions, mut normals): (Vec<_>, Vec<_>) = half.vertices.iter().copied().unzip();
        let mut mirror_indices: Vec<u32> = (0..positions.len() as u32).collect();
        for (mirror_index, &(position, normal)) in
            mirror_indices.iter_mut().zip(&half.vertices).filter(|(_, (p, _))| p.x != 0.0)
        {
            *mirror_index = positions.len() as u32;
            positions.push(position.with_x(-position.x));
            normals.push(normal.with_x(-normal.x));
        }
        let mirrored = half.triangles.iter().map(|&[a, b, c]| [a, c, b].map(|vertex| mirror_indices[vertex as usize]));
        Mesh {
            positions,
            normals,
            triangles: half.triangles.iter().copied().chain(mirrored).collect(),
            ..Mesh::default()
        }
    }

    fn evaluate_distance(&self, p: Vec3) -> f32 {
        (self.distance)(p.with_x(p.x.abs()))
    }

    /// Projects `p` onto the surface by Newton's method, and returns it with its normal.
    fn project_to_surface(&self, mut p: Vec3, max_step: f32) -> (Vec3, Vec3) {
        const STEP: f32 = 0.02;
        let mut gradient = Vec3::Y;
        for _ in 0..4 {
            let value = self.evaluate_distance(p);
            gradient = Vec3::from(Vec3::AXES.map(|axis| (self.evaluate_distance(p + axis * STEP) - value) / STEP));
            if p.x == 0.0 {
                gradient.x = 0.0;
            }
            let step = (gradient * value / gradient.length_squared().max(1e-6)).clamp_length_max(max_step);
            p -= step;
            if step.length() < 0.1 {
                break;
            }
        }
        (p, gradient.normalize_or(Vec3::Y))
    }

    /// The grid's planes along an axis. The first cell along x straddles the mirror plane.
    fn list_grid_planes(&self, axis: usize) -> Vec<f32> {
        let spacing = self.spacing[axis];
        let first = if axis == 0 { -0.5 * spacing(0.0) } else { self.bounds.min[axis] };
        std::iter::successors(Some(first), |&plane| {
            (plane < self.bounds.max[axis]).then(|| plane + spacing(plane.max(self.bounds.min[axis])))
        })
        .collect()
    }

    /// The distance at each node, with x varying fastest. Far from the surface only the sign is correct.
    fn sample_grid(&self, [xs, ys, zs]: &[Vec<f32>; 3]) -> Vec<f32> {
        let mut values = vec![0.0; xs.len() * ys.len() * zs.len()];
        values.par_chunks_mut(xs.len()).enumerate().for_each(|(row, values)| {
            let mut value = 0.0;
            let mut next_sample_x = f32::NEG_INFINITY;
            for (slot, &x) in values.iter_mut().zip(xs) {
                if x >= next_sample_x {
                    value = self.evaluate_distance(Vec3::new(x, ys[row % ys.len()], zs[row / ys.len()]));
                    next_sample_x = x + 0.6 * value.abs() - 2.0 * self.spacing[0](x);
                }
                *slot = value;
            }
        });
        values
    }

    /// One vertex in each cell that the surface crosses, and one quad around each edge that it crosses.
    fn extract_surface_nets(&self) -> HalfMesh {
        let planes = [0, 1, 2].map(|axis| self.list_grid_planes(axis));
        let values = self.sample_grid(&planes);
        let strides = [1, planes[0].len(), planes[0].len() * planes[1].len()];
        let to_grid_coordinates = |node: usize| [0, 1, 2].map(|axis| node / strides[axis] % planes[axis].len());
        let position =
            |node: usize| Vec3::from(std::array::from_fn(|axis| planes[axis][to_grid_coordinates(node)[axis]]));

        let mut vertex_of_cell = vec![u32::MAX; values.len()];
        let mut crossings = Vec::<(Vec3, f32)>::new();
        let mut quads = Vec::new();
        for (node, axis) in (0..values.len() - strides[2]).flat_map(|node| (0..3).map(move |axis| (node, axis))) {
            let (start_value, end_value) = (values[node], values[node + strides[axis]]);
            if (start_value < 0.0) == (end_value < 0.0)
                || to_grid_coordinates(node)[0] == 0
                || to_grid_coordinates(node)[axis] + 1 == planes[axis].len()
            {
                continue;
            }
            let crossing = position(node).lerp(position(node + strides[axis]), start_value / (start_value - end_value));
            let [u, v] = [1, 2].map(|offset| strides[(axis + offset) % 3]);
            let mut quad = [node - u - v, node - v, node, node - u].map(|cell| {
                if vertex_of_cell[cell] == u32::MAX {
                    vertex_of_cell[cell] = crossings.len() as u32;
                    crossings.push((Vec3::ZERO, 0.0));
                }
                let (sum, count) = &mut crossings[vertex_of_cell[cell] as usize];
                *sum += if cell % strides[1] == 0 { crossing.with_x(0.0) } else { crossing };
                *count += 1.0;
                vertex_of_cell[cell]
            });
            if end_value < 0.0 {
                quad.reverse();
            }
            quads.push(quad);
        }
        let vertices: Vec<_> =
            crossings.par_iter().map(|&(sum, count)| self.project_to_surface(sum / count, 2.0)).collect();
        let diagonal_cost = |from: u32, to: u32| {
            let [(a, a_normal), (b, b_normal)] = [from, to].map(|vertex| vertices[vertex as usize]);
            a.distance_squared(b) * (1.01 - a_normal.dot(b_normal))
        };
        let triangulate_quad = |[a, b, c, d]: [u32; 4]| {
            if diagonal_cost(a, c) < diagonal_cost(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
        };
        HalfMesh { triangles: quads.into_iter().flat_map(triangulate_quad).collect(), vertices }
    }

    /// Splits the edges that are too long or deviate from the surface by more than `tolerance`.
    fn refine_edges(&self, half: &mut HalfMesh) {
        let mut midpoint_indices = HashMap::new();
        let mut new_midpoints = Vec::new();
        let mut triangles = Vec::with_capacity(2 * half.triangles.len());
        let length = |from: u32, to: u32| half.vertices[from as usize].0.distance(half.vertices[to as usize].0);
        for &corners in &half.triangles {
            let splits = [0, 1, 2].map(|edge| {
                let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
                let [(a, a_normal), (b, b_normal)] = [from, to].map(|vertex| half.vertices[vertex as usize]);
                let midpoint = 0.5 * (a + b);
                let sagitta = (a - b).dot(a_normal - b_normal).abs() / 8.0;
                (sagitta > self.tolerance || length(from, to) > (self.max_edge_length)(midpoint)).then(|| {
                    *midpoint_indices.entry((from.min(to), from.max(to))).or_insert_with(|| {
                        new_midpoints.push((midpoint, 0.25 * length(from, to)));
                        (half.vertices.len() + new_midpoints.len() - 1) as u32
                    })
                })
            });
            let first = (0..3).find(|&edge| splits[edge].is_some() && splits[(edge + 2) % 3].is_none()).unwrap_or(0);
            let [a, b, c] = [0, 1, 2].map(|i| corners[(first + i) % 3]);
            match [0, 1, 2].map(|i| splits[(first + i) % 3]) {
                [Some(ab), Some(bc), Some(ca)] => {
                    triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]])
                }
                [Some(ab), Some(bc), None] if length(a, b) > length(b, c) => {
                    triangles.extend([[ab, b, bc], [a, ab, c], [ab, bc, c]])
                }
                [Some(ab), Some(bc), None] => triangles.extend([[ab, b, bc], [a, ab, bc], [a, bc, c]]),
                [Some(ab), ..] => triangles.extend([[a, ab, c], [ab, b, c]]),
                [None, ..] => triangles.push(corners),
            }
        }
        half.triangles = triangles;
        half.vertices.par_extend(
            new_midpoints.par_iter().map(|&(midpoint, max_step)| self.project_to_surface(midpoint, max_step)),
        );
    }
}

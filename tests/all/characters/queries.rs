//! Nearest points and distance fields, against brute force and closed forms.

use std::f32::consts::{PI, TAU};

use cowlick::groom::{DistanceField, Mesh, TriangleBvh};
use glam::{DVec3, Vec3};

/// A sphere from its top down to `polar_angle`, with a split seam and degenerate triangles at the poles.
fn make_uv_sphere(centre: Vec3, radius: f32, polar_angle: f32, rings: u32) -> Mesh {
    let mut mesh = Mesh::default();
    let vertices_per_ring = 2 * rings + 1;
    for (ring, step) in (0..=rings).flat_map(|ring| (0..vertices_per_ring).map(move |step| (ring, step))) {
        let polar = polar_angle * ring as f32 / rings as f32;
        let azimuth = TAU * step as f32 / (vertices_per_ring - 1) as f32;
        mesh.positions
            .push(centre + radius * Vec3::new(polar.sin() * azimuth.sin(), polar.cos(), polar.sin() * azimuth.cos()));
        if ring < rings && step + 1 < vertices_per_ring {
            let first = ring * vertices_per_ring + step;
            mesh.triangles.extend([
                [first, first + vertices_per_ring, first + 1],
                [first + 1, first + vertices_per_ring, first + vertices_per_ring + 1],
            ]);
        }
    }
    mesh
}

/// A low-discrepancy (R3) sequence in the cube from -1 to 1.
fn sample_cube(count: usize) -> impl Iterator<Item = Vec3> {
    (1..=count).map(|i| (DVec3::new(0.819172513, 0.671043607, 0.549700478) * i as f64).fract().as_vec3() * 2.0 - 1.0)
}

fn distance_to_triangle(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    let edges = [(a, b), (b, c), (c, a)];
    let normal = (b - a).cross(c - a);
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal.normalize()).abs();
    }
    let project_on_edge =
        |from: DVec3, to: DVec3| (point - from).dot(to - from) / from.distance_squared(to).max(1e-300);
    edges
        .iter()
        .map(|&(from, to)| point.distance(from.lerp(to, project_on_edge(from, to).clamp(0.0, 1.0))))
        .fold(1e9, f64::min)
}

#[test]
fn bvh_nearest_point_matches_brute_force() {
    let mut mesh = make_uv_sphere(Vec3::ZERO, 0.5, PI, 8);
    for point in sample_cube(90) {
        let first = mesh.positions.len() as u32;
        mesh.positions.extend([point, point * 0.9, point * 0.8, point + Vec3::X * 0.1]);
        mesh.triangles.extend([[0, 1, 2], [0, 0, 3], [3, 3, 3], [0, 1, 3]].map(|corners| corners.map(|i| first + i)));
    }
    let bvh = TriangleBvh::new(&mesh);
    for point in sample_cube(600).map(|point| point * 1.2) {
        let distance = |triangle| distance_to_triangle(point.as_dvec3(), mesh.corners(triangle).map(|p| p.as_dvec3()));
        let min_distance = (0..mesh.triangles.len()).map(distance).fold(1e9, f64::min);
        let nearest = bvh.find_nearest(point);
        assert!(
            (f64::from(nearest.distance) - min_distance).abs() < 1e-5,
            "expected distance {min_distance}, got {nearest:?}"
        );
        let [a, b, c] = mesh.corners(nearest.triangle as usize);
        let weights = nearest.barycentrics;
        assert!((a * weights.x + b * weights.y + c * weights.z).distance(nearest.point) < 1e-6);
        assert!(weights.min_element() > -1e-6);
    }
    assert_eq!(TriangleBvh::new(&Mesh::default()).find_nearest(Vec3::ONE).distance, f32::INFINITY);
}

fn build_field(mesh: &Mesh) -> DistanceField {
    DistanceField::from_mesh(mesh, [Vec3::splat(-0.16), Vec3::splat(0.16)], 0.004)
}

#[test]
fn sphere_distance_field_matches_the_closed_form() {
    let field = build_field(&make_uv_sphere(Vec3::ZERO, 0.1, PI, 64));
    for point in sample_cube(20_000).map(|point| point * 0.16) {
        let expected = point.length() - 0.1;
        let (distance, gradient) = field.sample_with_gradient(point);
        assert!(
            (distance - expected).abs() < if expected.abs() < 0.002 { 1.5e-4 } else { 2e-3 },
            "{distance} at {point}"
        );
        assert!(expected.abs() > 0.002 || gradient.distance(point.normalize()) < 0.1, "{gradient} at {point}");
    }
    assert!((field.sample(Vec3::X) - 0.9).abs() < 1e-3);
}

#[test]
fn an_open_hemisphere_is_closed_across_its_boundary() {
    let field = build_field(&make_uv_sphere(Vec3::ZERO, 0.1, PI / 2.0, 32));
    for (height, expected) in [(0.11, 0.01), (0.09, -0.01), (0.01, -0.01), (-0.05, 0.05)] {
        assert!((field.sample(Vec3::Y * height) - expected).abs() < 5e-4, "at height {height}");
    }
}

#[test]
fn distance_is_negative_behind_a_planar_patch() {
    let positions = [(-0.1, -0.1), (-0.1, 0.1), (0.1, 0.1), (0.1, -0.1)].map(|(x, z)| Vec3::new(x, 0.0, z)).to_vec();
    let field = build_field(&Mesh { positions, triangles: vec![[0, 1, 2], [0, 2, 3]], ..Mesh::default() });
    for height in [0.02, 0.001, -0.001, -0.02] {
        assert!((field.sample(Vec3::Y * height) - height).abs() < 1e-4, "at height {height}");
    }
}

#[test]
fn sign_is_correct_for_overlapping_meshes_that_exceed_the_bounds() {
    let centres = [Vec3::X * -0.12, Vec3::X * 0.02];
    let [mut mesh, other] = centres.map(|centre| make_uv_sphere(centre, 0.1, PI, 24));
    mesh.triangles.extend(other.triangles.iter().map(|corners| corners.map(|i| i + mesh.positions.len() as u32)));
    mesh.positions.extend(other.positions);
    let field = build_field(&mesh);
    for point in sample_cube(20_000).map(|point| point * 0.16) {
        let [a, b] = centres.map(|centre| point.distance(centre) - 0.1);
        assert!(a.min(b).abs() < 0.003 || (field.sample(point) < 0.0) == (a.min(b) < 0.0), "at {point}");
    }
}

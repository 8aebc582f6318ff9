//! Growth, guides, interpolation and styling.

mod growth;
mod guides;
mod interpolation;
mod styling;

use cowlick::glam::{Vec2, Vec3};
use cowlick::groom::{Growth, Guides, Layout, Mesh, Strands, Textures};

/// A horizontal square centred on the origin, whose texture's top is toward -Z.
fn make_square(size: f32) -> Mesh {
    let uvs = vec![Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X];
    Mesh {
        positions: uvs.iter().map(|uv| Vec3::new(uv.x - 0.5, 0.0, uv.y - 0.5) * size).collect(),
        normals: vec![Vec3::Y; 4],
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        uvs: Some(uvs),
        ..Mesh::default()
    }
}

const RADIUS: f32 = 0.1;

/// A spherical cap centred on the origin, down to a polar angle of `fraction` × π. Its top triangles are degenerate.
fn make_dome(fraction: f32) -> Mesh {
    const STEPS: u32 = 48;
    let mut mesh = Mesh::default();
    for (row, column) in (0..=STEPS).flat_map(|row| (0..=STEPS).map(move |column| (row, column))) {
        let polar = Vec2::from_angle(fraction * std::f32::consts::PI * row as f32 / STEPS as f32);
        let azimuth = Vec2::from_angle(std::f32::consts::TAU * column as f32 / STEPS as f32);
        let normal = Vec3::new(polar.y * azimuth.y, polar.x, polar.y * azimuth.x);
        mesh.positions.push(normal * RADIUS);
        mesh.normals.push(normal);
        if row < STEPS && column < STEPS {
            let above = row * (STEPS + 1) + column;
            let below = (row + 1) * (STEPS + 1) + column;
            mesh.triangles.extend([[above, below, below + 1], [above, below + 1, above + 1]]);
        }
    }
    mesh
}

fn make_guides_at_ratio_10() -> Guides {
    Guides { ratio: 10, ..Guides::default() }
}

fn grow_layout(mesh: &Mesh, growth: Growth) -> Layout {
    Layout::grow(mesh, &growth, &Textures::new(), &make_guides_at_ratio_10()).unwrap()
}

fn make_growth(strands: u32) -> Growth {
    Growth { strands, ..Growth::default() }
}

/// Strands on a grid of `size` by `size` roots over 0.1 m, which arch away from x = 0 on both sides.
fn make_parted_strands(size: usize) -> Strands {
    let mut strands = Strands::default();
    for index in 0..size * size {
        let cell_centre = |cell: usize| 0.1 * ((cell as f32 + 0.5) / size as f32 - 0.5);
        let root = Vec3::new(cell_centre(index % size), 0.0, cell_centre(index / size));
        let arch = |t: f32| root + Vec3::new(0.15 * t * root.x.signum(), 0.08 * t * (1.0 - t), 0.0);
        strands.push((0..8).map(|point| arch(point as f32 / 7.0)));
    }
    strands
}

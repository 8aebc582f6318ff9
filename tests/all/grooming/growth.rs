use cowlick::glam::{Vec3, Vec4};
use cowlick::groom::{Channel, Combing, LayoutError, Map, Maps, Texture};

use super::*;

fn compute_root_fraction(layout: &Layout, is_counted: impl Fn(Vec3) -> bool) -> f32 {
    layout.roots().iter().filter(|root| is_counted(root.position)).count() as f32 / layout.roots().len() as f32
}

fn make_image_map(name: &str) -> Option<Map> {
    Some(Map { file: Some(name.into()), ..Map::default() })
}

fn make_texture(size: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Texture {
    Texture { size: [size; 2], texels: (0..size * size).map(|index| texel(index % size, index / size)).collect() }
}

#[test]
fn roots_are_uniform_by_area_and_on_their_triangles() {
    let mesh = make_dome(1.0);
    let layout = grow_layout(&mesh, make_growth(20_000));
    // Spherical zones of equal height have equal areas.
    for top in [-0.5, 0.0, 0.5, 0.9] {
        assert!(
            (compute_root_fraction(&layout, |root| root.y < top * RADIUS) - (top + 1.0) / 2.0).abs() < 0.005,
            "{top}"
        );
    }
    for root in layout.roots() {
        assert!(root.surface_point.barycentrics.min_element() > -1e-6);
        assert_eq!(root.surface_point.interpolate(&mesh, &mesh.positions), root.position);
    }
}

#[test]
fn roots_are_determined_by_the_seed() {
    let roots = |seed| grow_layout(&make_dome(0.5), Growth { seed, ..make_growth(999) }).roots().to_vec();
    assert_eq!(roots(1), roots(1));
    assert_ne!(roots(1), roots(2));
}

#[test]
fn consecutive_roots_are_adjacent_and_have_similar_frames() {
    let layout = grow_layout(&make_dome(0.6), make_growth(20_000));
    let pairs = || layout.roots().windows(2).map(|pair| (pair[0].position.distance(pair[1].position), pair));
    assert!(pairs().map(|(distance, _)| distance).sum::<f32>() / 20_000.0 < 0.004);
    for (_, pair) in pairs().filter(|(distance, _)| *distance < 0.005) {
        assert!(pair[0].tangent.dot(pair[0].normal).abs() < 1e-5);
        assert!(pair[0].tangent.dot(pair[1].tangent) > 0.99, "{pair:?}");
    }
}

#[test]
fn vertex_indices_may_exceed_16_bits() {
    let mut mesh = make_square(1.0);
    mesh.uvs = None;
    mesh.normals.clear();
    mesh.positions.splice(0..0, std::iter::repeat_n(Vec3::splat(9.0), 70_000));
    mesh.triangles.iter_mut().for_each(|triangle| *triangle = triangle.map(|vertex| vertex + 70_000));
    assert!(
        grow_layout(&mesh, make_growth(100))
            .roots()
            .iter()
            .all(|root| root.position.y == 0.0 && root.normal == Vec3::Y)
    );
}

#[test]
fn textures_drive_growth_within_large_triangles() {
    let textures = Textures::from([
        (
            "density".into(),
            make_texture(64, |x, y| {
                [if y >= 32 {
                    0
                } else if x < 32 {
                    255
                } else {
                    85
                }; 4]
            }),
        ),
        ("paint".into(), make_texture(64, |x, _| if x < 32 { [188, 51, 0, 255] } else { [0, 255, 0, 255] })),
        ("comb".into(), make_texture(1, |_, _| [128, 255, 0, 255])),
    ]);
    let maps = Maps {
        density: make_image_map("density"),
        length: make_image_map("paint").map(|map| Map { channel: Channel::Green, ..map }),
        width: make_image_map("density"),
        colour: make_image_map("paint"),
        comb: make_image_map("comb"),
        regions: make_image_map("paint"),
    };
    let layout =
        Layout::grow(&make_square(1.0), &Growth { maps, ..make_growth(8000) }, &textures, &make_guides_at_ratio_10())
            .unwrap();
    assert_eq!(compute_root_fraction(&layout, |root| root.z > 0.01), 0.0);
    assert!((compute_root_fraction(&layout, |root| root.x < 0.0) - 0.75).abs() < 0.02);
    for (root, blend) in layout.roots().iter().zip(layout.blends()) {
        assert!(root.tangent.distance(Vec3::NEG_Z) < 0.01 && root.comb_strength > 0.99);
        if root.position.x < -0.01 && root.position.z < -0.01 {
            assert!((root.length - 0.2).abs() < 1e-5 && (root.width - 1.0).abs() < 1e-5);
            assert!(root.colour.distance(Vec3::new(0.503, 0.033, 0.0)) < 0.001);
        }
        let is_left = |guide: u32| layout.roots()[layout.guides()[guide as usize] as usize].position.x < 0.0;
        assert_eq!(blend.guides.map(is_left), [root.position.x < 0.0; 3]);
    }
}

#[test]
fn vertex_attributes_drive_density_linearly() {
    let mut mesh = make_square(1.0);
    mesh.attributes.push(("fur".into(), mesh.positions.iter().map(|position| Vec4::splat(position.x + 0.5)).collect()));
    let maps = Maps { density: Some(Map { attribute: Some("fur".into()), ..Map::default() }), ..Maps::default() };
    assert!(
        (compute_root_fraction(&grow_layout(&mesh, Growth { maps, ..make_growth(20_000) }), |root| root.x < 0.0)
            - 0.25)
            .abs()
            < 0.01
    );
}

#[test]
fn hair_is_combed_away_from_a_parting_and_follows_no_guide_across_it() {
    let comb = Combing { crown: Some([0.0, 0.09, -0.04]), parting: Some([0.0, 0.07, 0.07]), ..Combing::default() };
    let layout = grow_layout(&make_dome(0.5), Growth { comb, ..make_growth(20_000) });
    let beside_parting = layout
        .roots()
        .iter()
        .zip(layout.blends())
        .filter(|(root, _)| root.position.z > -0.02 && root.position.y > 0.07 && root.position.x.abs() > 0.0063);
    assert!(beside_parting.clone().count() > 1000);
    for (root, blend) in beside_parting {
        assert!(root.tangent.x * root.position.x.signum() > 0.5);
        let guides = blend.guides.map(|guide| layout.roots()[layout.guides()[guide as usize] as usize]);
        assert!(guides.iter().all(|guide| guide.tangent.x * root.tangent.x > 0.0));
    }
}

#[test]
fn growth_errors_name_their_cause() {
    let grow_expecting_error = |mesh: &Mesh, density| {
        let growth = Growth { maps: Maps { density, ..Maps::default() }, ..make_growth(10) };
        let black = Textures::from([("black".into(), make_texture(2, |_, _| [0; 4]))]);
        Layout::grow(mesh, &growth, &black, &Guides::default()).unwrap_err()
    };
    let unknown = Some(Map { attribute: Some("scalp".into()), ..Map::default() });
    assert!(matches!(grow_expecting_error(&make_square(0.0), None), LayoutError::NoGrowthArea));
    assert!(matches!(grow_expecting_error(&Mesh::default(), None), LayoutError::NoGrowthArea));
    assert!(matches!(grow_expecting_error(&make_square(1.0), make_image_map("black")), LayoutError::NoGrowthArea));
    for (error, expected_prefix) in [
        (grow_expecting_error(&make_square(1.0), make_image_map("white")), "maps.density.file: white was not supplied"),
        (
            grow_expecting_error(&make_dome(1.0), make_image_map("black")),
            "maps.density.file: black needs texture coordinates",
        ),
        (grow_expecting_error(&make_square(1.0), unknown), "maps.density.attribute: the mesh has no attribute"),
    ] {
        assert!(error.to_string().starts_with(expected_prefix), "{error}");
    }
    assert!(matches!(
        grow_expecting_error(&Mesh { triangles: vec![[0, 1, 4]], ..make_square(1.0) }, None),
        LayoutError::InvalidMesh(_)
    ));
}

#[test]
fn invalid_meshes_report_the_field_and_its_value() {
    let base = make_square(1.0);
    let infinite = vec![Vec3::ZERO, Vec3::X, Vec3::INFINITY, Vec3::Z];
    for (mesh, expected) in [
        (Mesh { triangles: vec![[0, 1, 4]], ..base.clone() }, "indices below the vertex count 4, got 4"),
        (Mesh { positions: infinite, ..base.clone() }, "Mesh::positions[2] must be finite"),
        (Mesh { skin: Some(Vec::new()), ..base.clone() }, "Mesh::skin must have one value per vertex (4), got 0"),
        (Mesh { uvs: Some(vec![Vec2::ZERO]), ..base.clone() }, "Mesh::uvs must have one value per vertex (4), got 1"),
        (Mesh { attributes: vec![("fur".into(), Vec::new())], ..base.clone() }, "Mesh::attributes[\"fur\"] must"),
        (Mesh { morphs: vec![vec![Vec3::ZERO; 4], Vec::new()], ..base }, "Mesh::morphs[1] must"),
    ] {
        let error = Layout::grow(&mesh, &make_growth(10), &Textures::new(), &Guides::default()).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

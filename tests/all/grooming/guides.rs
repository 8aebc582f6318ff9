use cowlick::groom::{LayoutError, Skin};

use super::*;

fn collect_guide_roots(layout: &Layout) -> Vec<Vec3> {
    layout.guides().iter().map(|&strand| layout.roots()[strand as usize].position).collect()
}

fn compute_sorted_distances(from: Vec3, to: &[Vec3]) -> Vec<f32> {
    let mut distances: Vec<f32> = to.iter().map(|point| point.distance(from)).collect();
    distances.sort_by(f32::total_cmp);
    distances
}

#[test]
fn guide_weights_match_a_brute_force_search() {
    for mesh in [make_dome(0.6), make_square(0.2)] {
        for (strands, ratio, blend) in [(1, 10, 3), (2, 1, 2), (7, 5, 3), (65, 2, 2), (1001, 100, 3), (3001, 10, 3)] {
            let options = Guides { ratio, blend, ..Guides::default() };
            let layout = Layout::grow(&mesh, &make_growth(strands), &Textures::new(), &options).unwrap();
            let guides = collect_guide_roots(&layout);
            assert_eq!((layout.roots().len(), guides.len()), (strands as usize, strands.div_ceil(ratio) as usize));
            assert!(layout.guides().is_sorted_by(|a, b| a < b));
            for (root, actual) in layout.roots().iter().zip(layout.blends()) {
                let expected = compute_sorted_distances(root.position, &guides);
                let used_count = if expected[0] == 0.0 { 1 } else { expected.len().min(blend as usize) };
                assert_eq!(actual.weights.iter().filter(|&&weight| weight > 0.0).count(), used_count);
                assert!((actual.weights.iter().sum::<f32>() - 1.0).abs() < 1e-6);
                for (slot, distance) in expected.iter().enumerate().take(used_count) {
                    assert!((guides[actual.guides[slot] as usize].distance(root.position) - distance).abs() < 1e-7);
                    assert!((actual.weights[slot] * distance - actual.weights[0] * expected[0]).abs() < 1e-6);
                }
            }
        }
    }
}

#[test]
fn guides_leave_no_gaps_and_form_no_clusters() {
    let layout = grow_layout(&make_square(1.0), make_growth(4000));
    let guides = collect_guide_roots(&layout);
    let spacing = 1.0 / 20.0;
    let max_gap =
        layout.roots().iter().map(|root| compute_sorted_distances(root.position, &guides)[0]).fold(0.0, f32::max);
    let clustered_count =
        guides.iter().filter(|&&guide| compute_sorted_distances(guide, &guides)[1] < 0.4 * spacing).count();
    // Among 400 random guides the maximum gap is about 1.6 spacings, and 160 count as clustered.
    assert!(max_gap < 1.25 * spacing, "{max_gap}");
    assert!(clustered_count < 20, "{clustered_count}");
}

#[test]
fn small_grooms_get_a_thousand_guides_unless_the_file_marks_guides() {
    let count_guides = |layout: Result<Layout, LayoutError>| layout.unwrap().guides().len();
    let count_grown_guides = |strands| {
        count_guides(Layout::grow(&make_square(1.0), &make_growth(strands), &Textures::new(), &Guides::default()))
    };
    assert_eq!([600, 1999, 3000, 10_000, 30_000].map(count_grown_guides), [600, 1999, 1000, 1000, 3000]);

    // One group has four marked guides, and every strand of the other becomes one.
    let groups = Some((0..400).map(|strand| strand % 2).collect());
    let marked =
        Strands { groups, guides: Some((0..400).map(|strand| strand % 100 == 0).collect()), ..make_parted_strands(20) };
    assert_eq!(count_guides(Layout::from_strands(marked, None, &Guides::default())), 4 + 200);
}

#[test]
fn coincident_strands_get_finite_weights() {
    let mut strands = Strands::default();
    (0..50).for_each(|_| strands.push([Vec3::ONE; 3]));
    let layout = Layout::from_strands(strands, None, &make_guides_at_ratio_10()).unwrap();
    assert!(layout.blends().iter().all(|blend| blend.weights == [1.0, 0.0, 0.0]));
    assert!(layout.roots().iter().all(|root| root.normal.is_normalized() && root.tangent.is_normalized()));
}

#[test]
fn imported_strands_follow_guides_of_similar_shape() {
    let layout = Layout::from_strands(make_parted_strands(40), None, &make_guides_at_ratio_10()).unwrap();
    let guides = collect_guide_roots(&layout);
    for (root, blend) in layout.roots().iter().zip(layout.blends()) {
        assert!(blend.guides.iter().all(|&guide| guides[guide as usize].x * root.position.x > 0.0));
    }
}

#[test]
fn marked_guides_and_groups_are_used() {
    let mut strands = make_parted_strands(20);
    strands.groups = Some((0..400).map(|strand| strand % 2).collect());
    strands.guides = Some((0..400).map(|strand| strand % 100 == 0).collect());
    let layout = Layout::from_strands(strands.clone(), None, &make_guides_at_ratio_10()).unwrap();
    let guides: Vec<_> = layout.guides().iter().map(|&strand| layout.roots()[strand as usize]).collect();
    // The first group has four marked guides, which are not drawn, and the second has none.
    assert_eq!(guides.iter().filter(|guide| guide.region == 0 && guide.width == 0.0).count(), 4);
    assert_eq!(guides.len(), 4 + 20);
    for (root, blend) in layout.roots().iter().zip(layout.blends()) {
        assert!(blend.guides.iter().all(|&guide| guides[guide as usize].region == root.region));
    }
    let automatic =
        Layout::from_strands(strands, None, &Guides { from_file: false, ..make_guides_at_ratio_10() }).unwrap();
    assert_eq!(automatic.guides().len(), 40);
}

#[test]
fn roots_bind_to_the_nearest_point_of_the_skin() {
    let mut skin = make_square(1.0);
    skin.positions.iter_mut().for_each(|position| position.y -= 0.002);
    for root in Layout::from_strands(make_parted_strands(9), Some(&skin), &Guides::default()).unwrap().roots() {
        assert!(
            root.surface_point.interpolate(&skin, &skin.positions).distance(root.position - Vec3::Y * 0.002) < 1e-6
        );
    }
}

#[test]
fn invalid_strands_are_rejected() {
    let lay_out_expecting_error = |strands| Layout::from_strands(strands, None, &Guides::default()).unwrap_err();
    let mut non_finite = make_parted_strands(2);
    non_finite.points[9].x = f32::NAN;
    assert!(matches!(lay_out_expecting_error(Strands::default()), LayoutError::NoStrands));
    assert!(matches!(lay_out_expecting_error(non_finite), LayoutError::InvalidStrand(1)));
    assert!(matches!(
        lay_out_expecting_error(Strands { widths: Some(vec![1.0]), ..make_parted_strands(2) }),
        LayoutError::LengthMismatch { field: "widths", expected: 32, actual: 1 }
    ));
}

#[test]
fn strand_skin_weights_select_between_two_nearby_limbs() {
    let make_rigid_skin = |joint| Skin { joints: [joint, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] };
    let mut body = make_square(1.0);
    body.positions.extend(make_square(1.0).positions.iter().map(|position| position - Vec3::Y * 0.002));
    body.triangles.extend([[4, 5, 6], [4, 6, 7]]);
    body.normals = vec![Vec3::Y; 8];
    body.uvs = None;
    body.skin = Some([[make_rigid_skin(0); 4], [make_rigid_skin(1); 4]].concat());
    body.joint_names = vec!["chest".into(), "arm".into()];

    let joint_names = ["arm", "unknown", "chest"].map(String::from).to_vec();
    let skin = |strand: usize| Skin { joints: [2, [0, 1, 0][strand % 3], 0, 0], weights: [0.3, 0.7, 0.0, 0.0] };
    let strands = Strands { skins: Some((0..9).map(skin).collect()), joint_names, ..make_parted_strands(3) };
    let compute_binding_depths = |strands| {
        let layout = Layout::from_strands(strands, Some(&body), &Guides::default()).unwrap();
        Vec::from_iter(
            layout
                .roots()
                .iter()
                .map(|root| (root.position.x, -root.surface_point.interpolate(&body, &body.positions).y)),
        )
    };
    for (x, depth) in compute_binding_depths(strands.clone()) {
        assert!((depth - if x.abs() < 1e-3 { 0.0 } else { 0.002 }).abs() < 1e-6, "{x}: {depth}");
    }
    let on_arm = Strands { skins: Some(vec![make_rigid_skin(0); 9]), ..strands };
    let interpolated = cowlick::groom::fill_out(&on_arm, 50, Some(&body)).unwrap();
    assert!(compute_binding_depths(interpolated).iter().all(|(_, depth)| (depth - 0.002).abs() < 1e-6));
}

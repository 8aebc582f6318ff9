use cowlick::groom::fill_out;

use super::*;

#[test]
fn interpolated_strands_cover_the_patch_evenly_and_preserve_an_unmarked_parting() {
    let interpolated = fill_out(&make_parted_strands(10), 9001, None).unwrap();
    assert_eq!(interpolated.len(), 9001);
    let mut cell_counts = [0; 25];
    for strand in interpolated.iter() {
        let (root, tip) = (strand[0], strand[strand.len() - 1]);
        assert!(root.y.abs() < 1e-6 && root.abs().max_element() < 0.05, "{root}");
        assert!((tip - root).distance(Vec3::X * 0.15 * root.x.signum()) < 1e-4, "{root} to {tip}");
        if root.abs().max_element() < 0.04 {
            let cell = ((root + 0.04) / 0.016).as_uvec3();
            cell_counts[(cell.x * 5 + cell.z) as usize] += 1;
        }
    }
    assert!(cell_counts.iter().all(|count| (200..300).contains(count)), "{cell_counts:?}");
}

#[test]
fn interpolated_roots_lie_on_the_skin_without_gaps() {
    let skin = make_dome(1.0);
    let mut guides = Strands::default();
    for root in grow_layout(&make_dome(0.4), make_growth(200)).roots() {
        guides.push([root.position, root.position * 1.5]);
    }
    guides.widths = Some([2e-4, 1e-4].repeat(200));
    let interpolated = fill_out(&guides, 5000, Some(&skin)).unwrap();
    for strand in interpolated.iter() {
        assert!((strand[0].length() - RADIUS).abs() < 3e-4 && strand[0].y > 0.025, "{}", strand[0]);
        assert!((strand[strand.len() - 1].length() / RADIUS - 1.5).abs() < 0.02);
    }
    for probe in grow_layout(&make_dome(0.35), make_growth(500)).roots() {
        assert!(interpolated.iter().any(|strand| strand[0].distance(probe.position) < 0.006), "{}", probe.position);
    }
    assert!((interpolated.widths.as_ref().unwrap()[interpolated.range(17).end - 1] - 1e-4).abs() < 1e-9);
}

#[test]
fn single_or_collinear_guides_can_be_interpolated() {
    for count in [1, 2, 9] {
        let mut guides = Strands::default();
        (0..count).for_each(|i| guides.push([0.0, 0.01].map(|y| Vec3::new(0.002 * i as f32, y, 0.0))));
        let interpolated = fill_out(&guides, 100, None).unwrap();
        assert!(interpolated.iter().all(|strand| strand[0].z.abs() < 0.002
            && (strand[strand.len() - 1] - strand[0]).distance(Vec3::Y * 0.01) < 1e-6));
        assert_ne!(interpolated.strand(0), interpolated.strand(1));
    }
}

use std::sync::Arc;

use cowlick::gpu::Headless;
use cowlick::groom::{Combing, DistanceField};
use cowlick::style::{Clumps, Curl, Flyaways, Frizz, LengthVariation, Shape, Taper, Wave};
use cowlick::{Groom, Hair, Instance, Part, Style, World};

use super::*;

/// Bakes styles on a validated device, and reads the rest pose back as `simulate` does.
struct StyleFixture(Headless);

impl StyleFixture {
    fn new() -> Self {
        Self(Headless::new(true).unwrap())
    }

    fn bake_style(&mut self, layout: &Arc<Layout>, style: &Style, body: Option<&DistanceField>) -> Strands {
        let gpu = self.0.gpu().clone();
        let groom = Arc::new(Groom::new(&gpu, layout.clone(), style, body).unwrap());
        let points = gpu.readback("points", (groom.strand_count() * groom.point_count()) as usize).unwrap();
        let mut instances = [Instance::new(vec![Part::new(groom.clone(), Default::default(), Default::default())])];
        let mut hair = Hair::new(&gpu).unwrap();
        let record = |recorder: &mut cowlick::gpu::Recorder| {
            hair.simulate(recorder, &mut instances, &World::default(), 0.0)?;
            hair.export(recorder, &instances[0], 0, points.buffer())
        };
        self.0.run(record).unwrap();
        let strands = groom.to_strands(&points.read()).unwrap();
        let [min, max] = groom.bounds();
        assert!(strands.points.iter().all(|point| point.clamp(min, max).distance(*point) < 1e-4));
        strands
    }
}

fn compute_length(strand: &[Vec3]) -> f32 {
    strand.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

fn get_tip(strand: &[Vec3]) -> Vec3 {
    strand[strand.len() - 1]
}

/// Straight, upright strands 0.1 m long.
fn make_upright_strands(strands: u32) -> (Arc<Layout>, Style) {
    let style = Style { shape: Shape { length: 0.1, droop: 0.0, ..Shape::default() }, ..Style::default() };
    (Arc::new(grow_layout(&make_square(0.06), make_growth(strands))), style)
}

/// The horizontal distance from each strand's root to its tip.
fn compute_tip_offsets(strands: &Strands) -> impl Iterator<Item = f32> {
    strands.iter().map(|strand| (get_tip(strand) - strand[0]).with_y(0.0).length())
}

#[test]
fn imported_strands_round_trip_at_any_guide_ratio() {
    let mut input = Strands::default();
    for (index, strand) in make_parted_strands(9).iter().enumerate() {
        let coil = |i: usize| strand[0] + Vec3::new(0.004 * (i as f32).sin(), -0.001 * (i * i) as f32, 0.0);
        input.push((0..2 + index % 29).map(|i| coil(i.min(25))));
    }
    input.widths = Some((0..input.points.len()).map(|point| 1e-5 * (point % 9) as f32).collect());
    let intersecting_body = DistanceField::from_mesh(&make_dome(1.0), [Vec3::splat(-0.12), Vec3::splat(0.12)], 0.01);
    let mut fixture = StyleFixture::new();
    for ratio in [1, 7, 1000] {
        let layout = Layout::from_strands(input.clone(), None, &Guides { ratio, ..Guides::default() }).unwrap();
        let output = fixture.bake_style(&Arc::new(layout), &Style::default(), Some(&intersecting_body));
        assert_eq!((&output.ends, &output.widths), (&input.ends, &input.widths));
        assert!(output.points.iter().zip(&input.points).all(|(actual, expected)| actual.distance(*expected) < 3e-5));
    }
}

#[test]
fn horizontal_strand_droop_matches_the_closed_form() {
    let mut wall = make_square(0.01);
    wall.transform(cowlick::glam::Affine3A::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let strands =
        StyleFixture::new().bake_style(&Arc::new(grow_layout(&wall, make_growth(1))), &Style::default(), None);
    // The slope obeys dθ/ds = k cos θ, so the drop is ln cosh(ks) / k and the horizontal extent atan(sinh(ks)) / k.
    let Shape { droop: k, length: s, .. } = Shape::default();
    let expected = Vec3::new(0.0, -(k * s).cosh().ln(), (k * s).sinh().atan()) / k;
    assert!((get_tip(&strands.points) - strands.points[0]).distance(expected) < 0.01 * s);
    assert!((compute_length(&strands.points) / s - 1.0).abs() < 0.005);
}

#[test]
fn hair_drapes_in_layers_avoids_the_face_and_ends_at_the_hem() {
    let body = DistanceField::from_mesh(&make_dome(1.0), [Vec3::splat(-0.16), Vec3::splat(0.16)], 0.005);
    let comb = Combing { crown: Some([0.0, 0.09, -0.04]), parting: Some([0.0, 0.07, 0.07]), ..Combing::default() };
    let layout = Arc::new(grow_layout(&make_dome(0.3), Growth { comb, ..make_growth(1500) }));
    let shape =
        Shape { length: 0.4, droop: 60.0, temple: Some([0.06, 0.03, 0.04]), hem: Some(-0.1), ..Shape::default() };
    let strands = StyleFixture::new().bake_style(&layout, &Style { shape, ..Style::default() }, Some(&body));
    assert!(strands.points.iter().all(|point| point.length() > RADIUS - 5e-4));
    assert!(strands.iter().all(|strand| (get_tip(strand).y + 0.1).abs() < 1e-3));
    assert!(!strands.points.iter().any(|point| point.z > 0.05 && point.x.abs() < 0.04 && point.y < 0.02));
    let radius_at_tips = |root_heights: std::ops::Range<f32>| {
        let radii: Vec<_> = strands
            .iter()
            .filter(|strand| root_heights.contains(&strand[0].y))
            .map(|strand| get_tip(strand).with_y(0.0).length())
            .collect();
        radii.iter().sum::<f32>() / radii.len() as f32
    };
    assert!(radius_at_tips(0.095..0.1) > radius_at_tips(0.0..0.065) + 0.004);
}

#[test]
fn clumping_merges_tips_at_two_scales_and_preserves_roots() {
    let mut fixture = StyleFixture::new();
    let (layout, base) = make_upright_strands(4000);
    let tight = Clumps { size: 0.015, fine_size: 0.005, variation: 0.0, ..Clumps::default() };
    for (clumps, size) in [(Clumps { amount: 1.0, ..tight }, 0.015), (Clumps { fine_amount: 1.0, ..tight }, 0.005)] {
        let strands = fixture.bake_style(&layout, &Style { clumps, ..base.clone() }, None);
        assert!(strands.iter().zip(layout.roots()).all(|(strand, root)| strand[0].distance(root.position) < 1e-6));
        let mut points: Vec<Vec3> = Vec::new();
        for tip in strands.iter().map(get_tip) {
            if points.iter().all(|point| point.distance(tip) > 1e-4) {
                points.push(tip);
            }
        }
        let actual_size = 0.06 / (points.len() as f32).sqrt();
        assert!((actual_size / size - 1.0).abs() < 0.3, "clump size {actual_size}, expected {size}");
    }
}

#[test]
fn clumps_do_not_cross_a_parting() {
    let layout = Arc::new(Layout::from_strands(make_parted_strands(40), None, &make_guides_at_ratio_10()).unwrap());
    let style = Style { clumps: Clumps { amount: 1.0, size: 0.03, ..Clumps::default() }, ..Style::default() };
    let strands = StyleFixture::new().bake_style(&layout, &style, None);
    assert!(strands.iter().all(|strand| get_tip(strand).x * strand[0].x.signum() > 0.149));
    assert!(strands.iter().any(|strand| (get_tip(strand).z - strand[0].z).abs() > 0.005));
}

#[test]
fn curls_and_waves_have_their_radius_and_period() {
    let mut fixture = StyleFixture::new();
    let (layout, base) = make_upright_strands(50);
    let curl = Curl { radius: 0.004, period: 0.01, variation: 0.0, ramp: [0.0, 1.0, 1.0, 1.0, 1.0], ..Curl::default() };
    let wave = Wave { amplitude: 0.004, period: 0.01, variation: 0.0, ramp: curl.ramp };
    for (style, min_radius) in [(Style { curl, ..base.clone() }, 0.004), (Style { wave, ..base }, 0.0018)] {
        for strand in fixture.bake_style(&layout, &style, None).iter() {
            let offsets: Vec<_> =
                strand.iter().filter(|point| point.y > 0.025).map(|&point| (point - strand[0]).with_y(0.0)).collect();
            assert!(offsets.iter().all(|offset| (min_radius - 2e-5..0.00402).contains(&offset.length())));
            let turns: f32 =
                offsets.windows(2).map(|pair| pair[0].angle_between(pair[1])).sum::<f32>() / std::f32::consts::TAU;
            assert!((turns - 7.5).abs() < 0.3, "{turns}");
        }
    }
}

#[test]
fn frizz_flyaways_length_variation_and_taper_match_their_settings() {
    let mut fixture = StyleFixture::new();
    let (layout, base) = make_upright_strands(2000);
    let mut bake = |style: Style| fixture.bake_style(&layout, &style, None);

    let frizzy = bake(Style { frizz: Frizz { amplitude: 0.002, ..Frizz::default() }, ..base.clone() });
    assert!((compute_tip_offsets(&frizzy).sum::<f32>() / 2000.0 / 0.002 - 1.0).abs() < 0.3);

    let with_flyaways = bake(Style { flyaways: Flyaways { share: 0.1, ..Flyaways::default() }, ..base.clone() });
    assert!((160..240).contains(&compute_tip_offsets(&with_flyaways).filter(|&offset| offset > 1e-4).count()));

    let length_variation = LengthVariation { amount: 0.6, ..LengthVariation::default() };
    let uneven = bake(Style { length_variation, taper: Taper { amount: 0.75, ..Taper::default() }, ..base });
    assert!(uneven.iter().all(|strand| (0.0399..0.1001).contains(&compute_length(strand))));
    // Ends grow linearly more common toward the full length, so the mean loss is a third of the maximum.
    assert!((uneven.iter().map(compute_length).sum::<f32>() / 2000.0 - 0.08).abs() < 0.002);
    let widths = &uneven.widths.as_ref().unwrap()[uneven.range(0)];
    assert_eq!((widths[0], widths[widths.len() - 1]), (8e-5, 2e-5));
}

#[test]
fn a_fringe_has_its_own_hem_and_low_roots_can_be_shorter() {
    let body = DistanceField::from_mesh(&make_dome(1.0), [Vec3::splat(-0.16), Vec3::splat(0.16)], 0.005);
    let comb = Combing { fringe: Some([0.0, 0.1, 0.0]), fringe_degrees: 90.0, ..Combing::default() };
    let mut fixture = StyleFixture::new();
    let layout = Arc::new(grow_layout(&make_dome(0.3), Growth { comb, ..make_growth(500) }));
    let shape = Shape { droop: 60.0, fringe_hem: Some(0.03), graduation: 0.5, ..Shape::default() };
    for strand in fixture.bake_style(&layout, &Style { shape, ..Style::default() }, Some(&body)).iter() {
        if strand[0].z > strand[0].x.abs() {
            assert!((get_tip(strand).y - 0.03).abs() < 1e-3);
        } else {
            let relative_height = (strand[0].y - 0.0588) / (RADIUS - 0.0588);
            assert!((compute_length(strand) - 0.125 * (1.0 + relative_height)).abs() < 0.004);
        }
    }
}

//! Colour along and between strands. The radiance of matt, unshadowed hair in a white sky equals its colour.

use cowlick::glam::Vec3;
use cowlick::groom::Strands;
use cowlick::probe::Probe;
use cowlick::{Instance, Material, MaterialPreset};

use super::{make_sheet, make_sun, make_vertical_probe, make_white_sky};
use crate::drawing::fixture::{DrawFixture, assert_relative_error, make_clump, make_matt_material};

const BROWN: [f32; 3] = [0.2, 0.1, 0.05];
const BLUE: [f32; 3] = [0.05, 0.1, 0.8];

fn probe_colours(fixture: &mut DrawFixture, strands: Strands, material: Material, t: f32) -> Vec<Vec3> {
    let probes: Vec<_> =
        (0..strands.len() as u32).map(|strand| Probe { strand, t, ..make_vertical_probe(Vec3::ZERO) }).collect();
    fixture.instances = vec![Instance::new(vec![fixture.make_part(strands, material)])];
    fixture.run_probes(&make_white_sky(), &probes).iter().map(|result| result.radiance).collect()
}

#[track_caller]
fn assert_all_near(actual: &[Vec3], expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(actual.iter().all(|colour| colour.abs_diff_eq(expected, 0.005)), "got {}, expected {expected}", actual[0]);
}

#[test]
fn ramps_reach_their_colours_at_the_ends() {
    let mut fixture = DrawFixture::new();
    let ramped =
        Material { root_colour: Some(BLUE), tip_colour: Some([0.9; 3]), tip_length: 0.3, ..make_matt_material(BROWN) };
    for (t, expected) in [(0.0, BLUE), (0.5, BROWN), (1.0, [0.9; 3])] {
        assert_all_near(&probe_colours(&mut fixture, make_clump(5, 1e-4), ramped.clone(), t), expected);
    }
    assert_all_near(
        &probe_colours(
            &mut fixture,
            make_clump(5, 1e-4),
            Material { root_darkening: 0.8, ..make_matt_material([0.5; 3]) },
            0.0,
        ),
        [0.1; 3],
    );
}

#[test]
fn groom_colours_apply_unless_the_material_has_a_colour() {
    let mut fixture = DrawFixture::new();
    let uncoloured = make_clump(5, 1e-4);
    let coloured = Strands { colours: Some(vec![BLUE.into(); uncoloured.points.len()]), ..uncoloured.clone() };
    let no_colour = Material { colour: None, ..make_matt_material(BROWN) };
    assert_all_near(&probe_colours(&mut fixture, coloured.clone(), no_colour.clone(), 0.5), BLUE);
    assert_all_near(&probe_colours(&mut fixture, coloured, make_matt_material(BROWN), 0.5), BROWN);
    assert!(
        probe_colours(&mut fixture, uncoloured, no_colour, 0.5)[0].max_element() < 0.1,
        "expected brown for hair with no colour"
    );
}

#[test]
fn grey_streaks_and_variation_affect_the_expected_fraction_of_strands() {
    let mut fixture = DrawFixture::new();
    let mut measure_fraction = |material: Material, predicate: fn(&&Vec3) -> bool| {
        probe_colours(&mut fixture, make_clump(4000, 1e-4), material, 0.5).iter().filter(predicate).count() as f32
            / 4000.0
    };
    let streaked =
        Material { streak_colour: Some(BLUE), streak_share: 0.4, streak_width: 0.002, ..make_matt_material(BROWN) };
    assert_relative_error(
        measure_fraction(Material { grey_share: 0.3, ..make_matt_material(BROWN) }, |colour| colour.z > 0.4),
        0.3,
        0.1,
        "greys",
    );
    assert_relative_error(measure_fraction(streaked, |colour| colour.z > 0.7), 0.4, 0.2, "streaks");
    assert_relative_error(
        measure_fraction(Material { variation: 0.5, ..make_matt_material(BROWN) }, |colour| colour.x > BROWN[0]),
        0.5,
        0.1,
        "variation",
    );
}

#[test]
fn wet_hair_is_darker_with_a_brighter_highlight() {
    let mut fixture = DrawFixture::new();
    let [dry, wet] = [0.0, 1.0].map(|wetness| {
        let material = Material { wetness, ..MaterialPreset::Blond.into() };
        fixture.instances = vec![Instance::new(vec![fixture.make_part(make_sheet(0.0, 3.0), material)])];
        let front = make_vertical_probe(Vec3::Z * 0.0003);
        (
            fixture.probe_radiance(&make_white_sky(), front).y,
            fixture.run_probes(&make_sun(Vec3::Z), &[front])[0].single_scattering.z,
        )
    });
    assert!(wet.0 < 0.8 * dry.0 && wet.1 > 1.3 * dry.1, "{dry:?} {wet:?}");
}

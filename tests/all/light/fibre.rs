//! The single-fibre BSDF.

use std::f32::consts::{PI, TAU};

use cowlick::glam::{Quat, Vec3};
use cowlick::probe::{Probe, ProbeResult};
use cowlick::{Material, ShadingModel};

use super::make_sun;
use super::reference::experiment::make_probe;
use super::reference::fibre::Fibre;
use super::reference::paths::dot;
use crate::drawing::fixture::{DrawFixture, assert_relative_error};

/// The directions of the eye and the light relative to a fibre, in radians. Inclinations are positive toward the tip.
#[derive(Clone, Copy, Debug)]
struct Angles {
    view: f32,
    light: f32,
    azimuth: f32,
}

impl Angles {
    /// Rotated so that the light lies along +Z.
    fn to_probe(self) -> Probe {
        let direction = |inclination: f32, azimuth: f32| {
            Vec3::new(inclination.cos() * azimuth.sin(), inclination.sin(), inclination.cos() * azimuth.cos())
        };
        let rotation = Quat::from_rotation_arc(direction(self.light, self.azimuth), Vec3::Z);
        make_probe(Vec3::ZERO, rotation * Vec3::Y, rotation * direction(self.view, 0.0))
    }
}

/// Light directions that cover half of the sphere uniformly. The other half is symmetric.
fn sample_sphere(view: f32) -> Vec<Angles> {
    const DIRECTION_COUNT: usize = 3000;
    let light = |index: usize| ((2 * index + 1) as f32 / DIRECTION_COUNT as f32 - 1.0).asin();
    (0..DIRECTION_COUNT)
        .map(|index| Angles { view, light: light(index), azimuth: (index as f32 * 0.618_034).fract() * PI })
        .collect()
}

fn probe_angles(fixture: &mut DrawFixture, material: Material, angles: &[Angles]) -> Vec<ProbeResult> {
    fixture.set_sparse_hair(material);
    fixture.run_probes(&make_sun(Vec3::Z), &angles.iter().map(|angles| angles.to_probe()).collect::<Vec<_>>())
}

fn make_material(absorption: [f32; 3], longitudinal: f32, azimuthal: f32, tilt: f32) -> Material {
    Material {
        absorption: Some(absorption),
        longitudinal_roughness: longitudinal,
        azimuthal_roughness: azimuthal,
        cuticle_tilt_degrees: tilt,
        ..Material::default()
    }
}

#[test]
fn fibre_without_absorption_conserves_energy() {
    let mut fixture = DrawFixture::new();
    for (longitudinal, azimuthal) in [(0.15, 0.1), (0.3, 0.3), (0.2, 0.9), (0.9, 0.2), (1.0, 1.0)] {
        for view in [0.0, 0.6, -1.2] {
            let results =
                probe_angles(&mut fixture, make_material([0.0; 3], longitudinal, azimuthal, 2.0), &sample_sphere(view));
            let total =
                results.iter().map(|result| result.single_scattering.x).sum::<f32>() * 2.0 * TAU / results.len() as f32;
            assert_relative_error(total, 1.0, 0.02, (longitudinal, azimuthal, view));
        }
    }
}

#[test]
fn fibre_table_matches_integration_across_the_width() {
    const OFFSET_COUNT: usize = 400;
    let mut fixture = DrawFixture::new();
    let absorption = [0.1, 0.9, 20.0];
    for (longitudinal, azimuthal, tilt, view) in [(0.3, 0.3, 2.0, 0.3), (0.12, 0.15, 4.0, -0.8), (0.6, 0.75, 0.0, 1.1)]
    {
        let fibre = Fibre {
            longitudinal_roughness: longitudinal.into(),
            azimuthal_roughness: azimuthal.into(),
            tilt_degrees: tilt.into(),
        };
        let angles: Vec<Angles> = sample_sphere(view).into_iter().step_by(5).collect();
        let mut error = Vec3::ZERO;
        let mut total = Vec3::ZERO;
        for (angles, result) in angles.iter().zip(probe_angles(
            &mut fixture,
            make_material(absorption, longitudinal, azimuthal, tilt),
            &angles,
        )) {
            let evaluate_offset = |index: usize| {
                let angle = PI * ((index as f32 + 0.5) / OFFSET_COUNT as f32 - 0.5);
                let lobes = fibre.compute_lobes(angle.sin().into(), view.sin().into());
                let densities = lobes.evaluate_densities(angles.light.sin().into(), angles.azimuth.into());
                Vec3::from(
                    absorption.map(|absorption| dot(lobes.compute_energies(absorption.into()), densities) as f32),
                ) * angle.cos()
            };
            let expected = (0..OFFSET_COUNT).map(evaluate_offset).sum::<Vec3>() * 0.5 * PI / OFFSET_COUNT as f32;
            error += (result.single_scattering - expected).abs();
            total += expected;
        }
        assert!((error / total).max_element() < 0.025, "{fibre:?}: {}", error / total);
    }
}

#[test]
fn tilt_moves_r_toward_the_root_and_tt_and_trt_toward_the_tip() {
    let mut fixture = DrawFixture::new();
    let mut find_peak_degrees = |azimuth: f32, lobe: fn(Vec3) -> f32| {
        let angles: Vec<_> =
            (-200..=200).map(|step| Angles { view: 0.0, light: (step as f32 / 10.0).to_radians(), azimuth }).collect();
        let results = probe_angles(&mut fixture, make_material([0.3, 0.3, 100.0], 0.1, 0.3, 3.0), &angles);
        let brightest = angles
            .iter()
            .zip(results)
            .max_by(|a, b| lobe(a.1.single_scattering).total_cmp(&lobe(b.1.single_scattering)));
        brightest.unwrap().0.light.to_degrees()
    };
    assert_relative_error(find_peak_degrees(0.0, |colour| colour.z), -6.0, 0.05, "R");
    assert_relative_error(find_peak_degrees(PI, |colour| colour.x), 3.0, 0.05, "TT");
    assert_relative_error(find_peak_degrees(0.0, |colour| colour.x - colour.z), 12.0, 0.05, "TRT");
}

#[test]
fn kajiya_kay_highlight_is_only_on_the_specular_cone() {
    let shiny = Material {
        model: ShadingModel::KajiyaKay,
        colour: Some([0.5, 0.0, 0.0]),
        specular_colour: [0.0, 1.0, 0.0],
        shininess: 20.5,
        shadows: false,
        ..Material::default()
    };
    let angles = [(0.5, -0.5), (0.5, 0.5), (1.4, 1.4), (PI / 2.0, 0.0)].map(|(view, light)| Angles {
        view,
        light,
        azimuth: 1.0,
    });
    let actual: Vec<Vec3> =
        probe_angles(&mut DrawFixture::new(), shiny, &angles).iter().map(|result| result.radiance * PI).collect();
    assert!(actual[0].abs_diff_eq(Vec3::new(0.5 * 0.5f32.cos(), 1.0, 0.0), 1e-3), "{}", actual[0]);
    // Beyond 90° from the cone, the base of the power is negative.
    assert!(actual[1..].iter().all(|colour| colour.is_finite() && colour.y < 1e-4), "{actual:?}");
}

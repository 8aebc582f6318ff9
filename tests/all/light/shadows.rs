//! Shadows on hair and from hair.

use cowlick::ash::vk;
use cowlick::glam::{DAffine3, DMat4, DVec3, UVec2, Vec3, Vec4};
use cowlick::probe::Probe;
use cowlick::{Collider, Instance, Lights, Material, MaterialPreset, ShadowMap, Solver, Source, View, World};
use half::f16;

use super::{make_sheet, make_single_light, make_sun, make_vertical_probe, make_white_sky};
use crate::drawing::fixture::{
    DrawFixture, assert_relative_error, make_camera_at, make_clump, make_line, make_strands,
};

/// One instance, with a sheet of each optical depth at z = 0.02, 0 and so on.
fn make_sheets(fixture: &DrawFixture, optical_depths: &[f32]) -> Instance {
    let make_part = |(index, &optical_depth)| {
        fixture.make_part(make_sheet(0.02 - 0.02 * index as f32, optical_depth), MaterialPreset::Black.into())
    };
    Instance::new(optical_depths.iter().enumerate().map(make_part).collect())
}

fn make_point_light(position: DVec3) -> Lights {
    make_single_light(Source::Point { position, intensity: Vec3::ONE, radius: 0.0 })
}

#[test]
fn optical_depths_of_grooms_accumulate_for_each_light_type() {
    let mut fixture = DrawFixture::new();
    fixture.instances = vec![make_sheets(&fixture, &[0.8, 2.0, 0.5])];
    // A probe discounts the coverage of a strand of the first part, so that part's strands are negligible.
    let sparse = fixture.make_part(make_sheet(0.0, 0.001), MaterialPreset::Black.into());
    fixture.instances[0].parts.insert(0, sparse);
    let probes = [0.03, 0.02, 0.0, -0.03].map(|z| make_vertical_probe(Vec3::Z * z));
    let slanted = Vec3::new(0.5, 0.0, 1.0);
    for (lights, path_scale) in
        [(make_sun(Vec3::Z), 1.0), (make_sun(slanted), slanted.length()), (make_point_light(DVec3::Z * 0.3), 1.0)]
    {
        let actual = fixture.run_probes(&lights, &probes);
        for (result, expected) in actual.iter().zip([0.0, 0.4, 1.8, 3.3]) {
            assert!(
                (result.optical_depth - expected * path_scale).abs() <= 0.15 * expected,
                "got {}, expected {expected}",
                result.optical_depth
            );
        }
    }
    // A light between the sheets has shadows on both sides. Those behind are moved away, to where a texel spans many strands.
    let far_sheets = [(-0.04, 2.0), (-0.06, 0.5)]
        .map(|(z, optical_depth)| fixture.make_part(make_sheet(z, optical_depth), MaterialPreset::Black.into()));
    fixture.instances[0].parts.splice(2.., far_sheets);
    let probes = [0.03, -0.07].map(|z| make_vertical_probe(Vec3::Z * z));
    let actual = fixture.run_probes(&make_point_light(DVec3::Z * 0.01), &probes);
    assert_relative_error(actual[0].optical_depth, 0.8, 0.15, "in front");
    assert_relative_error(actual[1].optical_depth, 2.5, 0.15, "behind");
}

#[test]
fn instances_shadow_each_other_far_from_the_origin() {
    let mut fixture = DrawFixture::new();
    let make_transform = |offset: DVec3| DAffine3::from_translation(DVec3::X * 10_000.0 + offset);
    fixture.instances = vec![make_sheets(&fixture, &[0.01]), make_sheets(&fixture, &[1.5])];
    fixture.instances[0].transform = make_transform(DVec3::ZERO);
    for (offset, expected) in [(DVec3::Z, 1.5), (DVec3::NEG_Z, 0.0), (DVec3::new(0.2, 0.0, 1.0), 0.0)] {
        fixture.instances[1].transform = make_transform(offset);
        let actual = fixture.run_probes(&make_sun(Vec3::Z), &[make_vertical_probe(Vec3::Z * 0.02)])[0].optical_depth;
        assert!((actual - expected).abs() < 0.15, "{offset}: {actual}");
    }
}

#[test]
fn colliders_occlude_the_sun_and_part_of_the_sky() {
    let mut fixture = DrawFixture::new();
    fixture.instances = vec![make_sheets(&fixture, &[0.01, 0.01, 0.01, 0.01])];
    fixture.instances[0].colliders.push(Collider::sphere(Vec3::NEG_Z * 0.01, 0.02));
    let probes = [Vec3::Z * 0.02, Vec3::NEG_Z * 0.04, Vec3::new(0.035, 0.0, -0.04)].map(make_vertical_probe);
    let actual: Vec<f32> =
        fixture.run_probes(&make_sun(Vec3::Z), &probes).iter().map(|result| result.visibility).collect();
    assert!(Vec3::from_slice(&actual).abs_diff_eq(Vec3::new(1.0, 0.0, 1.0), 1e-3), "{actual:?}");
    let occluded_fraction = (1.0 - (1.0f32 - (0.02f32 / 0.03).powi(2)).sqrt()) / 2.0;
    let sky_visibility = (-fixture.run_probes(&make_white_sky(), &probes)[0].optical_depth).exp();
    assert!((1.0 - sky_visibility - occluded_fraction).abs() < 0.05, "{sky_visibility}");
}

#[test]
fn host_shadow_map_shadows_hair_behind_its_occluders() {
    let mut fixture = DrawFixture::new();
    fixture.instances = vec![make_sheets(&fixture, &[0.01, 0.01, 0.01])];
    for reversed_depth in [false, true] {
        // It spans z from 1 to -1, and contains a wall at z = 0 on the left.
        let slope = if reversed_depth { 0.5 } else { -0.5 };
        let far_depth = if reversed_depth { 0.0 } else { 1.0 };
        let clip_from_world = DMat4::from_translation(DVec3::Z * 0.5) * DMat4::from_scale(DVec3::new(1.0, 1.0, slope));
        let image = fixture
            .device
            .gpu()
            .image_from("test", UVec2::new(2, 1), vk::Format::R32_SFLOAT, &[0.5f32, far_depth])
            .unwrap();
        let mut lights = make_sun(Vec3::Z);
        lights.lights[0].shadow_map = Some(ShadowMap { depth: image.view(), clip_from_world, reversed_depth });
        let probes =
            [(-0.02, 0.02), (-0.02, -0.02), (0.02, -0.02)].map(|(x, z)| make_vertical_probe(Vec3::new(x, 0.0, z)));
        let actual: Vec<f32> = fixture.run_probes(&lights, &probes).iter().map(|result| result.radiance.x).collect();
        assert!(actual[0] > 0.01 && actual[1] < 0.01 * actual[0], "{actual:?}");
        assert_relative_error(actual[2], actual[0], 0.1, reversed_depth);
    }
}

const MASK_SIZE: u32 = 40;
const MASK_CENTRE: usize = (MASK_SIZE / 2 * (MASK_SIZE + 1)) as usize;

/// The shadow mask on a wall at z = 0.01 that ends above the last row. The view is 26 cm across there.
fn render_mask(fixture: &mut DrawFixture, lights: &Lights, is_coloured: bool) -> Vec<Vec4> {
    let camera = make_camera_at(DVec3::Z * 4.01);
    let size = UVec2::splat(MASK_SIZE);
    let gpu = fixture.device.gpu().clone();
    let mut depths =
        vec![camera.projection.project_point3(Vec3::NEG_Z * 4.0).z; (MASK_SIZE * (MASK_SIZE - 1)) as usize];
    depths.resize((MASK_SIZE * MASK_SIZE) as usize, 0.0);
    let wall = gpu.image_from("test", size, vk::Format::R32_SFLOAT, &depths).unwrap();
    let shadows = gpu.image("test", size, vk::Format::R16G16B16A16_SFLOAT, vk::ImageUsageFlags::STORAGE).unwrap();
    let pixels = gpu.readback::<[f16; 4]>("test", depths.len()).unwrap();
    let DrawFixture { device, hair, instances, .. } = fixture;
    let frame = device.run(|recorder| {
        hair.simulate(recorder, instances, &World::default(), 0.0)?;
        hair.light(recorder, instances, lights)?;
        match is_coloured {
            true => hair.coloured_shadow(recorder, instances, &View::new(camera), wall.view(), 0, &[shadows.view()])?,
            false => hair.shadow(recorder, instances, &View::new(camera), wall.view(), 0, shadows.view())?,
        }
        recorder.pass("read", |pass| {
            pass.copy_image(&shadows, pixels.buffer());
            Ok(())
        })
    });
    frame.unwrap();
    pixels.read().into_iter().map(|pixel| pixel.map(f32::from).into()).collect()
}

#[test]
fn shadow_mask_holds_the_hairs_transmittance() {
    let mut fixture = DrawFixture::new();
    fixture.instances = vec![make_sheets(&fixture, &[1.0])];
    let lights =
        Lights { lights: [Vec3::Z, Vec3::NEG_Z].map(|toward| make_sun(toward).lights[0]).into(), ..make_white_sky() };
    let pixels = render_mask(&mut fixture, &lights, false);
    let centre = pixels[MASK_CENTRE];
    assert_relative_error(centre.x, (-1.0f32).exp(), 0.1, "toward the light");
    assert_eq!((centre.y, centre.z), (1.0, 1.0));
    assert!((0.15..0.5).contains(&centre.w), "{centre}");
    assert_eq!([pixels[0], pixels[pixels.len() - 1]], [Vec4::ONE; 2]);
}

#[test]
fn coloured_shadow_mask_takes_the_absorption_of_the_hair() {
    let mut fixture = DrawFixture::new();
    let absorption = Vec3::new(0.05, 0.3, 5.0);
    let material = Material { absorption: Some(absorption.into()), ..Material::default() };
    fixture.instances = vec![Instance::new(vec![fixture.make_part(make_sheet(0.02, 1.0), material)])];
    let actual = render_mask(&mut fixture, &make_sun(Vec3::Z), true)[MASK_CENTRE].truncate();
    // A fibre passes on 85% of what it does not absorb.
    let expected = (0.85 * (-cowlick::probe::MEAN_CHORD * absorption).exp() - 1.0).exp();
    assert!((actual / expected).abs_diff_eq(Vec3::ONE, 0.1), "expected {expected}, got {actual}");
}

#[test]
fn a_flyaway_casts_its_own_shadow() {
    let mut fixture = DrawFixture::new();
    let flyaway = make_strands([make_line(Vec3::new(0.0, 0.05, 0.02), Vec3::new(0.0, -0.05, 0.02), 4)], 2e-4);
    let parts =
        [make_sheet(0.0, 0.001), flyaway].map(|strands| fixture.make_part(strands, MaterialPreset::Black.into()));
    fixture.instances = vec![Instance::new(parts.into())];
    let probes = [0.0, 0.0006].map(|x| make_vertical_probe(Vec3::new(x, 0.0, 0.005)));
    let actual = fixture.run_probes(&make_sun(Vec3::Z), &probes);
    let [behind, beside] = [0, 1].map(|index| actual[index].direct_transmittance.x);
    assert!(behind < 0.5 && beside > 0.98, "{behind} behind the strand, {beside} beside it");
}

#[test]
fn a_larger_light_softens_the_edge_of_a_shadow() {
    let mut fixture = DrawFixture::new();
    let parts = [(0.0, 0.001), (0.04, 4.0)].map(|(z, optical_depth)| {
        let mut sheet = make_sheet(z, optical_depth);
        // The dense sheet covers x < 0.
        sheet.points.iter_mut().for_each(|point| point.x -= 1.25 * z);
        fixture.make_part(sheet, MaterialPreset::Black.into())
    });
    fixture.instances = vec![Instance::new(parts.into())];
    let [sharp, soft] = [0.0, 0.2].map(|angular_radius| {
        let lights = make_single_light(Source::Sun { toward: Vec3::Z, irradiance: Vec3::ONE, angular_radius });
        [-0.0015, 0.0015].map(|x| {
            let probes: Vec<_> =
                (0..200).map(|strand| Probe { strand, ..make_vertical_probe(Vec3::new(x, 0.0, 0.003)) }).collect();
            fixture.run_probes(&lights, &probes).iter().map(|result| result.direct_transmittance.x).sum::<f32>() / 200.0
        })
    });
    assert!(sharp[0] < 0.03 && sharp[1] > 0.97, "{sharp:?}");
    assert!((0.15..0.5).contains(&soft[0]) && (0.5..0.85).contains(&soft[1]), "{soft:?}");
}

#[test]
fn lighting_is_deterministic_and_continuous_under_rotation() {
    let mut fixture = DrawFixture::new();
    let strands = make_clump(2000, 8e-5);
    let points: Vec<Vec3> = strands.points.iter().copied().step_by(97).collect();
    fixture.instances = vec![Instance::new(vec![fixture.make_part(strands, Material::from(MaterialPreset::Blond))])];
    fixture.instances[0].parts[0].physics.solver = Solver::None;
    let mut probe_step = |step: u32| -> Vec<f32> {
        // The light rotates with the hair, so only the grids' lattice moves.
        let rotation = DAffine3::from_rotation_y(0.004 * f64::from(step));
        fixture.instances[0].transform = rotation;
        let rotation = rotation.matrix3.as_mat3();
        let probes: Vec<_> = points
            .iter()
            .map(|&point| Probe { to_eye: rotation * Vec3::Z, ..make_vertical_probe(rotation * point) })
            .collect();
        fixture
            .run_probes(&make_sun(rotation * Vec3::new(1.0, 0.3, 0.4)), &probes)
            .iter()
            .map(|result| result.radiance.x)
            .collect()
    };
    let frames: Vec<_> = (0..6).map(&mut probe_step).collect();
    assert_eq!(probe_step(0), frames[0]);
    for pair in frames.windows(2) {
        let change =
            pair[0].iter().zip(&pair[1]).map(|(a, b)| (a - b).abs()).sum::<f32>() / pair[0].iter().sum::<f32>();
        assert!(change < 0.03, "{change}");
    }
}

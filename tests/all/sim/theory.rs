//! Single fibres against rod theory, and Verlet's length projection against a worked example.

use std::f32::consts::{PI, TAU};

use cowlick::glam::{Affine3A, DAffine3, DVec3};
use cowlick::{Collider, Solver};

use super::*;

/// EI and GJ over the mass per length, of the default fibre.
const BENDING_STIFFNESS: f32 = 4e9 / 1300.0 * STRAND_WIDTH * STRAND_WIDTH / 16.0;
const TORSIONAL_STIFFNESS: f32 = BENDING_STIFFNESS * 2.0 * 1.5 / 4.0;

/// The length at which a fibre's weight is `load` times EI / L³.
fn compute_length_for_load(load: f32) -> f32 {
    (load * BENDING_STIFFNESS / GRAVITY).cbrt()
}

/// The angular frequency and the decay rate of a signal that oscillates about `equilibrium`.
fn measure_oscillation(signal: &[f32], equilibrium: f32) -> (f32, f32) {
    let find_crossing = |frame: usize| {
        let (a, b) = (signal[frame] - equilibrium, signal[frame + 1] - equilibrium);
        (a * b < 0.0).then(|| frame as f32 + a / (a - b))
    };
    let crossings: Vec<f32> = (0..signal.len() - 1).filter_map(find_crossing).step_by(2).collect();
    let compute_rms = |cycle: &[f32]| {
        let frames = &signal[cycle[0] as usize..=cycle[1] as usize];
        (frames.iter().map(|value| (value - equilibrium).powi(2)).sum::<f32>() / (cycle[1] - cycle[0])).sqrt()
    };
    let cycle_count = crossings.len() - 1;
    let period = (crossings[cycle_count] - crossings[0]) / cycle_count as f32 * FRAME_SECONDS;
    (
        TAU / period,
        (compute_rms(&crossings) / compute_rms(&crossings[cycle_count - 1..])).ln()
            / (period * (cycle_count - 1) as f32),
    )
}

/// Simulates `frame_count` frames, and returns `project` of the tip's position in each.
fn record_tip_signal(fixture: &mut Fixture, frame_count: u32, project: impl Fn(Vec3) -> f32) -> Vec<f32> {
    let sample_frame = |_| {
        fixture.step(FRAME_SECONDS);
        project(fixture.read_tip(0))
    };
    (0..frame_count).map(sample_frame).collect()
}

#[test]
fn cantilevers_sag_as_the_elastica_does() {
    let elastica =
        [(1.0, 0.99125, 0.12347), (10.0, 0.65635, 0.7002), (100.0, 0.15922, 0.93752), (1e3, 0.04599, 0.98114)];
    let mut fixture = Fixture::new();
    let cases: Vec<_> =
        elastica.into_iter().flat_map(|case| [(case, 16), (case, 64)]).chain([(elastica[0], 2)]).collect();
    for &((load, ..), segments) in &cases {
        fixture.add_instance(
            &[sample_curve(segments, |t| Vec3::X * t * compute_length_for_load(load))],
            make_fibre_physics(segments),
        );
    }
    fixture.simulate_for(5.0);
    for (index, ((load, expected_x, expected_deflection), segments)) in cases.into_iter().enumerate() {
        let error = (fixture.read_tip(index) / compute_length_for_load(load)).distance(Vec3::new(
            expected_x,
            -expected_deflection,
            0.0,
        ));
        let limit = if segments == 2 { 0.04 } else { 0.015 };
        assert_at_most(&format!("load {load}, {segments} segments: tip error relative to the length"), error, limit);
    }
}

#[test]
fn half_circle_deflects_by_bending_and_torsion() {
    let radius = 0.007;
    let arc = sample_curve(24, |t| Vec3::new((PI * t).sin(), 0.0, 1.0 - (PI * t).cos()) * radius);
    let mut fixture = Fixture::with_instance(&[arc], make_fibre_physics(24));
    fixture.simulate_for(1.0);
    let expected_deflection =
        GRAVITY * radius.powi(4) * (2.0 / BENDING_STIFFNESS + PI * PI / 2.0 / TORSIONAL_STIFFNESS);
    assert_at_most(
        "relative error of the deflection",
        (-fixture.read_tip(0).y / expected_deflection - 1.0).abs(),
        0.03,
    );
}

#[test]
fn cantilever_oscillates_at_its_first_mode() {
    let frequency = 12.0;
    let gravity = 0.3;
    let length = (3.516 * BENDING_STIFFNESS.sqrt() / frequency).sqrt();
    let mut fixture = Fixture::with_instance(
        &[sample_curve(16, |t| Vec3::X * t * length)],
        Physics { drag: 0.0, ..make_fibre_physics(16) },
    );
    fixture.world.gravity = [0.0, -gravity, 0.0];
    let (actual, decay) = measure_oscillation(
        &record_tip_signal(&mut fixture, 150, |tip| -tip.y),
        gravity * length.powi(4) / (8.0 * BENDING_STIFFNESS),
    );
    assert_at_most("relative error of the frequency", (actual / frequency - 1.0).abs(), 0.02);
    assert_at_most("numerical damping, in 1/s", decay.abs(), 0.4);
}

#[test]
fn soft_fibre_oscillates_as_a_damped_hanging_chain() {
    let length = 0.3;
    let drag = 1.0;
    let soft_physics = Physics { youngs_modulus: 1e4, shear_modulus: 4e3, drag, ..make_fibre_physics(24) };
    let mut fixture = Fixture::with_instance(&[sample_curve(24, |t| Vec3::NEG_Y * t * length)], soft_physics);
    fixture.instances[0].style_gravity = Some(Vec3::ZERO);
    // A windowed sinusoidal force excites only the first mode.
    for frame in 0..60 {
        fixture.world.gravity[0] =
            0.3 * (PI * frame as f32 / 60.0).sin().powi(2) * (7.0 * frame as f32 * FRAME_SECONDS).sin();
        fixture.step(FRAME_SECONDS);
    }
    fixture.world.gravity[0] = 0.0;
    let (actual, decay) = measure_oscillation(&record_tip_signal(&mut fixture, 240, |tip| tip.x), 0.0);
    assert_at_most(
        "relative error of the frequency",
        (actual / (1.2024 * (GRAVITY / length).sqrt()) - 1.0).abs(),
        0.02,
    );
    assert_at_most("decay rate in excess of drag / 2, in 1/s", (decay - drag / 2.0).abs(), 0.15);
}

#[test]
fn an_upright_fibre_buckles_at_its_threshold() {
    let mut fixture = Fixture::new();
    let lengths = [0.98, 1.02].map(|factor| compute_length_for_load(7.837 * factor));
    for length in lengths {
        fixture.add_instance(&[sample_curve(16, |t| Vec3::new(0.001, 1.0, 0.0) * t * length)], make_fibre_physics(16));
    }
    fixture.simulate_for(8.0);
    assert_at_most("deflection at 2% under the threshold", fixture.read_tip(0).x / lengths[0], 0.1);
    assert!(
        fixture.read_tip(1).x / lengths[1] > 0.2,
        "a fibre 2% over the threshold did not buckle: its tip is at {}",
        fixture.read_tip(1)
    );
}

#[test]
fn a_curl_springs_back_from_twice_its_length() {
    let height = 0.04;
    let curl =
        sample_curve(48, |t| Vec3::new(0.006 * (3.0 * TAU * t).cos(), -height * t, 0.006 * (3.0 * TAU * t).sin()));
    let mut fixture =
        Fixture::with_instance(std::slice::from_ref(&curl), Physics { hold_style: true, ..make_fibre_physics(48) });
    let pin = Collider { pins: true, joint: Some(0), ..Collider::sphere(curl[48], 0.0005) };
    fixture.instances[0].colliders = vec![pin];
    for frame in 0..=60 {
        fixture.instances[0].pose.joints = vec![Affine3A::from_translation(Vec3::NEG_Y * height * frame as f32 / 60.0)];
        fixture.step(FRAME_SECONDS);
    }
    assert_at_most("error of the pinned tip", fixture.read_tip(0).distance(curl[48] + Vec3::NEG_Y * height), 2e-4);
    fixture.instances[0].colliders.clear();
    fixture.simulate_for(3.0);
    assert_at_most(
        "distance from the rest shape, relative to the curl's length",
        compute_max_distance(&fixture.read_polylines(0), &[curl]) / height,
        0.02,
    );
}

#[test]
fn held_style_is_in_equilibrium_until_tilted() {
    let length = compute_length_for_load(5.0);
    let quiff = sample_curve(16, |t| length * Vec3::new(0.7 * t, 0.7 * t - 0.5 * t * t, 0.06 * (6.0 * t).sin()));
    // These two would collapse if they were not stiffened.
    let spike = sample_curve(16, |t| Vec3::new(0.02 * t * t, 0.25 * t, 0.0));
    let arch = sample_curve(16, |t| 0.1 * Vec3::new(1.0 - (3.0 * t).cos(), (3.0 * t).sin(), 0.2 * t));
    let polylines = [quiff, spike, arch];
    let mut fixture = Fixture::with_instance(&polylines, Physics { hold_style: true, ..make_fibre_physics(16) });
    fixture.simulate_for(2.0);
    assert_at_most("drift", compute_max_distance(&fixture.read_polylines(0), &polylines), 1e-4);

    let tilt = DAffine3::from_rotation_x(1.2);
    fixture.instances[0].transform = tilt;
    fixture.simulate_for(3.0);
    let rigid = transform_polylines(&polylines, |point| tilt.transform_point3(point.as_dvec3()).as_vec3());
    for (fallen, rigid) in fixture.read_polylines(0).iter().zip(rigid) {
        assert!(
            fallen[16].y < rigid[16].y - 0.1 * compute_length(&rigid),
            "{} has not fallen from {}",
            fallen[16],
            rigid[16]
        );
    }
    fixture.instances[0].transform = DAffine3::IDENTITY;
    fixture.simulate_for(5.0);
    assert_at_most("distance from the rest shape", compute_max_distance(&fixture.read_polylines(0), &polylines), 5e-4);
}

/// Five horizontal unit segments fall for one step. The root is fixed, and two free nodes split a correction equally.
#[test]
fn verlet_projects_lengths_as_in_the_worked_example() {
    let chain = sample_curve(5, |t| Vec3::X * 5.0 * t);
    let free_physics =
        Physics { solver: Solver::Verlet, root_pull: 0.0, tip_pull: 0.0, drag: 0.0, ..make_fibre_physics(5) };
    let mut fixture = Fixture::with_instance(std::slice::from_ref(&chain), free_physics);
    fixture.world.gravity = [0.0, -1000.0, 0.0];
    fixture.step(FRAME_SECONDS);

    let mut points: Vec<DVec3> = chain.iter().map(|point| point.as_dvec3()).collect();
    points[1..].iter_mut().for_each(|point| point.y -= 1000.0 / 3600.0);
    let mut sweep = |far_weight: fn(usize) -> f64| {
        for near in 0..5 {
            let edge = points[near + 1] - points[near];
            let excess = edge - edge.normalize();
            points[near] += excess * (1.0 - far_weight(near));
            points[near + 1] -= excess * far_weight(near);
        }
    };
    (0..3).for_each(|_| sweep(|near| if near == 0 { 1.0 } else { 0.5 }));
    sweep(|_| 1.0);
    let actual = fixture.read_polylines(0);
    assert_at_most(
        "distance from the example",
        compute_max_distance(&actual, &[points.iter().map(|p| p.as_vec3()).collect()]),
        3e-4,
    );
    assert_at_most("error of the length", (compute_length(&actual[0]) - 5.0).abs(), 3e-4);
}

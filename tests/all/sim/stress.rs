//! Numerical stability under extreme input.

use cowlick::glam::{DAffine3, DQuat, DVec3};
use cowlick::{Collider, Obstacle, PhysicsPreset, Pose, Solver, Wind, WindKind};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::head::*;
use super::*;

#[test]
fn hair_recovers_its_rest_shape_after_extreme_motion() {
    let mut fixture = Fixture::new();
    for physics in [make_all_guides_physics(), Physics { solver: Solver::Verlet, ..make_all_guides_physics() }] {
        // Hair that lands on a shoulder stays there, so these two instances collide only with a sphere.
        let head = fixture.add_head(100, physics);
        head.surface = None;
        head.colliders = vec![Collider::sphere(Vec3::Y * 0.02, 0.085)];
    }
    fixture.add_head(100, make_all_guides_physics());
    fixture.step(0.0);
    let rest_shape = fixture.read_polylines(0);
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut sample_vector =
        || DVec3::from_array([(); 3].map(|()| f64::from(random.next_u32()) / f64::from(u32::MAX) * 2.0 - 1.0));
    let mut origin = DVec3::ZERO;
    for frame in 0..150 {
        origin += if frame % 37 == 0 { sample_vector() * 100.0 } else { DVec3::ZERO };
        let transform = DAffine3::from_rotation_translation(
            DQuat::from_scaled_axis(sample_vector() * 0.25),
            origin + sample_vector() * 0.03,
        );
        fixture.instances.iter_mut().for_each(|instance| instance.transform = transform);
        let enclosing_obstacle = Obstacle { position: origin.into(), radius: 0.25, ..Obstacle::default() };
        fixture.world.obstacle = Vec::from_iter((60..80).contains(&frame).then_some(enclosing_obstacle));
        fixture.world.wind =
            Vec::from_iter((90..110).contains(&frame).then_some(Wind { speed: 40.0, ..Wind::default() }));
        fixture.step(
            [FRAME_SECONDS, 1e-4, FRAME_SECONDS, 0.0, 0.1, FRAME_SECONDS, 1.0]
                [if frame % 5 == 0 { frame / 5 % 7 } else { 0 }],
        );
        if frame % 10 == 9 {
            (0..3).for_each(|instance| {
                assert!(compute_max_distance(&fixture.read_polylines(instance), &rest_shape) < 3.0 * HAIR_LENGTH)
            });
        }
    }
    fixture.instances.iter_mut().for_each(|instance| instance.transform = DAffine3::from_translation(origin));
    fixture.simulate_for(5.0);
    for instance in 0..2 {
        assert_at_most(
            "mean distance from the rest shape",
            compute_mean_distance(&fixture.read_polylines(instance), &rest_shape),
            0.005,
        );
    }
    let rest = Pose::default();
    let penetrations = compute_penetrations(&rest, &fixture.read_polylines(2))
        .into_iter()
        .zip(compute_penetrations(&rest, &rest_shape))
        .map(|(current, before)| current - before);
    assert_at_most("penetration of the bust", penetrations.fold(0.0, f32::max), 1e-3);
}

#[test]
fn extreme_settings_and_shapes_stay_finite() {
    let kinked = [0.0, 0.0, 0.05, 0.0, 0.05, 0.05].map(|x| Vec3::X * x).to_vec();
    let polylines = [
        vec![Vec3::ONE; 6],
        kinked,
        sample_curve(5, |t| Vec3::Y * 1e-5 * t),
        sample_curve(5, |t| Vec3::new(t, 3.0 * t, 0.0)),
        sample_curve(5, |t| Vec3::new(0.02 * (9.0 * t).sin(), -0.2 * t, 0.0)),
    ];
    let base = make_all_guides_physics();
    let mut settings = vec![
        Physics { youngs_modulus: 1e3, shear_modulus: 1e13, density: 3e4, fibre_radius: Some(1e-6), ..base.clone() },
        Physics { youngs_modulus: 1e13, shear_modulus: 1e3, density: 10.0, fibre_radius: Some(0.1), ..base.clone() },
        Physics { youngs_modulus: 1e3, shear_modulus: 1e3, hold_style: false, drag: 0.0, segments: 64, ..base.clone() },
        Physics { drag: 1000.0, volume: 10.0, root_stiffness: 0.001, tip_stiffness: 1000.0, ..base.clone() },
        Physics { solver: Solver::Verlet, root_pull: 1e6, tip_pull: 0.0, drag: 1000.0, segments: 2, ..base.clone() },
        Physics { solver: Solver::Verlet, root_pull: 0.0, tip_pull: 0.0, drag: 0.0, segments: 64, ..base },
    ];
    let presets = [PhysicsPreset::Fine, PhysicsPreset::Coarse, PhysicsPreset::Gelled, PhysicsPreset::Wet];
    settings.extend(presets.into_iter().chain([PhysicsPreset::Fur]).map(Physics::from));
    let mut fixture = Fixture::new();
    for physics in &settings {
        fixture.add_instance(&polylines, Physics { guide_ratio: 1, ..physics.clone() });
    }
    for frame in 0..90 {
        let amount = (f64::from(frame) * 0.7).sin();
        let transform =
            DAffine3::from_rotation_translation(DQuat::from_rotation_z(0.3 * amount), DVec3::Z * 0.1 * amount);
        fixture.instances.iter_mut().for_each(|instance| instance.transform = transform);
        fixture.world.gravity[1] = if frame < 60 { -GRAVITY } else { -1000.0 };
        fixture.step(FRAME_SECONDS);
    }
    for (instance, physics) in settings.iter().enumerate() {
        for (current, rest) in fixture.read_polylines(instance).iter().zip(&polylines) {
            assert!(
                compute_length(current) <= 1.5 * compute_length(rest) + 1e-4,
                "{physics:?} stretched {rest:?} to {current:?}"
            );
        }
        assert_eq!(fixture.instances[instance].guide_resets(), 0, "{physics:?}");
    }
}

#[test]
fn non_finite_guide_is_reset_and_counted() {
    for solver in [Solver::Rod, Solver::Verlet] {
        let rest_shape = vec![sample_curve(8, |t| Vec3::NEG_Y * 0.2 * t); 3];
        let mut fixture =
            Fixture::with_instance(&rest_shape, Physics { solver, segments: 8, ..make_all_guides_physics() });
        fixture.step(FRAME_SECONDS);
        // The offset from this position to the wind's source overflows an f32.
        fixture.instances[0].transform = DAffine3::from_translation(DVec3::X * 1e39);
        fixture.world.wind = vec![Wind { kind: WindKind::Point, ..Wind::default() }];
        fixture.step(FRAME_SECONDS);
        fixture.world.wind.clear();
        fixture.step(FRAME_SECONDS);
        assert_at_most(
            "distance from the rest shape",
            compute_max_distance(&fixture.read_polylines(0), &rest_shape),
            1e-5,
        );
        assert!(fixture.instances[0].guide_resets() >= 3);
    }
}

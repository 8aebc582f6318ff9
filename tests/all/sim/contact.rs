//! Collision with the body and obstacles, pins, wind, and hair-to-hair contact.

use cowlick::glam::{Affine3A, DAffine3};
use cowlick::{Collider, Obstacle, Pose, Solver, Wind, WindKind};

use super::head::*;
use super::*;

fn make_hanging_strand(x: f32) -> Vec<Vec3> {
    sample_curve(16, |t| Vec3::new(x, -0.24 * t, 0.0))
}

#[test]
fn held_style_neither_sags_nor_expands() {
    let mut fixture = Fixture::new();
    for solver in [Solver::Rod, Solver::Verlet, Solver::None] {
        fixture.add_head(300, Physics { solver, ..make_all_guides_physics() });
    }
    fixture.step(0.0);
    let rest_shape = fixture.read_polylines(2);
    fixture.simulate_for(1.5);
    assert_at_most("drift of rods", compute_max_distance(&fixture.read_polylines(0), &rest_shape), 2e-4);
    assert_at_most("drift of Verlet", compute_max_distance(&fixture.read_polylines(1), &rest_shape), 2e-4);
}

#[test]
fn sagging_hair_is_at_rest_after_five_seconds() {
    let mut fixture = Fixture::new();
    fixture.add_head(200, Physics { hold_style: false, ..make_all_guides_physics() });
    fixture.simulate_for(5.0);
    let before = fixture.read_polylines(0);
    fixture.step(FRAME_SECONDS);
    assert_at_most("displacement per frame", compute_max_distance(&fixture.read_polylines(0), &before), 1e-5);
}

#[test]
fn head_shake_causes_no_penetration_or_stretch_and_settles() {
    let mut fixture = Fixture::new();
    fixture.add_head(300, make_all_guides_physics());
    fixture.step_animation("shake", 0, 60);
    let rest_shape = fixture.read_polylines(0);
    let rest_penetrations = compute_penetrations(&Pose::default(), &rest_shape);
    let mut max_penetration = 0.0f32;
    let mut max_stretch = 0.0f32;
    let mut max_displacement = 0.0f32;
    // At 50 frames per second, most frames fall between steps.
    for frame in 1..=150 {
        fixture.step_animation("shake", frame, 50);
        if frame % 13 == 0 {
            let polylines = fixture.read_polylines(0);
            let pose = fixture.instances[0].pose.clone();
            max_penetration = compute_penetrations(&pose, &polylines)
                .iter()
                .zip(&rest_penetrations)
                .map(|(current, rest)| current - rest)
                .fold(max_penetration, f32::max);
            max_stretch = polylines
                .iter()
                .zip(&rest_shape)
                .map(|(a, b)| (compute_length(a) / compute_length(b) - 1.0).abs())
                .fold(max_stretch, f32::max);
            let head = pose.joints[BUST.find_joint("head").unwrap()];
            max_displacement = max_displacement.max(compute_mean_distance(
                &polylines,
                &transform_polylines(&rest_shape, |point| head.transform_point3(point)),
            ));
        }
    }
    assert!(max_displacement > 0.02, "the displacement from rigid motion is {max_displacement} m, expected > 0.02");
    assert_at_most("penetration of the body", max_penetration, 1e-3);
    assert_at_most("stretch", max_stretch, 0.005);
    fixture.simulate_for(5.0);
    let before = fixture.read_polylines(0);
    fixture.step(FRAME_SECONDS);
    // A few strands are still sliding off a shoulder.
    let after = fixture.read_polylines(0);
    let moving_count = after
        .chunks(1)
        .zip(before.chunks(1))
        .filter(|(after, before)| compute_max_distance(after, before) > 1e-5)
        .count();
    assert_at_most(
        "fraction of strands that move over 0.01 mm per frame",
        moving_count as f32 / after.len() as f32,
        0.01,
    );
    assert_at_most("displacement per frame", compute_max_distance(&after, &before), 5e-5);
    assert_at_most("mean distance from the rest shape", compute_mean_distance(&before, &rest_shape), 0.01);
    assert_eq!(fixture.instances[0].guide_resets(), 0);
}

#[test]
fn interpolated_strands_do_not_penetrate_the_body() {
    let mut fixture = Fixture::new();
    fixture.add_head(1500, make_sparse_guide_physics());
    fixture.step_animation("turn", 0, 60);
    let rest_penetrations = compute_penetrations(&Pose::default(), &fixture.read_polylines(0));
    for (animation, frame_count) in [("turn", 90), ("tilt", 75), ("shake", 50)] {
        fixture.instances[0].reset();
        (0..=frame_count).for_each(|frame| fixture.step_animation(animation, frame, 60));
        let polylines = fixture.read_polylines(0);
        let penetrations = compute_penetrations(&fixture.instances[0].pose, &polylines);
        let inside_count =
            penetrations.iter().zip(&rest_penetrations).filter(|&(current, rest)| current - rest > 5e-4).count();
        assert_at_most(
            &format!("{animation}: fraction of points inside the body"),
            inside_count as f32 / penetrations.len() as f32,
            0.001,
        );
    }
}

#[test]
fn deeply_penetrating_strands_are_not_pulled_through_the_body() {
    let mut fixture = Fixture::new();
    fixture.add_head(300, make_all_guides_physics());
    fixture.step_animation("turn", 0, 60);
    let rest = fixture.read_polylines(0);
    let head = fixture.instances[0].pose.joints.last_mut().unwrap();
    head.translation.y -= 0.25;
    (0..3).for_each(|_| fixture.step(1.0 / 60.0));
    let max_stretch = fixture
        .read_polylines(0)
        .iter()
        .zip(&rest)
        .map(|(current, rest)| compute_length(current) / compute_length(rest))
        .fold(0.0, f32::max);
    assert_at_most("stretch", max_stretch, 2.0);
}

#[test]
fn the_rest_pose_is_exact_where_a_collider_overlaps_it() {
    let polylines: Polylines = (0..130).map(|strand| make_hanging_strand(0.001 * strand as f32 - 0.06)).collect();
    let mut fixture = Fixture::new();
    for (solver, guide_ratio) in [(Solver::Rod, 1), (Solver::Rod, 50), (Solver::Verlet, 7), (Solver::None, 10)] {
        let instance =
            fixture.add_instance(&polylines, Physics { solver, guide_ratio, segments: 9, ..Physics::default() });
        instance.colliders = vec![Collider::sphere(Vec3::new(0.0, -0.1, 0.02), 0.05)];
    }
    for seconds in [0.0, 0.25, 0.25] {
        fixture.step(seconds);
        (0..4).for_each(|instance| {
            assert_at_most(
                "distance from the input strands",
                compute_max_distance(&fixture.read_polylines(instance), &polylines),
                1e-4,
            )
        });
    }
}

#[test]
fn a_fast_obstacle_does_not_tunnel() {
    for solver in [Solver::Rod, Solver::Verlet] {
        let mut fixture =
            Fixture::with_instance(&[make_hanging_strand(0.0)], Physics { solver, ..make_fibre_physics(16) });
        // In one step the obstacle crosses the strand and moves well beyond it.
        let mut max_displacement = 0.0f32;
        for z in [-0.4, -0.4, -0.22, -0.04, 0.14] {
            let obstacle =
                Obstacle { position: [0.0, -0.17, z], half_axis: [0.1, 0.0, 0.0], radius: 0.015, friction: 0.0 };
            fixture.world.obstacle = vec![obstacle];
            fixture.step(FRAME_SECONDS);
            max_displacement =
                fixture.read_polylines(0)[0].iter().map(|point| point.z).fold(max_displacement, f32::max);
        }
        assert!(max_displacement > 0.1, "{solver:?}: the strand moved {max_displacement} m, expected > 0.1");
    }
}

#[test]
fn collider_follows_its_joint_and_drags_hair_by_friction() {
    let mut fixture = Fixture::new();
    for friction in [0.0, 1.0] {
        let soft_physics = Physics { youngs_modulus: 1e7, shear_modulus: 4e6, pre_roll: 2.0, ..make_fibre_physics(16) };
        let instance = fixture.add_instance(&[sample_curve(16, |t| Vec3::new(0.2 * t, 0.0, 0.0))], soft_physics);
        let floor = Collider::sphere(Vec3::new(0.1, -10.01, 0.0), 10.0);
        instance.colliders = vec![Collider { joint: Some(0), friction, ..floor }];
    }
    fixture.step(0.0);
    assert_at_most("height above the floor after the pre-roll", (fixture.read_tip(0).y + 0.0095).abs(), 0.001);
    for frame in 1..=60 {
        let floor_transform = Affine3A::from_translation(Vec3::new(0.0, 0.005, 0.04) * frame as f32 / 60.0);
        fixture.instances.iter_mut().for_each(|instance| instance.pose.joints = vec![floor_transform]);
        fixture.step(FRAME_SECONDS);
    }
    assert_at_most("height above the raised floor", (fixture.read_tip(1).y + 0.0045).abs(), 0.001);
    assert_at_most("drag without friction", fixture.read_tip(0).z.abs(), 0.004);
    assert_at_most("slip with friction", (fixture.read_tip(1).z - 0.04).abs(), 0.004);
}

#[test]
fn pinned_points_follow_the_instance() {
    for solver in [Solver::Rod, Solver::Verlet] {
        let ponytail = sample_curve(16, |t| Vec3::X * 0.2 * t);
        let pinned = Some((0..17).map(|point| point == 8).collect());
        let mut fixture = Fixture::new();
        let physics = Physics { solver, root_pull: 0.0, tip_pull: 0.0, ..make_fibre_physics(16) };
        let part =
            fixture.make_part(Strands { pinned, ..make_strands(std::slice::from_ref(&ponytail)) }, None, physics);
        fixture.instances.push(Instance::new(vec![part]));
        for frame in 0..=60 {
            fixture.instances[0].transform = DAffine3::from_rotation_y(f64::from(frame) / 60.0);
            fixture.step(FRAME_SECONDS);
        }
        fixture.simulate_for(1.0);
        let expected = DAffine3::from_rotation_y(1.0).transform_point3(ponytail[8].as_dvec3()).as_vec3();
        assert_at_most("error of the pinned point", fixture.read_polylines(0)[0][8].distance(expected), 0.001);
        assert!(fixture.read_tip(0).y < -0.04, "{solver:?}: the segments beyond the pin did not fall");
    }
}

#[test]
fn wind_drags_across_the_fibre() {
    let drag = 4.0;
    let speed = 1.5;
    let steady = Wind { speed, gusts: 0.0, sway: 0.0, turbulence: 0.0, ..Wind::default() };
    let soft_physics = Physics { youngs_modulus: 1e4, shear_modulus: 4e3, drag, ..make_fibre_physics(16) };
    let mut fixture = Fixture::with_instance(&[make_hanging_strand(0.0)], soft_physics);
    fixture.world.wind = vec![steady.clone()];
    fixture.simulate_for(5.0);
    // Across the fibre, g sin(angle) = drag × speed × cos(angle).
    let tip = fixture.read_tip(0);
    assert_at_most("relative error of the deflection", (-tip.x / tip.y / (drag * speed / GRAVITY) - 1.0).abs(), 0.01);

    let point_wind = Wind { kind: WindKind::Point, position: [-0.3, -0.1, 0.0], spread_degrees: 40.0, ..steady };
    fixture.duplicate_first_instance().transform = DAffine3::from_translation([0.0, 0.0, 1.0].into());
    fixture.world.wind = vec![point_wind];
    fixture.simulate_for(4.0);
    assert!(
        (0.03..tip.x).contains(&fixture.read_tip(0).x),
        "the point wind moved the tip to {}, expected x in 0.03..{}",
        fixture.read_tip(0),
        tip.x
    );
    assert_at_most("deflection outside the point wind's cone", fixture.read_tip(1).x.abs(), 1e-5);
}

#[test]
fn hair_keeps_its_volume() {
    // Without contact, soft strands that start as a cone collapse below their roots.
    let make_cone_strand = |strand: u32| {
        let (sin, cos) = (strand as f32 * 2.4).sin_cos();
        let radial = Vec3::new(cos, 0.0, sin) * (strand as f32 / 200.0).sqrt();
        sample_curve(12, |t| radial * (0.004 + 0.06 * t) - Vec3::Y * 0.15 * t)
    };
    let polylines: Polylines = (0..200).map(make_cone_strand).collect();
    let mut fixture = Fixture::new();
    for volume in [0.0, 1.0] {
        let physics = Physics { volume, fibre_radius: Some(10e-6), ..make_fibre_physics(12) };
        let part = fixture.make_part(
            Strands { widths: Some(vec![6e-4; 200 * 13]), ..make_strands(&polylines) },
            None,
            physics,
        );
        fixture.instances.push(Instance::new(vec![part]));
    }
    fixture.simulate_for(2.0);
    let mut compute_spread = |instance| {
        extract_tips(&fixture.read_polylines(instance)).concat().iter().map(|tip| tip.with_y(0.0).length()).sum::<f32>()
    };
    let (spread_without_contact, spread_with_contact) = (compute_spread(0), compute_spread(1));
    assert!(
        spread_with_contact > 2.0 * spread_without_contact,
        "the tips spread over {spread_with_contact} with volume and {spread_without_contact} without"
    );
}

#[test]
fn contact_makes_neighbouring_velocities_coherent() {
    let compute_root = |strand: u32| Vec3::new((strand % 10) as f32, 0.0, (strand / 10) as f32) * 0.002;
    let polylines: Polylines =
        (0..100).map(|strand| sample_curve(12, |t| compute_root(strand) - Vec3::Y * 0.15 * t)).collect();
    let mut fixture = Fixture::new();
    for volume in [0.0, 1.0] {
        let physics = Physics { volume, fibre_radius: Some(10e-6), hold_style: true, ..make_fibre_physics(12) };
        let part = fixture.make_part(
            Strands { widths: Some(vec![3e-4; 100 * 13]), ..make_strands(&polylines) },
            None,
            physics,
        );
        fixture.instances.push(Instance::new(vec![part]));
    }
    fixture.world.wind = vec![Wind { speed: 0.1, turbulence: 2.0, eddy_size: 0.02, ..Wind::default() }];
    let mut deviation = [0.0; 2];
    for _ in 0..6 {
        fixture.step(0.25);
        let before = [0, 1].map(|instance| extract_tips(&fixture.read_polylines(instance)).concat());
        fixture.step(FRAME_SECONDS);
        for (instance, before) in before.into_iter().enumerate() {
            let displacements: Vec<Vec3> = extract_tips(&fixture.read_polylines(instance))
                .concat()
                .iter()
                .zip(before)
                .map(|(a, b)| a - b)
                .collect();
            let mean = displacements.iter().sum::<Vec3>() / 100.0;
            deviation[instance] += displacements.iter().map(|displacement| displacement.distance(mean)).sum::<f32>();
        }
    }
    assert_at_most(
        "deviation of the tip velocities relative to that without contact",
        deviation[1] / deviation[0],
        0.6,
    );
}

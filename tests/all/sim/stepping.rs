//! Time stepping, teleports, determinism, and invariance under translation, scale and reflection.

use cowlick::glam::{DAffine3, DQuat, DVec3};
use cowlick::{Solver, Wind};

use super::head::*;
use super::*;

/// A few strands of different shapes.
fn make_tuft() -> Polylines {
    let strand = |index: u32| {
        let (sin, cos) = (index as f32 * 1.3).sin_cos();
        sample_curve(15, |t| {
            Vec3::new(cos, 0.0, sin) * (0.05 + 0.06 * (2.0 * t).min(1.0 + 0.1 * t)) - Vec3::Y * 0.2 * t * t
        })
    };
    (0..5).map(strand).collect()
}

fn compute_nod_transform(seconds: f64) -> DAffine3 {
    let amount = (1.0 - (5.0 * seconds).cos()) / 2.0;
    DAffine3::from_rotation_translation(DQuat::from_rotation_z(0.6 * amount), DVec3::X * 0.1 * amount)
}

#[test]
fn motion_is_independent_of_frame_rate() {
    let mut fixture = Fixture::new();
    for solver in [Solver::Rod, Solver::Verlet] {
        fixture.add_instance(&make_tuft(), Physics { solver, ..make_all_guides_physics() });
    }
    fixture.world.wind = vec![Wind::default()];
    let [tips_30, tips_60, tips_144] = [30, 60, 144].map(|frame_rate| {
        fixture.instances.iter_mut().for_each(Instance::reset);
        for frame in 0..=frame_rate * 3 / 2 {
            let transform = compute_nod_transform(f64::from(frame) / f64::from(frame_rate));
            fixture.instances.iter_mut().for_each(|instance| instance.transform = transform);
            fixture.step(if frame == 0 { 0.0 } else { 1.0 / frame_rate as f32 });
        }
        extract_tips(&[fixture.read_polylines(0), fixture.read_polylines(1)].concat())
    });
    assert_at_most(
        "difference between 30 and 60 fps, relative to the length",
        compute_max_distance(&tips_30, &tips_60) / compute_length(&make_tuft()[0]),
        0.01,
    );
    assert_at_most(
        "difference between 144 and 60 fps, relative to the length",
        compute_max_distance(&tips_144, &tips_60) / compute_length(&make_tuft()[0]),
        0.01,
    );
}

/// A strand that balances on a shoulder may fall either way, so the test bounds the 95th percentile.
#[test]
fn motion_on_a_turning_head_is_independent_of_frame_rate() {
    let mut fixture = Fixture::new();
    fixture.add_head(100, make_all_guides_physics());
    fixture.world.wind = vec![Wind::default()];
    let [tips_30, tips_60, tips_144] = [30, 60, 144].map(|frame_rate| {
        fixture.instances[0].reset();
        (0..=frame_rate * 3 / 2).for_each(|frame| fixture.step_animation("turn", frame, frame_rate));
        extract_tips(&fixture.read_polylines(0)).concat()
    });
    for (frame_rate, other) in [(30, tips_30), (144, tips_144)] {
        let mut errors: Vec<f32> = other.iter().zip(&tips_60).map(|(a, b)| a.distance(*b) / HAIR_LENGTH).collect();
        errors.sort_by(f32::total_cmp);
        assert_at_most(
            &format!("difference between {frame_rate} and 60 fps, relative to the length (maximum {})", errors[99]),
            errors[94],
            0.01,
        );
    }
}

#[test]
fn frames_between_steps_neither_lag_nor_jitter() {
    let rest_shape = make_tuft();
    let frame_rate = 500.0;
    let mut fixture = Fixture::with_instance(&rest_shape, make_all_guides_physics());
    let mut path = Vec::new();
    for frame in 0..200 {
        let transform = compute_nod_transform(f64::from(frame) / frame_rate);
        fixture.instances[0].transform = transform;
        fixture.step(if frame == 0 { 0.0 } else { 1.0 / frame_rate as f32 });
        let strand = &fixture.read_polylines(0)[0];
        assert!(strand[0].distance(transform.transform_vector3(rest_shape[0][0].as_dvec3()).as_vec3()) < 1e-6);
        path.push(strand[15] + transform.translation.as_vec3());
    }
    let max_second_difference =
        path.windows(3).map(|tips| (tips[0] - 2.0 * tips[1] + tips[2]).length()).fold(0.0, f32::max);
    let max_displacement = path.windows(2).map(|tips| tips[0].distance(tips[1])).fold(0.0, f32::max);
    assert_at_most(
        "second difference of the tip's position, relative to its maximum displacement",
        max_second_difference / max_displacement,
        0.15,
    );
}

#[test]
fn motion_is_invariant_under_translation_reflection_and_scale() {
    let rest_shape = make_tuft();
    let mut fixture = Fixture::with_instance(&rest_shape, make_all_guides_physics());
    fixture.duplicate_first_instance();
    fixture.duplicate_first_instance();
    fixture.add_instance(
        &transform_polylines(&rest_shape, |point| point * 100.0),
        Physics { fibre_radius: Some(50.0 * STRAND_WIDTH), ..make_all_guides_physics() },
    );
    fixture.add_instance(
        &transform_polylines(&rest_shape, |point| point * Vec3::new(1.0, 1.0, -1.0)),
        make_all_guides_physics(),
    );
    let vehicle_physics = Physics { inherit_motion: 1.0, ..make_all_guides_physics() };
    fixture.add_instance(&rest_shape, vehicle_physics.clone());
    fixture.add_instance(&rest_shape, vehicle_physics);
    for frame in 0..=60 {
        let seconds = f64::from(frame) / 60.0;
        let nod = compute_nod_transform(seconds);
        let rotation = DAffine3::from_mat3(nod.matrix3);
        let transforms = [
            nod,
            DAffine3::from_translation(DVec3::new(1e4, 2e3, -1e4)) * nod,
            DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0)) * nod,
            nod * DAffine3::from_scale(DVec3::splat(0.01)),
            nod * DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0)),
            rotation,
            DAffine3::from_translation(DVec3::Z * (80.0 * seconds + 10.0 * seconds * seconds)) * rotation,
        ];
        fixture.instances.iter_mut().zip(transforms).for_each(|(instance, transform)| instance.transform = transform);
        fixture.step(if frame == 0 { 0.0 } else { FRAME_SECONDS });
    }
    let reference = fixture.read_polylines(0);
    assert!(
        compute_max_distance(
            &reference,
            &transform_polylines(&rest_shape, |p| compute_nod_transform(1.0).transform_vector3(p.as_dvec3()).as_vec3())
        ) > 0.02
    );
    assert_at_most("10 km away", compute_max_distance(&fixture.read_polylines(1), &reference), 1e-4);
    assert_at_most(
        "reflected in world space",
        compute_max_distance(
            &transform_polylines(&fixture.read_polylines(2), |point| point.with_x(-point.x)),
            &reference,
        ),
        1e-4,
    );
    assert_at_most("in centimetres", compute_max_distance(&fixture.read_polylines(3), &reference), 5e-4);
    assert_at_most(
        "reflected in both groom and transform",
        compute_max_distance(&fixture.read_polylines(4), &reference),
        1e-4,
    );
    assert_at_most("in a vehicle", compute_max_distance(&fixture.read_polylines(6), &fixture.read_polylines(5)), 1e-3);
}

#[test]
fn teleport_preserves_the_shape() {
    for solver in [Solver::Rod, Solver::Verlet] {
        let mut fixture =
            Fixture::with_instance(&make_tuft(), Physics { solver, pre_roll: 5.0, ..make_fibre_physics(15) });
        fixture.duplicate_first_instance();
        fixture.duplicate_first_instance();
        fixture.step(FRAME_SECONDS);
        let settled = fixture.read_polylines(0);
        assert!(
            compute_max_distance(&settled, &make_tuft()) > 0.005,
            "the pre-roll did not move the hair from its rest shape"
        );
        // Only the short translation is too small to be detected.
        let rotation = DAffine3::from_rotation_y(2.5);
        let transforms =
            [DAffine3::from_translation(DVec3::X * 0.15), DAffine3::from_translation(DVec3::Z * 500.0), rotation];
        fixture.instances.iter_mut().zip(transforms).for_each(|(instance, transform)| instance.transform = transform);
        fixture.instances[0].teleport();
        for _ in 0..10 {
            fixture.step(FRAME_SECONDS);
            for (instance, transform) in transforms.into_iter().enumerate() {
                let expected =
                    transform_polylines(&settled, |point| transform.transform_vector3(point.as_dvec3()).as_vec3());
                assert!(
                    compute_max_distance(&fixture.read_polylines(instance), &expected) < 2e-4,
                    "{solver:?}: the shape changed after teleport {instance}"
                );
            }
        }
    }
}

#[test]
fn simulation_is_deterministic() {
    let [first, second] = [(); 2].map(|()| {
        let mut fixture = Fixture::new();
        fixture.add_head(1000, make_sparse_guide_physics());
        fixture.world.wind = vec![Wind::default()];
        (0..=30).for_each(|frame| fixture.step_animation("shake", frame, 60));
        fixture.read_polylines(0)
    });
    assert!(first == second);
}

#[test]
fn parts_of_different_sizes_do_not_affect_each_other() {
    let mut fixture = Fixture::new();
    let cases = [(1, 2, Solver::Rod), (67, 64, Solver::Rod), (3, 5, Solver::Rod), (65, 33, Solver::Verlet)];
    let mut parts = Vec::new();
    for (strand_count, segments, solver) in cases {
        let physics = Physics { solver, ..make_fibre_physics(segments) };
        let polylines = vec![sample_curve(segments, |t| Vec3::X * 0.1 * t); strand_count];
        parts.push(fixture.make_part(make_strands(&polylines), None, physics.clone()));
        let rod = fixture.make_part(make_strands(&polylines[..1]), None, make_fibre_physics(2));
        // A rod part in the same instance makes Verlet use the rods' step rate.
        fixture.add_instance(&polylines[..1], physics).parts.push(rod);
    }
    fixture.instances.push(Instance::new(parts));
    fixture.simulate_for(4.0);
    for (part, (strand_count, ..)) in cases.into_iter().enumerate() {
        let isolated = vec![fixture.read_polylines(part).remove(0); strand_count];
        assert!(isolated[0].last().unwrap().y < -0.02);
        assert_at_most(
            "distance from the same strand alone",
            compute_max_distance(&fixture.read_part_polylines(4, part), &isolated),
            1e-4,
        );
    }
}

/// The span of a centripetal Catmull-Rom spline from `p[1]` to `p[2]`, by Barry and Goldman's pyramid.
fn evaluate_catmull_rom(p: [DVec3; 4], fraction: f64) -> DVec3 {
    let mut knots = [0.0; 4];
    (1..4).for_each(|i| knots[i] = knots[i - 1] + p[i].distance(p[i - 1]).sqrt());
    let t = knots[1] + fraction * (knots[2] - knots[1]);
    let mix =
        |a: DVec3, b: DVec3, start: usize, end: usize| a.lerp(b, (t - knots[start]) / (knots[end] - knots[start]));
    let [a, b, c] = [0, 1, 2].map(|i| mix(p[i], p[i + 1], i, i + 1));
    mix(mix(a, b, 0, 2), mix(b, c, 1, 3), 1, 2)
}

#[test]
fn points_between_nodes_lie_on_a_centripetal_spline() {
    let mut fixture = Fixture::with_instance(&[sample_curve(15, |t| Vec3::X * 0.15 * t)], make_fibre_physics(5));
    fixture.simulate_for(2.0);
    let points: Vec<DVec3> = fixture.read_polylines(0)[0].iter().map(|point| point.as_dvec3()).collect();
    let mut nodes: Vec<DVec3> = points.iter().copied().step_by(3).collect();
    nodes.push(2.0 * nodes[5] - nodes[4]);
    nodes.insert(0, 2.0 * nodes[0] - nodes[1]);
    let compute_error = |point: usize| {
        let span = nodes[point / 3..][..4].try_into().unwrap();
        evaluate_catmull_rom(span, (point % 3) as f64 / 3.0).distance(points[point]) as f32
    };
    assert_at_most("distance from the spline", (0..15).map(compute_error).fold(0.0, f32::max), 1e-5);
}

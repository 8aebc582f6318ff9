//! Simulation LOD and sleep.

use cowlick::glam::DAffine3;
use cowlick::{Solver, Wind};

use super::head::*;
use super::*;

#[test]
fn lod_error_is_small_and_continuous() {
    let mut fixture = Fixture::new();
    fixture.add_head(1100, Physics { segments: 8, ..make_all_guides_physics() });
    fixture.duplicate_first_instance();
    fixture.world.wind = vec![Wind::default()];
    fixture.duplicate_first_instance().parts[0].physics.solver = Solver::None;
    let mut previous_error = None::<Polylines>;
    let mut max_error_change = 0.0f32;
    let mut lod_error = 0.0;
    let mut rigid_error = 0.0;
    for frame in 0..=90 {
        // Zooms out until one guide in 16 is simulated, then back in.
        let pixels = 400.0 * 0.15f32.powf(1.0 - (frame as f32 / 45.0 - 1.0).powi(4));
        fixture.instances[1].pixels_per_metre = pixels;
        fixture.step_animation("turn", frame, 60);
        let (full, coarse) = (fixture.read_polylines(0), fixture.read_polylines(1));
        let error = vec![full.concat().iter().zip(coarse.concat()).map(|(full, coarse)| coarse - *full).collect()];
        max_error_change = max_error_change.max(
            previous_error
                .replace(error.clone())
                .map_or(0.0, |previous_error| compute_mean_distance(&previous_error, &error))
                * pixels,
        );
        if frame % 10 == 0 {
            lod_error += compute_mean_distance(&full, &coarse);
            rigid_error += compute_mean_distance(&full, &fixture.read_polylines(2));
        }
    }
    assert!(lod_error > 0.001, "the LOD error is {lod_error}, so no coarse level was used");
    assert_at_most("mean change of the LOD error per frame, in pixels", max_error_change, 0.75);
    assert_at_most("LOD error relative to that of rigid hair", lod_error / rigid_error, 0.5);
}

#[test]
fn invisible_hair_sleeps_and_wakes_at_rest() {
    let rest_shape = vec![sample_curve(8, |t| Vec3::X * 0.15 * t)];
    let mut fixture = Fixture::with_instance(&rest_shape, Physics { pre_roll: 4.0, ..make_fibre_physics(8) });
    fixture.step(0.0);
    let settled = fixture.read_polylines(0);
    fixture.instances[0].pixels_per_metre = 0.0;
    fixture.world.wind = vec![Wind { speed: 10.0, ..Wind::default() }];
    for frame in 1..=20 {
        fixture.instances[0].transform = DAffine3::from_rotation_y(f64::from(frame) / 10.0);
        fixture.step(FRAME_SECONDS);
    }
    let expected = transform_polylines(&settled, |point| {
        DAffine3::from_rotation_y(2.0).transform_point3(point.as_dvec3()).as_vec3()
    });
    assert_at_most("displacement while asleep", compute_max_distance(&fixture.read_polylines(0), &expected), 1e-5);
    fixture.instances[0].pixels_per_metre = 1000.0;
    fixture.world.wind.clear();
    (0..5).for_each(|_| fixture.step(FRAME_SECONDS));
    assert_at_most("displacement after waking", compute_max_distance(&fixture.read_polylines(0), &expected), 1e-4);
}

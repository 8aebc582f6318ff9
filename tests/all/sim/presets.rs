//! The default settings and the presets.

use cowlick::{PhysicsPreset, Solver};

use super::head::{compute_mean_distance, extract_tips};
use super::*;

#[test]
fn gelled_preset_resists_wind_with_either_solver() {
    for solver in [Solver::Rod, Solver::Verlet] {
        let mut fixture = Fixture::new();
        fixture.world = serde_json::from_str(r#"{"wind": [{"speed": 4}]}"#).unwrap();
        for physics in [Physics::default(), PhysicsPreset::Gelled.into()] {
            fixture.add_head(100, Physics { solver, ..physics });
        }
        fixture.step(0.0);
        let rest = extract_tips(&fixture.read_polylines(0));
        fixture.simulate_for(1.0);
        let [default, gelled] =
            [0, 1].map(|instance| compute_mean_distance(&rest, &extract_tips(&fixture.read_polylines(instance))));
        assert_at_most(
            &format!("{solver:?}: tip displacement of gelled hair relative to the default"),
            gelled / default,
            0.5,
        );
    }
}

#[test]
fn interpolated_strands_keep_their_length_during_head_shake() {
    for (strand_count, p95_limit, max_limit) in [(600, 0.001, 0.001), (10_000, 0.02, 0.2)] {
        let mut fixture = Fixture::new();
        fixture.add_head(strand_count, Physics::default());
        fixture.step(0.0);
        let rest = fixture.read_polylines(0);
        (0..=24).for_each(|frame| fixture.step_animation("shake", frame, 24));
        let compute_strain =
            |(current, rest): (&Vec<_>, &Vec<_>)| (compute_length(current) / compute_length(rest) - 1.0).abs();
        let mut strains: Vec<f32> = fixture.read_polylines(0).iter().zip(&rest).map(compute_strain).collect();
        strains.sort_by(f32::total_cmp);
        assert_at_most(
            &format!("95th percentile of stretch of {strand_count} strands"),
            strains[strains.len() * 95 / 100],
            p95_limit,
        );
        assert_at_most(&format!("maximum stretch of {strand_count} strands"), strains[strains.len() - 1], max_limit);
    }
}

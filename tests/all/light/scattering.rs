//! Multiple scattering against the path tracer, on heads outside the MLPs' training set.

use cowlick::glam::Vec3;
use fastrand::Rng;

use super::reference::experiment::{Experiment, FEATURE_MEANS_PREFIX, measure_feature_means};
use super::reference::paths::{ABSORPTIONS, LIGHT_COUNT};
use crate::drawing::fixture::{DrawFixture, assert_relative_error};

/// The fitting tool counts its seeds up from zero.
const FIRST_TEST_SEED: u64 = 1 << 40;

#[test]
fn shadows_and_scattered_light_agree_with_the_path_tracer() {
    let mut fixture = DrawFixture::new();
    for (seed, colour) in [(0, 1), (1, 3), (2, 2)] {
        let mut rng = Rng::with_seed(FIRST_TEST_SEED + seed);
        let experiment = Experiment::random(&mut rng, 8000);
        let samples = experiment.trace(1500, 6, &mut rng);
        let material = experiment.make_material(ABSORPTIONS[colour] as f32);
        let instance = experiment.make_instance(fixture.device.gpu(), material).unwrap();
        let results = experiment.probe_samples(&mut fixture.device, &mut fixture.hair, instance, &samples).unwrap();
        for source in 0..=LIGHT_COUNT {
            let mut actual = 0.0;
            let mut expected = 0.0;
            for (sample, results) in samples.iter().zip(&results) {
                let result = results[source];
                let target = sample.transport[source];
                let lobe = usize::from(source == LIGHT_COUNT);
                actual += result.direct_transmittance[lobe] * result.single_scattering.x + result.multiple_scattering.x;
                expected +=
                    target.direct_transmittance[lobe] * result.single_scattering.x + target.multiple_scattering[colour];
            }
            assert_relative_error(actual, expected, 0.15, (seed, source));
        }
    }
}

#[test]
fn the_networks_were_fitted_to_the_current_inputs() {
    let networks = include_str!("../../../shaders-glsl/lighting/networks.glsl");
    let stored = networks.lines().find_map(|line| line.strip_prefix(FEATURE_MEANS_PREFIX)).unwrap();
    let expected: Vec<f32> = stored.split_whitespace().map(|mean| mean.parse().unwrap()).collect();
    let mut fixture = DrawFixture::new();
    let actual = measure_feature_means(&mut fixture.device, &mut fixture.hair).unwrap();
    assert_eq!(actual.len(), expected.len(), "run fit_scattering again");
    for (index, (actual, expected)) in actual.into_iter().zip(expected).enumerate() {
        assert!(
            (actual - expected).abs() < 0.006,
            "feature mean {index} is {actual}, not {expected}: run fit_scattering again"
        );
    }
}

#[test]
fn head_without_absorption_passes_the_white_furnace_test() {
    let mut fixture = DrawFixture::new();
    for seed in 0..3 {
        let mut rng = Rng::with_seed(FIRST_TEST_SEED + seed);
        let experiment = Experiment::random(&mut rng, 8000);
        let samples = experiment.trace(500, 0, &mut rng);
        let material = experiment.make_material(0.0);
        fixture.instances = vec![experiment.make_instance(fixture.device.gpu(), material).unwrap()];
        fixture.instances[0].colliders.clear();
        let probes: Vec<_> = samples.iter().map(|sample| sample.to_probe()).collect();
        let total: Vec3 =
            fixture.run_probes(&super::make_white_sky(), &probes).iter().map(|result| result.radiance).sum();
        assert_relative_error(total.x / probes.len() as f32, 1.0, 0.01, seed);
    }
}

//! A training sample for one traced point and one source, and its loss. The decoding mirrors `scattering.glsl`.

use std::sync::LazyLock;

use cowlick::probe::{MAX_LOG_GAIN, MEAN_CHORD, ProbeResult, SCATTERING_ORDERS};
use glam::FloatExt;

use crate::network::Sample;
use crate::reference::paths::{ABSORPTIONS, COLOUR_COUNT, Transport};

pub const ORDER_COUNT: usize = SCATTERING_ORDERS.len();

/// For each traced colour, the transmittance at each output's scattering order.
static TRANSMITTANCES: LazyLock<[[f32; ORDER_COUNT]; COLOUR_COUNT]> = LazyLock::new(|| {
    ABSORPTIONS.map(|absorption| SCATTERING_ORDERS.map(|order| (-MEAN_CHORD * order * absorption as f32).exp()))
});

/// The approximate mean radiance of each colour under a unit sun, which weights all colours equally.
const TYPICAL_RADIANCE: [f32; COLOUR_COUNT] = [0.08, 0.03, 0.014, 0.007, 0.004, 0.003];
const SKY_TO_SUN_RADIANCE_RATIO: f32 = 12.0;
const SHADOW_LOSS_WEIGHT: f32 = 1.5;

pub struct TrainingSample {
    pub probe: ProbeResult,
    pub target: Transport,
    pub is_sky: bool,
    /// Samples with the same index represent one image, whose total is used to measure the error.
    pub image_index: usize,
}

impl TrainingSample {
    /// Decodes `outputs` as the shaders do.
    pub fn predict(&self, outputs: &[f32]) -> Transport {
        let amounts = self.decode_amounts(outputs);
        Transport {
            direct_transmittance: [0, 1]
                .map(|lobe| self.probe.visibility * (-self.decode_optical_depth(outputs, lobe)).exp()),
            multiple_scattering: TRANSMITTANCES
                .map(|row| row.iter().zip(amounts).map(|(transmittance, amount)| transmittance * amount).sum()),
        }
    }

    /// The light at each scattering order, before absorption.
    fn decode_amounts(&self, outputs: &[f32]) -> [f32; ORDER_COUNT] {
        let gains = decode_gains(outputs);
        let scale = if self.is_sky {
            let [reflected, transmitted] = [0, 1].map(|lobe| (-self.decode_optical_depth(outputs, lobe)).exp());
            (1.0 - reflected.lerp(transmitted, self.probe.transmitted_albedo)) / self.sum_sky_gains(outputs)
        } else {
            self.probe.scattering_estimate
        };
        gains.map(|gain| scale * gain)
    }

    /// The denominator of the softmax over the orders and the colliders.
    fn sum_sky_gains(&self, outputs: &[f32]) -> f32 {
        decode_gains(outputs).iter().sum::<f32>() + self.probe.sky_occlusion
    }

    fn decode_optical_depth(&self, outputs: &[f32], lobe: usize) -> f32 {
        self.probe.optical_depth * 1.0.lerp(outputs[ORDER_COUNT + lobe].min(MAX_LOG_GAIN).exp(), self.probe.grid_weight)
    }
}

fn decode_gains(outputs: &[f32]) -> [f32; ORDER_COUNT] {
    std::array::from_fn(|order| outputs[order].clamp(-25.0, MAX_LOG_GAIN).exp())
}

impl Sample for TrainingSample {
    fn inputs(&self) -> &[f32] {
        &self.probe.features
    }

    /// Poisson deviance for radiance and cross-entropy for shadows: both are minimised by the mean of noisy targets.
    fn compute_loss_gradient(&self, outputs: &mut [f32]) {
        let prediction = self.predict(outputs);
        let amounts = self.decode_amounts(outputs);
        // The derivative of the logarithm of the sky's denominator. Its direct light is held constant.
        let softmax =
            decode_gains(outputs).map(|gain| if self.is_sky { gain / self.sum_sky_gains(outputs) } else { 0.0 });
        for lobe in 0..2 {
            let optical_depth = self.decode_optical_depth(outputs, lobe);
            let target = self.target.direct_transmittance[lobe];
            let predicted = prediction.direct_transmittance[lobe];
            let gradient = optical_depth.min(6.0) * (target - predicted) / (1.0 - predicted).max(1e-3);
            let is_used = (self.is_sky || lobe == 0) && self.probe.visibility > 0.5;
            outputs[ORDER_COUNT + lobe] =
                if is_used { SHADOW_LOSS_WEIGHT * self.probe.grid_weight * gradient } else { 0.0 };
        }
        let source_scale = if self.is_sky { SKY_TO_SUN_RADIANCE_RATIO } else { 1.0 };
        let radiance_gradients: [f32; COLOUR_COUNT] = std::array::from_fn(|colour| {
            (1.0 - self.target.multiple_scattering[colour] / prediction.multiple_scattering[colour].max(1e-20))
                / (source_scale * TYPICAL_RADIANCE[colour])
        });
        for (order, amount) in amounts.into_iter().enumerate() {
            outputs[order] = (0..COLOUR_COUNT)
                .map(|colour| {
                    radiance_gradients[colour]
                        * (TRANSMITTANCES[colour][order] * amount
                            - prediction.multiple_scattering[colour] * softmax[order])
                })
                .sum();
        }
    }
}

//! A multilayer perceptron (MLP) with ReLU hidden layers, trained by AdamW and emitted as GLSL.

use std::fmt::Write;

use fastrand::Rng;
use rayon::prelude::*;

/// The number of samples that are evaluated together, so that the loops vectorise.
pub const LANE_COUNT: usize = 64;
pub type Lanes = [f32; LANE_COUNT];

const BATCH_SIZE: usize = 4096;
const LEARNING_RATE: f32 = 0.008;
const WEIGHT_DECAY: f32 = 0.004;

/// A training sample with its loss function.
pub trait Sample: Sync {
    fn inputs(&self) -> &[f32];
    /// Replaces the MLP's outputs by the gradient of the loss with respect to them.
    fn compute_loss_gradient(&self, outputs: &mut [f32]);
}

pub struct Mlp {
    /// Layer widths, from the inputs to the outputs. Each is a multiple of four.
    widths: Vec<usize>,
    /// In layer order, one row per output: its weights, then its bias.
    weights: Vec<f32>,
}

impl Mlp {
    pub fn new(widths: &[usize], output_bias: &[f32], rng: &mut Rng) -> Self {
        let mut weights = Vec::new();
        for (layer, pair) in widths.windows(2).enumerate() {
            let is_last = layer + 2 == widths.len();
            let init_range = if is_last { 0.3 } else { 2.0 } / (pair[0] as f32).sqrt();
            for output in 0..pair[1] {
                weights.extend((0..pair[0]).map(|_| init_range * (2.0 * rng.f32() - 1.0)));
                weights.push(output_bias.get(output).filter(|_| is_last).copied().unwrap_or(0.2));
            }
        }
        Self { widths: widths.to_vec(), weights }
    }

    /// Trains on `sample_count` samples, drawn with replacement.
    pub fn train(&mut self, samples: &[impl Sample], sample_count: usize) {
        let step_count = sample_count / BATCH_SIZE;
        let mut moments = vec![[0.0f32; 2]; self.weights.len()];
        for step in 0..step_count {
            let compute_slice_gradient = |slice: usize| {
                let mut rng = Rng::with_seed((step * BATCH_SIZE + slice) as u64);
                let mut gradient = vec![0.0; self.weights.len()];
                for _ in 0..4 {
                    self.accumulate_gradient(
                        &[(); LANE_COUNT].map(|()| &samples[rng.usize(..samples.len())]),
                        &mut gradient,
                    );
                }
                gradient
            };
            let slice_gradients: Vec<Vec<f32>> =
                (0..BATCH_SIZE / (4 * LANE_COUNT)).into_par_iter().map(compute_slice_gradient).collect();
            let total = slice_gradients.into_iter().reduce(|mut total, slice| {
                total.iter_mut().zip(slice).for_each(|(total, term)| *total += term);
                total
            });
            let learning_rate =
                LEARNING_RATE * (step as f32 / 300.0).min(1.0) * (1.0 - step as f32 / step_count as f32);
            let bias_correction = 1.0 - 0.995f32.powi(step as i32 + 1);
            for ((weight, [first_moment, second_moment]), gradient) in
                self.weights.iter_mut().zip(&mut moments).zip(total.unwrap_or_default())
            {
                *first_moment += 0.1 * (gradient - *first_moment);
                *second_moment += 0.005 * (gradient * gradient + 1e-12 - *second_moment);
                *weight -= learning_rate
                    * (*first_moment / (*second_moment / bias_correction).sqrt() + WEIGHT_DECAY * *weight);
            }
        }
    }

    pub fn evaluate(&self, sample: &impl Sample) -> Vec<f32> {
        let layers = self.forward(&[sample]);
        layers[layers.len() - 1].iter().map(|lanes| lanes[0]).collect()
    }

    /// A GLSL function from `vec4 x[FEATURE_VECTOR_COUNT]` to `Float8`.
    pub fn to_glsl(&self, name: &str) -> String {
        let mut glsl = format!("Float8 {name}(vec4 x[FEATURE_VECTOR_COUNT]) {{\n");
        let variable = |layer: usize, group: usize| match layer {
            0 => format!("MlpVec4(x[{group}])"),
            _ => format!("{}{group}", char::from(b'a' + layer as u8 - 1)),
        };
        let last = self.widths.len() - 1;
        for (layer, (start, inputs, outputs)) in self.iter_layers().enumerate() {
            for group in 0..outputs / 4 {
                let column = |input: usize| {
                    let weight =
                        |row: usize| format!("{:.3}", self.weights[start + (4 * group + row) * (inputs + 1) + input]);
                    [0, 1, 2, 3].map(weight).join(",").replace("0.", ".")
                };
                let sum = variable(layer + 1, group);
                let _ = writeln!(glsl, "    MlpVec4 {sum} = MlpVec4({});", column(inputs));
                for source in 0..inputs / 4 {
                    let columns = [0, 1, 2, 3].map(|input| column(4 * source + input)).join(",");
                    let _ = writeln!(glsl, "    multiply_add({sum}, MlpMat4({columns}), {});", variable(layer, source));
                }
                if layer + 1 < last {
                    let _ = writeln!(glsl, "    {sum} = max({sum}, MlpVec4(0));");
                }
            }
        }
        glsl + &format!("    return Float8(vec4({}), vec4({}));\n}}\n", variable(last, 0), variable(last, 1))
    }

    /// Each layer's first weight index, input count and output count.
    fn iter_layers(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.widths
            .windows(2)
            .scan(0, |next, pair| Some((std::mem::replace(next, *next + (pair[0] + 1) * pair[1]), pair[0], pair[1])))
    }

    /// The activations of every layer, the inputs included.
    fn forward(&self, samples: &[&impl Sample]) -> Vec<Vec<Lanes>> {
        let mut activations = vec![vec![[0.0; LANE_COUNT]; self.widths[0]]];
        for (lane, sample) in samples.iter().enumerate() {
            activations[0].iter_mut().zip(sample.inputs()).for_each(|(lanes, &input)| lanes[lane] = input);
        }
        for (layer, (start, inputs, outputs)) in self.iter_layers().enumerate() {
            let min_activation = if layer + 2 == self.widths.len() { f32::MIN } else { 0.0 };
            let output = |row: &[f32]| {
                let mut sum = [row[inputs]; LANE_COUNT];
                activations[layer].iter().zip(row).for_each(|(input, &weight)| add_scaled(&mut sum, input, weight));
                sum.map(|activation| activation.max(min_activation))
            };
            activations.push(self.weights[start..].chunks(inputs + 1).take(outputs).map(output).collect());
        }
        activations
    }

    fn accumulate_gradient(&self, samples: &[&impl Sample; LANE_COUNT], gradient: &mut [f32]) {
        let mut activations = self.forward(samples);
        let mut output_gradients = activations.pop().unwrap_or_default();
        let mut outputs = vec![0.0; output_gradients.len()];
        for (lane, sample) in samples.iter().enumerate() {
            outputs.iter_mut().zip(&output_gradients).for_each(|(output, lanes)| *output = lanes[lane]);
            sample.compute_loss_gradient(&mut outputs);
            output_gradients
                .iter_mut()
                .zip(&outputs)
                .for_each(|(lanes, &output_gradient)| lanes[lane] = output_gradient);
        }
        for (layer, (start, inputs, _)) in self.iter_layers().enumerate().collect::<Vec<_>>().into_iter().rev() {
            let weight_index = |output: usize, input: usize| start + output * (inputs + 1) + input;
            for (output, output_gradient) in output_gradients.iter().enumerate() {
                for (input, activation) in activations[layer].iter().chain([&[1.0; LANE_COUNT]]).enumerate() {
                    gradient[weight_index(output, input)] += dot(output_gradient, activation);
                }
            }
            let backpropagate = |(input, activation): (usize, &Lanes)| {
                let mut sum = [0.0; LANE_COUNT];
                for (output, output_gradient) in output_gradients.iter().enumerate() {
                    add_scaled(&mut sum, output_gradient, self.weights[weight_index(output, input)]);
                }
                std::array::from_fn(|lane| if activation[lane] > 0.0 { sum[lane] } else { 0.0 })
            };
            output_gradients = activations[layer].iter().enumerate().filter(|_| layer > 0).map(backpropagate).collect();
        }
    }
}

fn add_scaled(sum: &mut Lanes, lanes: &Lanes, scale: f32) {
    sum.iter_mut().zip(lanes).for_each(|(sum, activation)| *sum += scale * activation);
}

/// Sums in a fixed reduction tree, which the compiler may vectorise.
fn dot(a: &Lanes, b: &Lanes) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    let [a, b, c, d] = [0, 1, 2, 3].map(|lane| sums[lane] + sums[lane + 4]);
    (a + c) + (b + d)
}

//! Random heads of hair: long, short, curled and furry, sparse and dense, with and without a skull.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{FloatExt, Vec3};

use super::paths::sample_direction;

/// Strands of one width and one point count, around the origin.
pub struct Head {
    pub points: Vec<Vec3>,
    pub points_per_strand: usize,
    pub width: f32,
    /// The radius of the solid sphere that the hair grows on, if there is one.
    pub skull_radius: Option<f32>,
}

/// Samples the log-uniform distribution.
pub fn sample_log_uniform(rng: &mut Rng, min: f32, max: f32) -> f32 {
    min * (max / min).powf(rng.f32())
}

struct Style {
    scalp_radius: f32,
    length: f32,
    segment_count: usize,
    /// The distance over which a strand bends from the normal to the comb direction.
    bend_length: f32,
    /// The distance of the top layer of hair from the scalp.
    max_height: f32,
    wave_amplitude: f32,
    wavelength: f32,
    /// 0 for a flat wave, 1 for a helix.
    helicity: f32,
}

impl Head {
    /// A head with between half of `max_strands` and all of them.
    pub fn random(rng: &mut Rng, max_strands: usize) -> Self {
        let style = Style::random(rng);
        let strand_count = rng.usize(max_strands / 2..=max_strands);
        let hairline = 0.7 * rng.f32() - 0.5;
        let has_open_face = rng.bool();
        let sample_root = |rng: &mut Rng| loop {
            let normal = sample_direction(rng, 1.0);
            if normal.y > hairline && !(has_open_face && normal.z > 0.45 && normal.y < 0.6) {
                break normal;
            }
        };
        let clumps: Vec<_> = (0..sample_log_uniform(rng, 80.0, 1200.0) as usize)
            .map(|_| style.grow_clump(sample_root(rng), rng))
            .collect();
        let clumping = (1.3 * rng.f32()).min(0.75 + 0.2 * rng.f32());
        let clump_exponent = sample_log_uniform(rng, 0.4, 2.0);
        let frizz = sample_log_uniform(rng, 1e-4, 3e-3);
        let flyaway_fraction = 0.06 * rng.f32();
        let length_variation = 0.4 * rng.f32();

        let mut points = Vec::with_capacity(strand_count * (style.segment_count + 1));
        for _ in 0..strand_count {
            let normal = sample_root(rng);
            let distance = |clump: &&Vec<Vec3>| clump[0].distance_squared(normal * style.scalp_radius).to_bits();
            let clump = clumps.iter().min_by_key(distance).expect("the clump count is at least 80");
            let rotation = glam::Quat::from_rotation_arc(clump[0].normalize(), normal);
            let is_flyaway = rng.f32() < flyaway_fraction;
            let clump_weight = if is_flyaway { 0.3 * clumping } else { clumping };
            let frizz = if is_flyaway { frizz + 0.005 } else { frizz };
            let noise_waves =
                [(); 2].map(|()| (sample_direction(rng, 1.0), sample_log_uniform(rng, 3.0, 16.0), TAU * rng.f32()));
            let relative_length = 1.0 - length_variation * rng.f32();
            points.extend((0..=style.segment_count).map(|point| {
                let t = relative_length * point as f32 / style.segment_count as f32;
                let node = t * (clump.len() - 1) as f32;
                let centre = clump[node as usize].lerp(clump[node.ceil() as usize], node.fract());
                let unclumped = (rotation * centre).lerp(centre + rotation * clump[0] - clump[0], t.sqrt());
                let noise: Vec3 =
                    noise_waves.iter().map(|&(axis, frequency, phase)| axis * (frequency * t + phase).sin()).sum();
                let point = unclumped.lerp(centre, clump_weight * t.powf(clump_exponent)) + noise * frizz * t.sqrt();
                point.clamp_length_min(style.scalp_radius)
            }));
        }

        // The optical depth of the hair, if it were spread uniformly.
        let area = TAU * style.scalp_radius * (style.scalp_radius * (1.0 - hairline) + 0.7 * style.length);
        let optical_depth =
            if rng.f32() < 0.1 { sample_log_uniform(rng, 0.1, 1.0) } else { sample_log_uniform(rng, 1.5, 18.0) };
        let width = (optical_depth * area / (strand_count as f32 * style.length)).min(4e-4);
        let skull_radius = (rng.f32() < 0.5).then_some(style.scalp_radius - 0.001);
        Self { points, points_per_strand: style.segment_count + 1, width, skull_radius }
    }
}

impl Style {
    fn random(rng: &mut Rng) -> Self {
        let is_upright = rng.f32() < 0.2;
        let length = if is_upright { sample_log_uniform(rng, 0.025, 0.12) } else { 0.08 + 0.3 * rng.f32() };
        let wavelength = sample_log_uniform(rng, 0.025, 0.16).min(length).max(length / 8.0);
        let steepness = if rng.f32() < 0.3 { 0.25 * rng.f32() } else { sample_log_uniform(rng, 0.2, 1.8) };
        Self {
            scalp_radius: 0.075 + 0.035 * rng.f32(),
            length,
            segment_count: ((7.0 * length / wavelength) as usize).clamp(if is_upright { 8 } else { 20 }, 48),
            bend_length: if is_upright {
                sample_log_uniform(rng, 0.02, 0.3)
            } else {
                sample_log_uniform(rng, 0.005, 0.05)
            },
            max_height: sample_log_uniform(rng, 0.006, 0.04),
            wave_amplitude: (steepness * wavelength / TAU).min(0.018),
            wavelength,
            helicity: (1.5 * rng.f32()).min(1.0),
        }
    }

    /// The centre line of the clump that grows along `normal`.
    fn grow_clump(&self, normal: Vec3, rng: &mut Rng) -> Vec<Vec3> {
        let node_count = 4 * self.segment_count;
        let step = self.length * (0.85 + 0.3 * rng.f32()) / node_count as f32;
        let height = self.max_height * (0.2 + 0.5 * normal.y.max(0.0) + 0.3 * rng.f32());
        let comb = (Vec3::NEG_Y + 0.15 * sample_direction(rng, 1.0)).normalize();
        let phase = TAU * rng.f32();
        let frequency = TAU / self.wavelength * (0.8 + 0.4 * rng.f32());
        let mut position = normal * self.scalp_radius;
        let mut direction = normal;
        let mut binormal = normal.cross(comb).normalize();
        let advance = |node: usize| {
            let distance = node as f32 * step;
            binormal = binormal.reject_from_normalized(direction).normalize();
            let (sin, cos) = (phase + frequency * distance).sin_cos();
            let wave = (binormal * sin + binormal.cross(direction) * cos * self.helicity) * self.wave_amplitude;
            let point = position + wave * (distance / (0.25 * self.length)).min(1.0);
            let heading = (direction + comb * step / self.bend_length).normalize();
            let min_radius = self.scalp_radius + 0.0.lerp(height, (distance / (2.0 * height + 0.02)).min(1.0));
            direction = ((position + heading * step).clamp_length_min(min_radius) - position).normalize();
            position += direction * step;
            point
        };
        (0..=node_count).map(advance).collect()
    }
}

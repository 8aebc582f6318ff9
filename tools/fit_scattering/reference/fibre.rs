//! The fibre BSDF of Chiang et al. 2016 as Mitsuba 3 defines it, at one offset across the width, in f64.

use std::f64::consts::{FRAC_PI_8, PI, TAU};

use fastrand::Rng;

const INDEX_OF_REFRACTION: f64 = 1.55;

/// R, TT, TRT, and all longer paths together.
pub const LOBE_COUNT: usize = 4;

/// A fibre's surface. Absorption is given at each use, so that one path serves many colours.
#[derive(Clone, Copy, Debug)]
pub struct Fibre {
    pub longitudinal_roughness: f64,
    pub azimuthal_roughness: f64,
    pub tilt_degrees: f64,
}

/// The lobes of a ray that hits a fibre. Inclinations are positive toward the tip.
pub struct FibreLobes {
    fresnel: f64,
    /// The length of one path through the fibre, in radii.
    chord: f64,
    inclinations: [f64; LOBE_COUNT],
    variances: [f64; LOBE_COUNT],
    azimuths: [f64; LOBE_COUNT - 1],
    logistic_scale: f64,
}

impl Fibre {
    /// `offset` runs from -1 to 1 across the width; `sin_view` is the dot product of tangent and view direction.
    pub fn compute_lobes(&self, offset: f64, sin_view: f64) -> FibreLobes {
        let beta_m = self.longitudinal_roughness;
        let beta_n = self.azimuthal_roughness;
        let tilt = self.tilt_degrees.to_radians();
        let view = sin_view.clamp(-0.99999, 0.99999).asin();
        let eta_cos_refracted = (INDEX_OF_REFRACTION * INDEX_OF_REFRACTION - view.sin().powi(2)).sqrt();
        let gamma = offset.asin();
        let gamma_refracted = (offset * view.cos() / eta_cos_refracted).asin();
        let variance = (0.726 * beta_m + 0.812 * beta_m * beta_m + 3.7 * beta_m.powi(20)).powi(2);
        FibreLobes {
            fresnel: evaluate_fresnel(view.cos() * gamma.cos()),
            chord: 2.0 * gamma_refracted.cos() * INDEX_OF_REFRACTION / eta_cos_refracted,
            inclinations: [-2.0, 1.0, 4.0, 0.0].map(|multiple| multiple * tilt - view),
            variances: [1.0, 0.25, 4.0, 4.0].map(|scale| scale * variance),
            azimuths: [0.0, 1.0, 2.0].map(|chord_count| chord_count * (2.0 * gamma_refracted + PI) - 2.0 * gamma),
            logistic_scale: FRAC_PI_8.sqrt() * (0.265 * beta_n + 1.194 * beta_n * beta_n + 5.372 * beta_n.powi(22)),
        }
    }
}

impl FibreLobes {
    /// The fraction of the light that each lobe carries.
    pub fn compute_energies(&self, absorption: f64) -> [f64; LOBE_COUNT] {
        let transmittance = (-absorption * self.chord).exp();
        let tt_energy = (1.0 - self.fresnel).powi(2) * transmittance;
        let bounce_energy = self.fresnel * transmittance;
        [
            self.fresnel,
            tt_energy,
            tt_energy * bounce_energy,
            tt_energy * bounce_energy * bounce_energy / (1.0 - bounce_energy).max(1e-12),
        ]
    }

    /// Each lobe's density per steradian, toward a direction `azimuth` around the fibre from the view.
    pub fn evaluate_densities(&self, sin_light: f64, azimuth: f64) -> [f64; LOBE_COUNT] {
        let cos_light = (1.0 - sin_light * sin_light).max(0.0).sqrt();
        std::array::from_fn(|lobe| {
            let (sin, cos) = self.inclinations[lobe].sin_cos();
            let v = self.variances[lobe];
            let x = cos.abs() * cos_light / v;
            let longitudinal =
                evaluate_scaled_bessel(x) * (x + (sin * sin_light - 1.0) / v).exp() / (v * (1.0 - (-2.0 / v).exp()));
            let azimuthal = self.azimuths.get(lobe).map_or(1.0 / TAU, |peak| {
                let falloff = (-((azimuth - peak + PI).rem_euclid(TAU) - PI).abs() / self.logistic_scale).exp();
                falloff / (self.logistic_scale * (1.0 + falloff).powi(2) * self.compute_logistic_mass())
            });
            longitudinal * azimuthal
        })
    }

    /// Samples the sine of an inclination, and an azimuth, from one lobe.
    pub fn sample(&self, lobe: usize, rng: &mut Rng) -> (f64, f64) {
        let (sin, cos) = self.inclinations[lobe].sin_cos();
        let v = self.variances[lobe];
        let u = rng.f64().max(1e-12);
        let cos_from_peak = 1.0 + v * (u + (1.0 - u) * (-2.0 / v).exp()).ln();
        let sin_light =
            cos_from_peak * sin + (1.0 - cos_from_peak * cos_from_peak).max(0.0).sqrt() * (TAU * rng.f64()).cos() * cos;
        let u = rng.f64() - 0.5;
        let azimuth = self.azimuths.get(lobe).map_or(TAU * u, |peak| {
            peak + 2.0 * self.logistic_scale * (1.999_999 * u * self.compute_logistic_mass()).atanh()
        });
        (sin_light.clamp(-1.0, 1.0), azimuth)
    }

    /// The fraction of the logistic distribution within π of its peak.
    fn compute_logistic_mass(&self) -> f64 {
        (0.5 * PI / self.logistic_scale).tanh()
    }
}

fn evaluate_fresnel(cos: f64) -> f64 {
    let cos_refracted = (1.0 - (1.0 - cos * cos) / (INDEX_OF_REFRACTION * INDEX_OF_REFRACTION)).sqrt();
    let perpendicular = (cos - INDEX_OF_REFRACTION * cos_refracted) / (cos + INDEX_OF_REFRACTION * cos_refracted);
    let parallel = (INDEX_OF_REFRACTION * cos - cos_refracted) / (INDEX_OF_REFRACTION * cos + cos_refracted);
    0.5 * (perpendicular * perpendicular + parallel * parallel)
}

/// exp(-x) I0(x), by its power series or its asymptotic one.
fn evaluate_scaled_bessel(x: f64) -> f64 {
    if x > 12.0 {
        return (1.0 + 0.125 / x + 9.0 / (128.0 * x * x)) / (TAU * x).sqrt();
    }
    (1..20).rev().fold(1.0, |sum, k| 1.0 + sum * x * x / f64::from(4 * k * k)) * (-x).exp()
}

//! Environment lighting: a uniform sky, or an equirectangular map.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use ash::vk;
use glam::{Mat3, Quat, UVec2, Vec3};
use half::f16;
use rayon::prelude::*;

use crate::gpu::{Address, Buffer, Gpu, Image};
use crate::shaders::{
    ENVIRONMENT_BLUR, MAX_SUN_COUNT, MIN_SUN_POWER_FRACTION, SKY_HEIGHT, SKY_WIDTH, SUN_EXTRACTION_ANGLE,
    SUN_EXTRACTION_CONTRAST, SkyData,
};
use crate::{Error, Result, Source};

const SKY_SIZE: UVec2 = UVec2::new(SKY_WIDTH, SKY_HEIGHT);
/// Sun extraction works at this resolution.
const SUN_SEARCH_SIZE: UVec2 = UVec2::new(8 * SKY_WIDTH, 8 * SKY_HEIGHT);
/// The maximum width and height of the background image, in pixels.
const MAX_BACKGROUND_SIZE: u32 = 4096;

/// Light from all directions.
#[derive(Clone, Default)]
pub struct Environment {
    /// The radiance of a uniform sky, or the gain of the map.
    pub radiance: Vec3,
    /// An environment map.
    pub map: Option<Arc<EnvironmentMap>>,
    /// The rotation of the map.
    pub rotation: Quat,
}

/// An environment map, split into its brightest sources and a low-frequency residual.
pub struct EnvironmentMap {
    image: Image,
    suns: Vec<Source>,
    /// The map without the suns, at `SKY_SIZE`.
    residual: Vec<SkyTexel>,
    /// `residual` after a spherical Gaussian blur, divided by `max_radiance`.
    prefiltered: Buffer<[f16; 4]>,
    max_radiance: f32,
}

/// One texel of an equirectangular map.
#[derive(Clone, Copy)]
struct SkyTexel {
    direction: Vec3,
    solid_angle: f32,
    radiance: Vec3,
}

impl Environment {
    /// The map's [suns](EnvironmentMap::suns) with this gain and rotation. Add them to the lights.
    pub fn suns(&self) -> impl Iterator<Item = Source> {
        self.map.iter().flat_map(|map| map.suns()).map(|&source| match source {
            Source::Sun { toward, irradiance, angular_radius } => {
                Source::Sun { toward: self.rotation * toward, irradiance: irradiance * self.radiance, angular_radius }
            }
            other => other,
        })
    }

    pub(crate) fn to_data(&self) -> SkyData {
        SkyData {
            texels: self.map.as_ref().map_or(Address::default(), |map| map.prefiltered.address()),
            map_from_world: Mat3::from_quat(self.rotation.inverse()),
            gain: self.radiance * self.map.as_ref().map_or(1.0, |map| map.max_radiance),
        }
    }
}

impl EnvironmentMap {
    /// Takes an equirectangular image in linear RGB, in row-major order from +Y down, with -Z at its centre and +X to
    /// the right of that. Values that are negative or not finite count as zero.
    ///
    /// # Errors
    /// If `pixels` is empty, or its length is not `width * height`.
    pub fn new(gpu: &Gpu, width: u32, height: u32, pixels: &[Vec3]) -> Result<Self> {
        Self::with_sun_limit(gpu, width, height, pixels, usize::MAX)
    }

    /// As [`Self::new`], with at most `max_sun_count` [suns](Self::suns). Further sources stay in the blurred residual.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn with_sun_limit(gpu: &Gpu, width: u32, height: u32, pixels: &[Vec3], max_sun_count: usize) -> Result<Self> {
        if pixels.is_empty() || pixels.len() as u64 != u64::from(width) * u64::from(height) {
            return Err(Error::Invalid(format!(
                "pixels.len() must be width * height ({width} x {height}) and > 0, got {}",
                pixels.len()
            )));
        }
        let size = UVec2::new(width, height);
        let background_size = (size / size.max_element().div_ceil(MAX_BACKGROUND_SIZE)).max(UVec2::ONE);
        let background = to_half_floats(&resample(pixels, size, background_size), 1.0);
        let image =
            gpu.image_from("environment image", background_size, vk::Format::R16G16B16A16_SFLOAT, &background)?;

        let mut fine = to_sky_texels(&resample(pixels, size, SUN_SEARCH_SIZE), SUN_SEARCH_SIZE);
        let total_power = integrate(&fine, |_| 1.0).element_sum();
        let suns = std::iter::from_fn(|| extract_sun(&mut fine, total_power))
            .take(max_sun_count.min(MAX_SUN_COUNT as usize))
            .collect();
        let fine: Vec<Vec3> = fine.iter().map(|texel| texel.radiance).collect();
        let residual = to_sky_texels(&resample(&fine, SUN_SEARCH_SIZE, SKY_SIZE), SKY_SIZE);
        let prefilter = |centre: &SkyTexel| {
            let weight = |direction: Vec3| {
                ((direction.dot(centre.direction) - 1.0) / (ENVIRONMENT_BLUR * ENVIRONMENT_BLUR)).exp()
            };
            integrate(&residual, weight) / (TAU * ENVIRONMENT_BLUR * ENVIRONMENT_BLUR)
        };
        let prefiltered: Vec<Vec3> = residual.par_iter().map(prefilter).collect();
        let max_radiance = prefiltered.iter().map(|radiance| radiance.max_element()).fold(1e-20, f32::max);
        Ok(Self {
            image,
            suns,
            residual,
            prefiltered: gpu.buffer_from("environment", &to_half_floats(&prefiltered, max_radiance))?,
            max_radiance,
        })
    }

    /// The whole map in `R16G16B16A16_SFLOAT`, suns included, for a background.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// Up to four bright sources, each with over a tenth of the map's power. They are not part of the environment's light:
    /// add them as lights, so that they cast shadows.
    pub fn suns(&self) -> &[Source] {
        &self.suns
    }

    /// The irradiance, without the suns, on a surface with the unit `normal`.
    pub fn irradiance(&self, normal: Vec3) -> Vec3 {
        integrate(&self.residual, |direction| direction.dot(normal).max(0.0))
    }
}

fn integrate(texels: &[SkyTexel], weight: impl Fn(Vec3) -> f32) -> Vec3 {
    texels.iter().map(|texel| texel.radiance * texel.solid_angle * weight(texel.direction)).sum()
}

fn to_sky_texels(pixels: &[Vec3], size: UVec2) -> Vec<SkyTexel> {
    let step = PI / size.y as f32;
    let make_texel = |(index, &radiance): (u32, &Vec3)| {
        let (sin, cos) = (((index / size.x) as f32 + 0.5) * step).sin_cos();
        let (sin_azimuth, cos_azimuth) = (((index % size.x) as f32 + 0.5) * TAU / size.x as f32).sin_cos();
        let solid_angle = sin * step * TAU / size.x as f32;
        SkyTexel { direction: Vec3::new(-sin_azimuth * sin, cos, cos_azimuth * sin), solid_angle, radiance }
    };
    (0..).zip(pixels).map(make_texel).collect()
}

/// Subtracts the brightest source from `sky`, and returns it as a directional light. `total_power` is that of the whole map.
fn extract_sun(sky: &mut [SkyTexel], total_power: f32) -> Option<Source> {
    let threshold = SUN_EXTRACTION_CONTRAST * integrate(sky, |_| 1.0).element_sum() / (2.0 * TAU);
    let brightest = sky.iter().max_by(|a, b| a.radiance.element_sum().total_cmp(&b.radiance.element_sum()))?.direction;
    let extract_excess = |texel: &SkyTexel| {
        let is_near = texel.direction.dot(brightest) > SUN_EXTRACTION_ANGLE.cos();
        let weight = if is_near { (1.0 - threshold / texel.radiance.element_sum()).max(0.0) } else { 0.0 };
        SkyTexel { radiance: texel.radiance * weight, ..*texel }
    };
    let sun: Vec<SkyTexel> = sky.iter().map(extract_excess).collect();
    let irradiance = integrate(&sun, |_| 1.0);
    if irradiance.element_sum() <= MIN_SUN_POWER_FRACTION * total_power {
        return None;
    }
    sky.iter_mut().zip(&sun).for_each(|(texel, extracted)| texel.radiance -= extracted.radiance);
    let moment = Vec3::from([0, 1, 2].map(|axis| integrate(&sun, |direction| direction[axis]).element_sum()));
    let (toward, mean_cosine) = (moment / irradiance.element_sum()).normalize_and_length();
    // The mean cosine over a disc is 1 - radius² / 4.
    Some(Source::Sun { toward, irradiance, angular_radius: 2.0 * (1.0 - mean_cosine).max(0.0).sqrt() })
}

/// An area-weighted box filter, which conserves the energy of arbitrarily small highlights.
fn resample(pixels: &[Vec3], from: UVec2, to: UVec2) -> Vec<Vec3> {
    let iter_overlaps = |index: u32, axis: usize| {
        let ratio = f64::from(from[axis]) / f64::from(to[axis]);
        let start = f64::from(index) * ratio;
        let end = f64::from(index + 1) * ratio;
        let weight = move |source: usize| ((end.min(source as f64 + 1.0) - start.max(source as f64)) / ratio) as f32;
        (start as usize..(end.ceil() as usize).min(from[axis] as usize)).map(move |source| (source, weight(source)))
    };
    let sanitise = |pixel: Vec3| pixel.map(|value| if value.is_finite() { value.max(0.0) } else { 0.0 });
    let filter_texel = |index: u32| {
        let iter_row = |y: usize| {
            iter_overlaps(index % to.x, 0).map(move |(x, weight)| sanitise(pixels[y * from.x as usize + x]) * weight)
        };
        iter_overlaps(index / to.x, 1).map(|(y, weight)| iter_row(y).sum::<Vec3>() * weight).sum()
    };
    (0..to.element_product()).into_par_iter().map(filter_texel).collect()
}

fn to_half_floats(pixels: &[Vec3], divisor: f32) -> Vec<[f16; 4]> {
    let convert =
        |&pixel: &Vec3| (pixel / divisor).min(Vec3::splat(f16::MAX.into())).extend(1.0).to_array().map(f16::from_f32);
    pixels.par_iter().map(convert).collect()
}

//! Error metrics of LOD and guide interpolation, and the hair's screen coverage. The field names are JSON keys.

use glam::{UVec2, Vec3, Vec4};
use rayon::prelude::*;
use serde::Serialize;

use super::statistics::compute_percentile;

/// The L1 difference between an image and a reference, relative to the L1 norm of the reference.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ImageError {
    /// In RGB, after a Gaussian blur with σ = 2 pixels.
    pub colour: f64,
    /// In alpha, after a Gaussian blur with σ = 0.7 pixels.
    pub coverage: f64,
}

impl ImageError {
    /// Compares linear, premultiplied images.
    pub fn from_images(image: &[Vec4], reference: &[Vec4], size: UVec2) -> ImageError {
        let difference: Vec<Vec4> = image.iter().zip(reference).map(|(a, b)| a - b).collect();
        let compute_l1_norm = |pixels: &[Vec4]| pixels.iter().map(|pixel| pixel.abs().as_dvec4()).sum::<glam::DVec4>();
        let reference_norm = compute_l1_norm(reference);
        let compute_error_norm = |sigma| compute_l1_norm(&apply_gaussian_blur(&difference, size, sigma));
        let normalise = |error: f64, norm: f64| if error == 0.0 { 0.0 } else { error / norm };
        ImageError {
            colour: normalise(
                compute_error_norm(2.0).truncate().element_sum(),
                reference_norm.truncate().element_sum(),
            ),
            coverage: normalise(compute_error_norm(0.7).w, reference_norm.w),
        }
    }
}

/// The screen coverage of the hair. A pixel counts if its alpha is at least 0.5.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct HairExtent {
    /// The fraction of rows that contain such a pixel.
    pub height: f32,
    /// The fraction of all pixels.
    pub area: f32,
}

impl HairExtent {
    pub fn from_image(image: &[Vec4], size: UVec2) -> HairExtent {
        let count_per_row =
            || image.chunks(size.x as usize).map(|row| row.iter().filter(|pixel| pixel.w >= 0.5).count());
        HairExtent {
            height: count_per_row().filter(|count| *count > 0).count() as f32 / size.y as f32,
            area: count_per_row().sum::<usize>() as f32 / image.len() as f32,
        }
    }
}

/// A separable Gaussian blur, truncated at 4σ, with mirrored edges.
fn apply_gaussian_blur(pixels: &[Vec4], size: UVec2, sigma: f32) -> Vec<Vec4> {
    let radius = (4.0 * sigma).round() as i32;
    let evaluate_kernel = |offset: i32| (-0.5 * (offset as f32 / sigma).powi(2)).exp();
    let weight_sum: f32 = (-radius..=radius).map(evaluate_kernel).sum();
    let taps: Vec<(i32, f32)> =
        (-radius..=radius).map(|offset| (offset, evaluate_kernel(offset) / weight_sum)).collect();
    let blur_axis = |pixels: &[Vec4], stride: i32, len: i32| -> Vec<Vec4> {
        let blur_pixel = |index: i32| {
            let coordinate = index / stride % len;
            let mirror = |position: i32| position.max(-1 - position).min(2 * len - 1 - position).clamp(0, len - 1);
            taps.iter()
                .map(|(offset, weight)| {
                    pixels[(index + (mirror(coordinate + offset) - coordinate) * stride) as usize] * weight
                })
                .sum()
        };
        (0..pixels.len() as i32).into_par_iter().map(blur_pixel).collect()
    };
    blur_axis(&blur_axis(pixels, 1, size.x as i32), size.x as i32, size.y as i32)
}

/// Distances between the points of interpolated strands and of the same strands when all are simulated.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Deviation {
    pub mean_mm: f32,
    pub p95_mm: f32,
    pub max_mm: f32,
}

impl Deviation {
    pub fn from_points(points: &[Vec3], reference: &[Vec3]) -> Deviation {
        let mut distances: Vec<f32> = points.iter().zip(reference).map(|(a, b)| 1e3 * a.distance(*b)).collect();
        Deviation {
            mean_mm: (distances.iter().copied().map(f64::from).sum::<f64>() / distances.len() as f64) as f32,
            p95_mm: compute_percentile(&mut distances, 95),
            max_mm: compute_percentile(&mut distances, 100),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scaled_image_has_the_relative_error_of_its_scale() {
        let reference: Vec<Vec4> = (0..40 * 30).map(|index| Vec4::splat((index % 7) as f32)).collect();
        let image: Vec<Vec4> = reference.iter().map(|pixel| pixel * Vec4::new(0.9, 0.9, 0.9, 0.98)).collect();
        let error = ImageError::from_images(&image, &reference, UVec2::new(40, 30));
        assert!((error.colour - 0.1).abs() < 1e-5 && (error.coverage - 0.02).abs() < 1e-5, "{error:?}");
    }

    #[test]
    fn an_impulse_shifted_by_one_pixel_has_twice_the_kernel_peak_as_error() {
        let make_impulse = |impulse_index| {
            (0..41 * 41).map(|index| Vec4::splat(f32::from(index == impulse_index))).collect::<Vec<_>>()
        };
        let error = ImageError::from_images(&make_impulse(840), &make_impulse(841), UVec2::splat(41));
        let compute_kernel_peak = |sigma: f64| 1.0 / (sigma * std::f64::consts::TAU.sqrt());
        assert!((error.colour - 2.0 * compute_kernel_peak(2.0)).abs() < 1e-3, "{error:?}");
        assert!((error.coverage - 2.0 * compute_kernel_peak(0.7)).abs() < 1e-3, "{error:?}");
    }

    #[test]
    fn deviation_is_in_millimetres() {
        let points: Vec<Vec3> = (1..=100).map(|mm| Vec3::X * mm as f32 * 1e-3).collect();
        let actual = Deviation::from_points(&points, &[Vec3::ZERO; 100]);
        assert!(
            Vec3::new(actual.mean_mm, actual.p95_mm, actual.max_mm).abs_diff_eq(Vec3::new(50.5, 95.0, 100.0), 1e-3)
        );
    }
}

//! Builds a scene from one groom file, and estimates the units, up axis and width that the file does not specify.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;

use super::origin::OriginKind;
use super::toml_io::canonicalize_parent;
use super::{FileVersion, GroomSettings, SceneError, SceneFile, SceneOrigin, UpAxis};
use crate::formats;
use crate::groom::style::DEFAULT_WIDTH;
use crate::groom::{self, Strands};

/// Strands are barely visible if [`compute_visible_width`] exceeds their mean width by more than this factor.
const MAX_WIDTH_RATIO: f32 = 4.0;

/// Options for opening a groom file without a scene file. By default, the scale and up axis are estimated.
#[derive(Clone, Copy, Debug, Default)]
pub struct GroomImportOptions {
    /// Metres per file unit.
    pub scale: Option<f32>,
    /// The file's up axis.
    pub up: Option<UpAxis>,
    /// Whether the strands will be exported instead of rendered. If so, they are not widened for visibility.
    pub is_for_export: bool,
}

impl SceneFile {
    /// A scene with only the groom file `input`. [`Assets::diagnostics`](super::Assets::diagnostics) reports the
    /// assumptions made.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn from_groom_file(input: &Path, options: GroomImportOptions) -> Result<SceneFile, SceneError> {
        let path = canonicalize_parent(input).unwrap_or_else(|_| input.into());
        let file = formats::read(&path)?;
        let (min, max) = file.strands.bounds().unwrap_or_default();
        let size = (max - min).max_element();
        let scale = options.scale.unwrap_or_else(|| if file.states_units { 1.0 } else { estimate_scale(size) });
        let up =
            options.up.unwrap_or_else(|| if file.states_units { UpAxis::Y } else { estimate_up_axis(&file.strands) });
        let name = input.display();
        let size_in_metres = size * scale;
        let mut diagnostics = vec![match (file.states_units, options.scale, options.up) {
            (true, None, _) => format!("{name} is {size_in_metres:.3} m across, by its own units"),
            (true, Some(_), _) | (false, Some(_), Some(_)) => format!("{name} is {size_in_metres:.3} m across"),
            (false, ..) => format!(
                "{name} states no units: assuming {scale} m per unit and {up:?} up, so it is {size_in_metres:.3} m across \
                 (to change that, use --scale and --up, the viewer's Groom tab, or a scene file)"
            ),
        }];
        let mut groom = GroomSettings { file: Some(path), scale, up, ..GroomSettings::default() };
        if options.is_for_export {
            if scale != 1.0 || up != UpAxis::Y {
                diagnostics
                    .push("the output is in metres with Y up; --scale 1 --up y keeps the file's coordinates".into());
            }
        } else if let Some(width) = estimate_width(&file.strands, size, scale) {
            groom.style.width = Some(width);
            groom.physics.fibre_radius = Some(DEFAULT_WIDTH / 2.0);
            diagnostics.push(format!("it has few strands and no widths, so they are drawn {:.2} mm wide", width * 1e3));
        } else if is_too_thin(&file.strands, size) {
            diagnostics.push(format!(
                "its {} strands are too few and thin to be clearly visible; in a scene file or the viewer, try \
                 `fill = 50000` or `style.width = {:.1e}`",
                file.strands.len(),
                scale * compute_visible_width(&file.strands, size)
            ));
        }
        let versions = file.sources.iter().map(|path| FileVersion::from_path(path)).collect();
        let origin = SceneOrigin(OriginKind::Groom { file: Arc::new(file), versions, diagnostics });
        Ok(SceneFile { grooms: vec![groom], origin, ..SceneFile::default() })
    }
}

/// Metres per file unit: 1 if `size` is then between an eyebrow (2 cm) and floor-length hair (1.5 m), and otherwise the
/// power of ten that brings it nearest to a head of hair (35 cm).
fn estimate_scale(size: f32) -> f32 {
    if (0.02..=1.5).contains(&size) { 1.0 } else { 10_f32.powi(((0.35 / size).log10().round() as i32).clamp(-6, 3)) }
}

/// The width, in file units, at which the strands cover an area of 2 × `size`². It is clamped so that they stay thin.
fn compute_visible_width(strands: &Strands, size: f32) -> f32 {
    let segments = strands.iter().flat_map(|points| points.windows(2));
    let total_length: f64 = segments.map(|ends| f64::from(ends[0].distance(ends[1]))).sum();
    size * (2.0 * size / total_length as f32).min(0.003)
}

/// A visible width in metres, for strands that have no widths and would be barely visible at the default.
fn estimate_width(strands: &Strands, size: f32, scale: f32) -> Option<f32> {
    let width = strands.widths.is_none().then(|| scale * compute_visible_width(strands, size))?;
    (width > DEFAULT_WIDTH).then_some(width.min(0.1))
}

/// Whether `strands` are barely visible at their own widths.
fn is_too_thin(strands: &Strands, size: f32) -> bool {
    strands
        .widths
        .as_ref()
        .is_some_and(|widths| MAX_WIDTH_RATIO * groom::estimate_mean(widths) < compute_visible_width(strands, size))
}

/// A groom far out along one axis belongs to a character that stands at the origin. Otherwise, hair that hangs along
/// -Z from roots near its top was groomed with Z up; hair that is swept back has roots over its
/// whole Z range.
fn estimate_up_axis(strands: &Strands) -> UpAxis {
    let (min, max) = strands.bounds().unwrap_or_default();
    let centre = min.midpoint(max);
    let size = (max - min).max_element();
    let is_elevated = |up: f32, other: f32| up > size && up > 4.0 * other.abs();
    let iter_chords = || strands.iter().map(|points| points[points.len() - 1] - points[0]);
    let mean_direction = iter_chords().sum::<Vec3>() / iter_chords().map(Vec3::length).sum::<f32>();
    let mean_root_z = strands.iter().map(|points| points[0].z).sum::<f32>() / strands.len() as f32;
    let hangs_along_z =
        mean_direction.z < -0.6 && mean_direction.y.abs() < 0.4 && mean_root_z - min.z > 2.0 * (max.z - mean_root_z);
    let is_z_up = is_elevated(centre.z, centre.y) || (hangs_along_z && !is_elevated(centre.y, centre.z));
    if is_z_up { UpAxis::Z } else { UpAxis::Y }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plausible_sizes_are_metres_and_others_scale_to_head_size() {
        for (size, scale) in [(0.05, 1.0), (1.2, 1.0), (3.0, 0.1), (43.0, 0.01), (350.0, 0.001), (0.003, 100.0)] {
            assert_eq!(estimate_scale(size), scale, "{size}");
        }
    }

    #[test]
    fn only_hair_that_hangs_along_z_is_z_up() {
        let estimate_axis = |tip: Vec3| {
            let mut strands = Strands::default();
            strands.push([Vec3::ZERO, tip]);
            estimate_up_axis(&strands)
        };
        assert_eq!(estimate_axis(Vec3::new(0.2, 0.1, -1.0)), UpAxis::Z);
        assert_eq!(estimate_axis(Vec3::new(0.0, -0.7, -1.0)), UpAxis::Y);
        assert_eq!(estimate_axis(Vec3::Y), UpAxis::Y);

        let mut mane = Strands::default();
        (0..9).for_each(|z| mane.push([Vec3::Z * z as f32, Vec3::new(0.0, 0.2, z as f32 - 1.0)]));
        assert_eq!(estimate_up_axis(&mane), UpAxis::Y);
    }

    #[test]
    fn offset_from_the_origin_determines_the_up_axis() {
        let estimate_axis = |root: Vec3, chord: Vec3| {
            let mut strands = Strands::default();
            strands.push([root, root + chord]);
            estimate_up_axis(&strands)
        };
        assert_eq!(estimate_axis(Vec3::Z * 165.0, Vec3::NEG_Y * 20.0), UpAxis::Z);
        assert_eq!(estimate_axis(Vec3::Y * 165.0, Vec3::NEG_Z * 20.0), UpAxis::Y);
        assert_eq!(estimate_axis(Vec3::new(0.0, 120.0, 150.0), Vec3::NEG_Y * 20.0), UpAxis::Y, "a horse's forelock");
    }

    #[test]
    fn only_sparse_strands_without_widths_are_widened() {
        let make_strands = |count: usize| {
            let mut strands = Strands::default();
            (0..count).for_each(|_| strands.push([Vec3::ZERO, Vec3::Y * 30.0]));
            strands
        };
        let estimate_millimetres =
            |strands: &Strands| estimate_width(strands, 30.0, 0.01).map(|width| (width * 1e4).round() / 10.0);
        assert_eq!(
            [100, 2000, 20_000].map(|count| estimate_millimetres(&make_strands(count))),
            [Some(0.9), Some(0.3), None]
        );
        assert_eq!(estimate_millimetres(&Strands { widths: Some(vec![1e-3; 200]), ..make_strands(100) }), None);
        let is_too_thin_at =
            |count| is_too_thin(&Strands { widths: Some(vec![0.008; 2 * count]), ..make_strands(count) }, 30.0);
        assert_eq!([100, 20_000].map(is_too_thin_at), [true, false]);
    }
}

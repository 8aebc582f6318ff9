//! The values of the material presets.

use super::material::DEFAULT_COLOUR;
use crate::{Material, MaterialPreset, ShadingModel};

impl From<MaterialPreset> for Material {
    fn from(preset: MaterialPreset) -> Self {
        let base = Self { preset: Some(preset), ..Self::default() };
        let with_melanin = |melanin, redness| Self {
            melanin: Some(melanin),
            redness,
            variation: 0.3,
            tangent_noise: 0.06,
            longitudinal_roughness: 0.22,
            azimuthal_roughness: 0.4,
            cuticle_tilt_degrees: 3.0,
            ..base.clone()
        };
        // Warmer than any mix of the two pigments.
        let with_colour = |colour| Self { colour: Some(colour), melanin: None, ..with_melanin(0.0, 0.2) };
        let with_study_colours = |colour, specular_colour| Self {
            model: ShadingModel::KajiyaKay,
            colour: Some(colour),
            specular_colour,
            tangent_noise: 0.15,
            root_darkening: 0.8,
            shadows: false,
            ..base.clone()
        };
        match preset {
            MaterialPreset::Black => with_melanin(0.97, 0.1),
            MaterialPreset::DarkBrown => with_melanin(0.65, 0.2),
            MaterialPreset::Brown => with_colour(DEFAULT_COLOUR),
            MaterialPreset::Auburn => with_colour([0.06, 0.015, 0.005]),
            MaterialPreset::Red => with_colour([0.15, 0.034, 0.009]),
            MaterialPreset::Blond => with_colour([0.36, 0.21, 0.085]),
            MaterialPreset::Platinum => with_melanin(0.025, 0.1),
            MaterialPreset::Grey => Self { grey_share: 0.6, ..with_melanin(0.93, 0.0) },
            MaterialPreset::White => with_melanin(0.003, 0.0),
            MaterialPreset::StudyBlonde => with_study_colours([0.55, 0.33, 0.1], [0.5, 0.42, 0.28]),
            MaterialPreset::StudyRed => with_study_colours([0.38, 0.04, 0.015], [0.45, 0.2, 0.1]),
            MaterialPreset::StudyBlack => with_study_colours([0.012, 0.011, 0.012], [0.14, 0.15, 0.17]),
            MaterialPreset::StudyGreen => with_study_colours([0.03, 0.3, 0.06], [0.25, 0.45, 0.22]),
        }
    }
}

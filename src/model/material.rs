//! The hair material: artist parameters, and their conversion for the shaders.

use glam::{FloatExt, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::settings::expand_presets;
use crate::shaders::{
    MODEL_KAJIYA_KAY, MODEL_MARSCHNER, MaterialData, WET_AZIMUTHAL_ROUGHNESS_SCALE, WET_LONGITUDINAL_ROUGHNESS_SCALE,
    WET_SQRT_ABSORPTION_SCALE, WET_TILT_SCALE,
};

/// Absorption per unit of each pigment, as in Blender's Principled Hair.
const EUMELANIN: Vec3 = Vec3::new(0.506, 0.841, 1.653);
const PHEOMELANIN: Vec3 = Vec3::new(0.343, 0.733, 1.924);
/// The colour of the brown preset, and of hair that specifies none.
pub(crate) const DEFAULT_COLOUR: [f32; 3] = [0.045, 0.019, 0.008];

/// The fibre model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ShadingModel {
    /// Physical scattering within and between fibres, with the parameters of Chiang et al. 2016.
    #[default]
    Marschner,
    /// A diffuse term and one highlight.
    KajiyaKay,
}

/// A predefined material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MaterialPreset {
    /// Black.
    Black,
    /// Dark brown.
    DarkBrown,
    /// Mid brown.
    Brown,
    /// Reddish brown.
    Auburn,
    /// Copper red.
    Red,
    /// Golden blond.
    Blond,
    /// Very pale blond.
    Platinum,
    /// Dark hair in which over half of the strands are white.
    Grey,
    /// Almost no pigment.
    White,
    /// The PS5 study's golden blonde: Kajiya-Kay with darkened roots and no shadows.
    StudyBlonde,
    /// The PS5 study's red.
    StudyRed,
    /// The PS5 study's black.
    StudyBlack,
    /// The PS5 study's green.
    StudyGreen,
}

/// How fibres scatter light. Colours are linear RGB.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Material {
    /// Default values, which the other keys override.
    #[schemars(extend("x-presets" = (expand_presets::<Material, MaterialPreset>())))]
    pub preset: Option<MaterialPreset>,
    /// The fibre model.
    pub model: ShadingModel,
    /// Absorption per fibre radius, as in pbrt and Mitsuba.
    #[schemars(inner(range(min = 0.0, max = 100.0)), extend("x-excludes" = ["colour", "melanin", "redness"]))]
    pub absorption: Option<[f32; 3]>,
    /// The colour of thick hair under a white sky.
    #[schemars(inner(range(min = 0.0, max = 1.0)), extend("x-excludes" = ["absorption", "melanin", "redness"]))]
    pub colour: Option<[f32; 3]>,
    /// Pigment as in Blender: 0 is white, 0.1 blond, 0.65 dark brown and 1 black. With no colour of any kind,
    /// hair is brown.
    #[schemars(range(min = 0.0, max = 1.0), extend("x-excludes" = ["absorption", "colour"]))]
    pub melanin: Option<f32>,
    /// The fraction of the pigment that is red (pheomelanin), as in Blender, where it defaults to 1.
    #[schemars(range(min = 0.0, max = 1.0), extend("x-needs" = ["melanin"]))]
    pub redness: f32,
    /// The blend weight of the colours of the groom's file or colour map over the material's. If omitted, they are
    /// used unless the material specifies a colour.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub groom_colours: Option<f32>,
    /// The colour at the roots.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub root_colour: Option<[f32; 3]>,
    /// The fraction of a strand over which the root colour fades.
    #[schemars(range(min = 0.01, max = 1.0), extend("x-needs" = ["root_colour"]))]
    pub root_length: f32,
    /// The colour at the tips.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub tip_colour: Option<[f32; 3]>,
    /// The fraction of a strand over which the tip colour fades.
    #[schemars(range(min = 0.01, max = 1.0), extend("x-needs" = ["tip_colour"]))]
    pub tip_length: f32,
    /// The random variation of the pigment between strands and between patches of scalp.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub variation: f32,
    /// The fraction of strands that have lost their pigment.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub grey_share: f32,
    /// The colour of dyed streaks.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub streak_colour: Option<[f32; 3]>,
    /// The fraction of the hair that is dyed.
    #[schemars(range(min = 0.0, max = 1.0), extend("x-needs" = ["streak_colour"]))]
    pub streak_share: f32,
    /// The width of a streak at the scalp, in metres.
    #[schemars(range(min = 0.001, max = 1.0), extend("x-needs" = ["streak_colour"]))]
    pub streak_width: f32,
    /// From dry to soaked. Wet hair is darker and glossier.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub wetness: f32,
    /// The random rotation of each strand's tangent, in radians. It breaks up the highlight.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub tangent_noise: f32,
    /// The fraction of the light that is removed at the roots, falling to zero at the tips.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub root_darkening: f32,
    /// The width of highlights along the fibre.
    #[schemars(range(min = 0.0, max = 1.0), extend("x-when" = {"model": ["marschner"]}))]
    pub longitudinal_roughness: f32,
    /// The spread of light around the fibre. Rougher hair looks softer and lighter.
    #[schemars(range(min = 0.0, max = 1.0), extend("x-when" = {"model": ["marschner"]}))]
    pub azimuthal_roughness: f32,
    /// The tilt of the cuticle's scales. It moves the white highlight toward the root by twice this angle. The sign is
    /// the same as Blender's, and opposite to pbrt's.
    #[schemars(range(min = -10.0, max = 10.0), extend("x-when" = {"model": ["marschner"]}))]
    pub cuticle_tilt_degrees: f32,
    /// The colour of the highlight.
    #[schemars(inner(range(min = 0.0, max = 1.0)), extend("x-when" = {"model": ["kajiya-kay"]}))]
    pub specular_colour: [f32; 3],
    /// The highlight's Phong exponent.
    #[schemars(range(min = 1.0, max = 1000.0), extend("x-when" = {"model": ["kajiya-kay"]}))]
    pub shininess: f32,
    /// Whether the hair is shadowed. A frame with no shadowed hair skips all lighting passes, and casts no shadow.
    #[schemars(extend("x-when" = {"model": ["kajiya-kay"]}))]
    pub shadows: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            preset: None,
            model: ShadingModel::default(),
            absorption: None,
            colour: None,
            melanin: None,
            redness: 0.2,
            groom_colours: None,
            root_colour: None,
            root_length: 0.25,
            tip_colour: None,
            tip_length: 0.5,
            variation: 0.0,
            grey_share: 0.0,
            streak_colour: None,
            streak_share: 0.2,
            streak_width: 0.012,
            wetness: 0.0,
            tangent_noise: 0.0,
            root_darkening: 0.0,
            longitudinal_roughness: 0.3,
            azimuthal_roughness: 0.3,
            cuticle_tilt_degrees: 2.0,
            specular_colour: [0.25; 3],
            shininess: 60.0,
            shadows: true,
        }
    }
}

impl Material {
    /// Converts to the shaders' representation. The settings must be in range.
    pub(crate) fn to_data(&self) -> MaterialData {
        let albedo_exponent = compute_albedo_exponent(self.azimuthal_roughness);
        let from_colour = |colour: [f32; 3]| -Vec3::from(colour).max(Vec3::splat(1e-6)).map(f32::ln) / albedo_exponent;
        let melanin_absorption =
            |melanin: f32| -(1.0 - melanin).max(1e-4).ln() * EUMELANIN.lerp(PHEOMELANIN, self.redness);
        let sqrt_absorption = (self.absorption.map(|absorption| Vec3::from(absorption).map(f32::sqrt)))
            .or(self.colour.map(from_colour))
            .or(self.melanin.map(|melanin| melanin_absorption(melanin).map(f32::sqrt)));
        let zero_unless_set = |colour: Option<[f32; 3]>, value: f32| colour.map_or(0.0, |_| value);

        let blend_wet = |wet_scale: f32| 1.0.lerp(wet_scale, self.wetness);
        let beta_m = self.longitudinal_roughness * blend_wet(WET_LONGITUDINAL_ROUGHNESS_SCALE);
        let beta_n = self.azimuthal_roughness * blend_wet(WET_AZIMUTHAL_ROUGHNESS_SCALE);
        MaterialData {
            sqrt_absorption: sqrt_absorption.unwrap_or_else(|| from_colour(DEFAULT_COLOUR)),
            groom_colour_weight: self.groom_colours.unwrap_or(if sqrt_absorption.is_some() { 0.0 } else { 1.0 }),
            root_sqrt_absorption: self.root_colour.map(from_colour).unwrap_or_default(),
            root_length: zero_unless_set(self.root_colour, self.root_length),
            tip_sqrt_absorption: self.tip_colour.map(from_colour).unwrap_or_default(),
            tip_length: zero_unless_set(self.tip_colour, self.tip_length),
            streak_sqrt_absorption: self.streak_colour.map(from_colour).unwrap_or_default(),
            streak_fraction: zero_unless_set(self.streak_colour, self.streak_share),
            streak_width: self.streak_width,
            albedo_exponent,
            sqrt_absorption_scale: blend_wet(WET_SQRT_ABSORPTION_SCALE),
            variation: self.variation,
            grey_fraction: self.grey_share,
            tangent_noise: self.tangent_noise,
            root_darkening: self.root_darkening,
            model: match self.model {
                ShadingModel::Marschner => MODEL_MARSCHNER,
                ShadingModel::KajiyaKay => MODEL_KAJIYA_KAY,
            },
            // Chiang et al. 2016, equations 7 and 8.
            variance: (0.726 * beta_m + 0.812 * beta_m.powi(2) + 3.7 * beta_m.powi(20)).max(0.01).powi(2),
            logistic_scale: std::f32::consts::FRAC_PI_8.sqrt()
                * (0.265 * beta_n + 1.194 * beta_n.powi(2) + 5.372 * beta_n.powi(22)).max(0.01),
            tilt: self.cuticle_tilt_degrees.to_radians() * blend_wet(WET_TILT_SCALE),
            is_shadowed: (self.shadows || self.model == ShadingModel::Marschner).into(),
            specular_colour: self.specular_colour.into(),
            shininess: self.shininess,
        }
    }
}

/// The colour of thick hair is `exp(-exponent * sqrt(absorption))` (Chiang et al. 2016, equation 9).
fn compute_albedo_exponent(azimuthal_roughness: f32) -> f32 {
    [0.245, 5.574, -10.73, 2.532, -0.215, 5.969].iter().fold(0.0, |sum, term| sum * azimuthal_roughness + term)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_absorption(material: Material) -> Vec3 {
        material.to_data().sqrt_absorption.powf(2.0)
    }

    #[test]
    fn melanin_absorption_matches_blender() {
        let melanin = Some(1.0 - (-2.0f32).exp());
        let red = compute_absorption(Material { melanin, redness: 1.0, ..Material::default() });
        assert!(red.abs_diff_eq(Vec3::new(0.686, 1.466, 3.848), 1e-4), "{red}");
    }

    #[test]
    fn colour_absorption_matches_pbrt() {
        let actual = compute_absorption(Material { colour: Some([0.5, 1.0, 0.0]), ..Material::default() });
        assert!((actual.x - 0.013_856).abs() < 1e-5 && actual.y == 0.0 && actual.z.is_finite(), "{actual}");
    }

    #[test]
    fn default_colour_matches_the_brown_preset() {
        let brown = Material::from(MaterialPreset::Brown);
        assert_eq!(compute_absorption(Material { colour: None, ..brown.clone() }), compute_absorption(brown));
    }

    #[test]
    fn material_colour_overrides_groom_colours_by_default() {
        let blond = Material::from(MaterialPreset::Blond);
        assert_eq!(Material::default().to_data().groom_colour_weight, 1.0);
        assert_eq!(blond.to_data().groom_colour_weight, 0.0);
        assert_eq!(Material { groom_colours: Some(0.5), ..blond }.to_data().groom_colour_weight, 0.5);
    }
}

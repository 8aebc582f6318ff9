//! Simulation settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::groom::Guides;
use crate::settings::expand_presets;

/// The method that simulates the guides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Solver {
    /// Discrete Elastic Rods, which bend and twist as real fibres do.
    #[default]
    Rod,
    /// Particle chains with springs toward the rest shape. It is the cheapest.
    Verlet,
    /// The hair follows the skin and keeps its shape.
    None,
}

/// A kind of hair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PhysicsPreset {
    /// Thin, limp fibres with high drag.
    Fine,
    /// Thick, springy fibres.
    Coarse,
    /// Fibres bonded into stiff clumps.
    Gelled,
    /// Heavy, soft hair that clings.
    Wet,
    /// Short hair that is stiff at the root.
    Fur,
}

/// How a groom moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Physics {
    /// Sets the keys that are omitted.
    #[schemars(extend("x-presets" = (expand_presets::<Physics, PhysicsPreset>())))]
    pub preset: Option<PhysicsPreset>,
    /// The method that simulates the guides.
    pub solver: Solver,
    /// As [`Guides::ratio`]. It takes effect through [`Physics::guides`], as do the next three.
    #[schemars(
        description = "One strand in this many is simulated. At 0 it is one in ten, or as many more as make 1,000 guides.",
        range(min = 0, max = 100_000)
    )]
    pub guide_ratio: u32,
    /// Simulated segments in each guide.
    #[schemars(range(min = 2, max = 64))]
    pub segments: u32,
    /// The number of guides that each strand is interpolated from.
    #[schemars(range(min = 1, max = 3))]
    pub guide_blend: u32,
    /// Where a file marks guides, simulate those and do not draw them.
    pub guides_from_file: bool,
    /// Resistance to bending, in Pa.
    #[schemars(range(min = 1e3, max = 1e13), extend("x-when" = {"solver": ["rod"]}))]
    pub youngs_modulus: f32,
    /// Resistance to twisting, in Pa.
    #[schemars(range(min = 1e3, max = 1e13), extend("x-when" = {"solver": ["rod"]}))]
    pub shear_modulus: f32,
    /// Of the fibre, in kg/m³.
    #[schemars(range(min = 10.0, max = 30_000.0), extend("x-when" = {"solver": ["rod"]}))]
    pub density: f32,
    /// In metres, before the instance's scale. If omitted, it is half the groom's mean width.
    #[schemars(range(min = 1e-6, max = 0.1))]
    pub fibre_radius: Option<f32>,
    /// Multiplies the stiffness at the root.
    #[schemars(range(min = 0.001, max = 1000.0), extend("x-when" = {"solver": ["rod"]}))]
    pub root_stiffness: f32,
    /// Multiplies the stiffness at the tip.
    #[schemars(range(min = 0.001, max = 1000.0), extend("x-when" = {"solver": ["rod"]}))]
    pub tip_stiffness: f32,
    /// The spring toward the rest shape at the root, in m/s² per metre of displacement.
    #[schemars(range(min = 0.0, max = 1e6), extend("x-when" = {"solver": ["verlet"]}))]
    pub root_pull: f32,
    /// The same spring at the tip.
    #[schemars(range(min = 0.0, max = 1e6), extend("x-when" = {"solver": ["verlet"]}))]
    pub tip_pull: f32,
    /// The rate at which velocity across the fibre, relative to the air, decays, in 1/s.
    #[schemars(range(min = 0.0, max = 1000.0))]
    pub drag: f32,
    /// Treats the groom as the equilibrium shape under gravity, so that it does not sag.
    pub hold_style: bool,
    /// The strength of contact between strands. Zero disables it.
    #[schemars(range(min = 0.0, max = 10.0))]
    pub volume: f32,
    /// The coefficient of friction against the character's mesh.
    #[schemars(range(min = 0.0, max = 2.0))]
    pub friction: f32,
    /// The fraction of the instance's translation that causes no inertia or drag. 1 suits a closed vehicle.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub inherit_motion: f32,
    /// Seconds for which the hair settles before the first frame.
    #[schemars(range(min = 0.0, max = 10.0))]
    pub pre_roll: f32,
}

impl Default for Physics {
    fn default() -> Self {
        let guides = Guides::default();
        Self {
            preset: None,
            solver: Solver::Rod,
            guide_ratio: guides.ratio,
            segments: guides.segments,
            guide_blend: guides.blend,
            guides_from_file: guides.from_file,
            youngs_modulus: 4e9,
            shear_modulus: 1.5e9,
            density: 1300.0,
            fibre_radius: None,
            root_stiffness: 1.0,
            tip_stiffness: 1.0,
            root_pull: 400.0,
            tip_pull: 25.0,
            drag: 2.0,
            hold_style: true,
            volume: 1.0,
            friction: 0.2,
            inherit_motion: 0.0,
            pre_roll: 0.0,
        }
    }
}

impl From<PhysicsPreset> for Physics {
    fn from(preset: PhysicsPreset) -> Self {
        let base = Self { preset: Some(preset), ..Self::default() };
        let with_pull = |root_pull, tip_pull| Self { root_pull, tip_pull, ..base.clone() };
        match preset {
            PhysicsPreset::Fine => Self { fibre_radius: Some(25e-6), drag: 5.0, ..with_pull(300.0, 25.0) },
            PhysicsPreset::Coarse => {
                Self { fibre_radius: Some(55e-6), youngs_modulus: 5e9, friction: 0.3, ..with_pull(800.0, 60.0) }
            }
            PhysicsPreset::Gelled => Self {
                fibre_radius: Some(400e-6),
                drag: 6.0,
                root_stiffness: 4.0,
                volume: 3.0,
                ..with_pull(20_000.0, 3000.0)
            },
            PhysicsPreset::Wet => Self {
                fibre_radius: Some(45e-6),
                youngs_modulus: 1.5e9,
                shear_modulus: 0.3e9,
                density: 3000.0,
                drag: 0.8,
                volume: 3.0,
                friction: 0.8,
                ..with_pull(200.0, 15.0)
            },
            PhysicsPreset::Fur => Self {
                fibre_radius: Some(15e-6),
                segments: 4,
                root_stiffness: 2.0,
                tip_stiffness: 0.2,
                drag: 12.0,
                volume: 0.0,
                ..with_pull(30_000.0, 4000.0)
            },
        }
    }
}

impl Physics {
    /// The guide settings to build a [`Layout`](crate::groom::Layout) with.
    pub fn guides(&self) -> Guides {
        Guides {
            ratio: self.guide_ratio,
            segments: self.segments,
            blend: self.guide_blend,
            from_file: self.guides_from_file,
        }
    }
}

//! The settings that shape and style strands. Changing them needs no new `Layout`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::growth::{FRINGE_REGION, Root};

/// The diameter of a human hair, in metres.
pub(crate) const DEFAULT_WIDTH: f32 = 8e-5;

/// An effect's strength at the root, at each quarter of the strand and at the tip.
pub type Ramp = [f32; 5];

const LINEAR_RAMP: Ramp = [0.0, 0.25, 0.5, 0.75, 1.0];
const EASE_OUT_RAMP: Ramp = [0.0, 0.7, 1.0, 1.0, 1.0];

/// The shape and styling of a groom's strands. The default leaves imported strands exactly as they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    /// The full width of every strand, in metres. If omitted, it is the file's, or else 0.08 mm.
    #[schemars(range(min = 1e-6, max = 0.1))]
    pub width: Option<f32>,
    /// The random seed for clumps, curls and flyaways.
    pub seed: u32,
    /// The rest pose and cut of grown hair. Strands from a file have their own.
    pub shape: Shape,
    /// Attracts strands into clumps, and into finer sub-clumps within them.
    pub clumps: Clumps,
    /// Winds each clump into a helix.
    pub curl: Curl,
    /// Displaces hair from side to side, in phase with its neighbours.
    pub wave: Wave,
    /// Adds independent noise to every strand.
    pub frizz: Frizz,
    /// Bends a few strands away from the rest.
    pub flyaways: Flyaways,
    /// Shortens strands at random.
    pub length_variation: LengthVariation,
    /// Narrows strands toward their tips.
    pub taper: Taper,
}

/// The drape and cut of grown hair, on a character that is upright and faces +Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Shape {
    /// The length of a strand before it is cut, in metres. Curls and waves wind around an axis of this length.
    #[schemars(range(min = 0.0005, max = 3.0))]
    pub length: f32,
    /// The fraction of that length that the lowest roots lose. Below zero the highest lose it, as on a beard.
    #[schemars(range(min = -1.0, max = 1.0))]
    pub graduation: f32,
    /// Segments in each strand. Curls, waves and frizz add as many more as they need.
    #[schemars(range(min = 1, max = 255))]
    pub segments: u32,
    /// The angle at which combed hair leaves the skin, in degrees.
    #[schemars(range(min = 0.0, max = 90.0))]
    pub lift_degrees: f32,
    /// The downward curvature of a horizontal strand, in radians per metre.
    #[schemars(range(min = 0.0, max = 200.0))]
    pub droop: f32,
    /// The curvature toward the comb direction, in radians per metre.
    #[schemars(range(min = 0.0, max = 200.0))]
    pub lean: f32,
    /// How far the top layer lies from the body, in metres. Hair from higher up lies over hair from lower down.
    #[schemars(range(min = 0.0, max = 0.2))]
    pub volume: f32,
    /// How much neighbouring patches of hair differ in volume and direction.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub tousle: f32,
    /// A point in metres beside the face, at the temple. Hair that is nearer the midline and further forward is
    /// swept aside.
    pub temple: Option<[f32; 3]>,
    /// Hair that meets a shoulder falls in front of it if its z, in metres, is greater than this, and else behind.
    pub shoulder_split: Option<f32>,
    /// The height at which the hair is cut, in metres.
    pub hem: Option<f32>,
    /// How much the hem rises for each metre forward.
    #[schemars(range(min = -3.0, max = 3.0), extend("x-needs" = ["hem"]))]
    pub hem_slope: f32,
    /// The height at which the fringe is cut, in metres.
    pub fringe_hem: Option<f32>,
    /// How far tips turn in toward the body, in metres. Below zero they flick out.
    #[schemars(range(min = -0.1, max = 0.1))]
    pub turn_in: f32,
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            length: 0.25,
            graduation: 0.0,
            segments: 15,
            lift_degrees: 35.0,
            droop: 20.0,
            lean: 0.0,
            volume: 0.015,
            tousle: 0.0,
            temple: None,
            shoulder_split: None,
            hem: None,
            hem_slope: 0.0,
            fringe_hem: None,
            turn_in: 0.0,
        }
    }
}

/// Clumps, and the sub-clumps within them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Clumps {
    /// How strongly strands are attracted to the centre strand of their clump.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub amount: f32,
    /// The width of a clump at the skin, in metres. Each clump curls as a unit.
    #[schemars(range(min = 0.0005, max = 0.5))]
    pub size: f32,
    /// Multiplies the amount, from root to tip.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub ramp: Ramp,
    /// The amplitude of the noise that displaces each clump as a whole, in metres.
    #[schemars(range(min = 0.0, max = 0.1))]
    pub wander: f32,
    /// How strongly strands are attracted to the centre strand of their sub-clump.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub fine_amount: f32,
    /// The width of a sub-clump at the skin, in metres.
    #[schemars(range(min = 0.0005, max = 0.5))]
    pub fine_size: f32,
    /// Multiplies the fine amount, from root to tip.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub fine_ramp: Ramp,
    /// The amplitude of the noise that displaces each sub-clump as a whole, in metres.
    #[schemars(range(min = 0.0, max = 0.1))]
    pub fine_wander: f32,
    /// How much clumps differ in tightness, and how many strands escape them.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub variation: f32,
}

impl Default for Clumps {
    fn default() -> Self {
        Self {
            amount: 0.0,
            size: 0.015,
            ramp: [0.0, 0.35, 0.6, 0.8, 1.0],
            wander: 0.0,
            fine_amount: 0.0,
            fine_size: 0.004,
            fine_ramp: [0.0, 0.6, 0.8, 0.9, 1.0],
            fine_wander: 0.0,
            variation: 0.3,
        }
    }
}

/// A helix around each clump's axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Curl {
    /// In metres.
    #[schemars(range(min = 0.0, max = 0.1))]
    pub radius: f32,
    /// The length of one turn along the axis, in metres.
    #[schemars(range(min = 0.001, max = 1.0))]
    pub period: f32,
    /// How much radius and period vary between clumps and along them.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub variation: f32,
    /// How much the sub-clumps of a clump differ in phase. At 1 each curls independently.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub scatter: f32,
    /// Multiplies the radius, from root to tip.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub ramp: Ramp,
}

impl Default for Curl {
    fn default() -> Self {
        Self { radius: 0.0, period: 0.03, variation: 0.3, scatter: 0.1, ramp: EASE_OUT_RAMP }
    }
}

/// A flat wave that neighbouring clumps share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Wave {
    /// In metres.
    #[schemars(range(min = 0.0, max = 0.1))]
    pub amplitude: f32,
    /// The length of one wave, in metres.
    #[schemars(range(min = 0.001, max = 1.0))]
    pub period: f32,
    /// How much clumps differ in phase and amplitude.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub variation: f32,
    /// Multiplies the amplitude, from root to tip.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub ramp: Ramp,
}

impl Default for Wave {
    fn default() -> Self {
        Self { amplitude: 0.0, period: 0.1, variation: 0.3, ramp: EASE_OUT_RAMP }
    }
}

/// Noise along every strand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Frizz {
    /// In metres.
    #[schemars(range(min = 0.0, max = 0.05))]
    pub amplitude: f32,
    /// The length of one kink, in metres.
    #[schemars(range(min = 0.001, max = 1.0))]
    pub period: f32,
    /// Multiplies the amplitude, from root to tip.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub ramp: Ramp,
}

impl Default for Frizz {
    fn default() -> Self {
        Self { amplitude: 0.0, period: 0.05, ramp: [0.0, 0.5, 0.7, 0.85, 1.0] }
    }
}

/// Strands that arch away from the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Flyaways {
    /// The fraction of strands that are flyaways.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub share: f32,
    /// How far they are displaced, in metres.
    #[schemars(range(min = 0.0, max = 0.2))]
    pub amplitude: f32,
    /// Multiplies the amplitude, from root to tip.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub ramp: Ramp,
}

impl Default for Flyaways {
    fn default() -> Self {
        Self { share: 0.0, amplitude: 0.015, ramp: [0.0, 0.4, 0.65, 0.85, 1.0] }
    }
}

/// Random shortening of strands and clumps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LengthVariation {
    /// The maximum fraction of its length that a single strand loses.
    #[schemars(range(min = 0.0, max = 0.95))]
    pub amount: f32,
    /// The maximum fraction that a whole clump loses.
    #[schemars(range(min = 0.0, max = 0.95))]
    pub per_lock: f32,
    /// The probability density of strand lengths, from the shortest to the full length.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub ramp: Ramp,
}

impl Default for LengthVariation {
    fn default() -> Self {
        Self { amount: 0.0, per_lock: 0.0, ramp: LINEAR_RAMP }
    }
}

/// The narrowing of strands toward their tips.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Taper {
    /// The fraction of its width that a strand loses.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub amount: f32,
    /// Multiplies the amount, from root to tip.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    pub ramp: Ramp,
}

impl Default for Taper {
    fn default() -> Self {
        Self { amount: 0.0, ramp: [0.0, 0.0, 0.1, 0.35, 1.0] }
    }
}

/// The plane `y = height + slope * z` below which hair is cut.
#[derive(Clone, Copy)]
pub(crate) struct Hem {
    pub height: f32,
    pub slope: f32,
}

impl Shape {
    /// The hem that cuts the strand at `root`, if any.
    pub(crate) fn select_hem(&self, root: &Root) -> Option<Hem> {
        match self.fringe_hem.filter(|_| root.region == FRINGE_REGION) {
            Some(height) => Some(Hem { height, slope: 0.0 }),
            None => self.hem.map(|height| Hem { height, slope: self.hem_slope }),
        }
    }

    /// The minimum height, in metres, at which the hem can cut the strand at `root`.
    pub(crate) fn compute_min_cut_height(&self, root: &Root) -> Option<f32> {
        let Hem { height, slope } = self.select_hem(root)?;
        Some(height + slope * root.position.z - slope.abs() * 0.5 * self.length)
    }
}

impl Style {
    /// Whether any effect needs strands to be assigned to clumps.
    pub(crate) fn uses_clumps(&self) -> bool {
        let clumps = &self.clumps;
        let amounts = [clumps.amount, clumps.fine_amount, clumps.wander, clumps.fine_wander];
        amounts
            .into_iter()
            .chain([self.curl.radius, self.wave.amplitude, self.length_variation.per_lock])
            .any(|amount| amount > 0.0)
    }

    /// Whether any effect changes the position or width of a point.
    pub(crate) fn modifies_points(&self) -> bool {
        let amounts = [self.frizz.amplitude, self.flyaways.share, self.length_variation.amount, self.taper.amount];
        self.uses_clumps() || amounts.iter().any(|&amount| amount > 0.0)
    }

    /// The minimum period, in metres, of the enabled oscillating effects. That of frizz counts double, because a kink
    /// needs fewer points than a turn of a helix.
    pub(crate) fn compute_min_period(&self) -> Option<f32> {
        let Self { curl, wave, frizz, .. } = self;
        let effects = [
            (curl.radius, curl.period * (1.0 - 0.3 * curl.variation)),
            (wave.amplitude, 0.7 * wave.period),
            (frizz.amplitude, 2.0 * frizz.period),
        ];
        effects.into_iter().filter(|&(amplitude, _)| amplitude > 0.0).map(|(_, period)| period).reduce(f32::min)
    }

    /// How far styling can move a point, in metres, with the shaders' random factors at their maxima.
    pub(crate) fn compute_max_displacement(&self) -> f32 {
        let clumps = &self.clumps;
        let clumping = 2.5 * (clumps.amount * clumps.size + clumps.fine_amount * clumps.fine_size);
        let flyaway = if self.flyaways.share > 0.0 { 2.0 * self.flyaways.amplitude } else { 0.0 };
        let oscillation = self.curl.radius * (1.0 + 1.6 * self.curl.variation)
            + self.wave.amplitude * (1.0 + 1.4 * self.wave.variation);
        let noise = 1.5 * (clumps.wander + clumps.fine_wander) + 6.0 * self.frizz.amplitude;
        clumping + flyaway + oscillation + noise + self.shape.turn_in.abs()
    }
}

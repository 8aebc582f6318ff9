//! The comb direction field: a constant direction, a whorl around a crown, a parting and a fringe.

use glam::{Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::random::Random;

/// The distance from the crown, in metres, at which the whorl's swirl angle has decayed to 1/e.
const WHORL_RADIUS: f32 = 0.03;
/// The distance, in metres, added between the two sides of a parting in the nearest-guide search.
const PARTING_GAP: f32 = 0.05;
/// Roots within this many metres of the parting or the crown may be combed across it, which covers the skin.
const CROSSOVER_DISTANCE: f32 = 0.005;

/// How hair is combed along the skin, on a character that is upright and faces +Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Combing {
    /// The comb direction. With a crown or a comb map, its length is its weight relative to theirs.
    #[schemars(inner(range(min = -10.0, max = 10.0)))]
    pub direction: [f32; 3],
    /// Mirrors the direction where x is negative, as for eyebrows.
    pub mirror: bool,
    /// The point, in metres, that hair is combed away from.
    pub crown: Option<[f32; 3]>,
    /// The rotation of the hair around the crown, in degrees.
    #[schemars(range(min = -90.0, max = 90.0), extend("x-needs" = ["crown"]))]
    pub swirl_degrees: f32,
    /// The point, in metres, where a parting from the crown meets the hairline.
    #[schemars(extend("x-needs" = ["crown"]))]
    pub parting: Option<[f32; 3]>,
    /// The apex, in metres, of a wedge of hair that is combed forward into a fringe.
    pub fringe: Option<[f32; 3]>,
    /// The angle of that wedge, in degrees.
    #[schemars(range(min = 0.0, max = 180.0), extend("x-needs" = ["fringe"]))]
    pub fringe_degrees: f32,
}

impl Default for Combing {
    fn default() -> Self {
        Self {
            direction: [0.0; 3],
            mirror: false,
            crown: None,
            swirl_degrees: 0.0,
            parting: None,
            fringe: None,
            fringe_degrees: 80.0,
        }
    }
}

/// The comb field at one root.
pub(super) struct CombSample {
    /// Tangent to the skin. Its length is the comb strength.
    pub direction: Vec3,
    /// A fourth coordinate for the nearest-guide search, in metres, that separates the two sides of the parting.
    pub parting_coordinate: f32,
    pub is_fringe: bool,
}

impl Combing {
    pub(super) fn sample_field(&self, root: Vec3, normal: Vec3, mut random: Random) -> CombSample {
        let project_on_skin = |direction: Vec3| direction.reject_from_normalized(normal);
        // Hair is combed outward on top of the head, and down where the skin is steep.
        let comb_outward = |outward: Vec3| {
            let outward_weight = (normal.y * 2.0 + 0.2).clamp(0.0, 1.0);
            (project_on_skin(outward.normalize_or_zero()) * outward_weight + project_on_skin(Vec3::NEG_Y) * 0.5)
                .normalize_or_zero()
        };
        if let Some(from_apex) = self.fringe.map(|apex| (root - Vec3::from(apex)).with_y(0.0))
            && from_apex.x.abs().atan2(from_apex.z) < 0.5 * self.fringe_degrees.to_radians()
        {
            let fanned = from_apex.normalize_or_zero() + Vec3::Z * 0.5;
            return CombSample { direction: comb_outward(fanned), parting_coordinate: 0.0, is_fringe: true };
        }
        let mirror = if self.mirror && root.x < 0.0 { Vec3::new(-1.0, 1.0, 1.0) } else { Vec3::ONE };
        let mut sample = CombSample {
            direction: project_on_skin(Vec3::from(self.direction) * mirror),
            parting_coordinate: 0.0,
            is_fringe: false,
        };
        let Some(crown) = self.crown.map(Vec3::from) else { return sample };
        let mut jitter = || CROSSOVER_DISTANCE * (2.0 * random.next_f32() - 1.0).powi(3);
        let mut outward = (root - crown).with_y(0.0) + Vec3::new(jitter(), 0.0, 2.0 * jitter());
        if let Some(forward) = self.parting.and_then(|front| (Vec3::from(front) - crown).with_y(0.0).try_normalize()) {
            let lateral = Vec3::Y.cross(forward);
            let forward_distance = outward.dot(forward);
            let lateral_distance = outward.dot(lateral) + compute_parting_offset(forward_distance);
            outward = lateral * lateral_distance + forward * forward_distance.min(0.0);
            sample.parting_coordinate =
                0.5 * PARTING_GAP * lateral_distance.signum() * (1.0 + forward_distance / 0.01).clamp(0.0, 1.0);
        }
        let swirl = self.swirl_degrees.to_radians() * (-root.distance(crown) / WHORL_RADIUS).exp();
        sample.direction += Quat::from_axis_angle(normal, swirl) * comb_outward(outward);
        sample
    }
}

/// The lateral deviation of the parting from a straight line at `distance` from the crown. Both are in metres.
fn compute_parting_offset(distance: f32) -> f32 {
    0.0007 * (distance * 170.0).sin() + 0.0005 * (distance * 430.0 + 1.0).sin()
}

//! Warnings about files whose units or axes appear to differ from the scene's. The files are loaded unchanged.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rayon::prelude::*;

use super::character::Character;
use super::{GroomSettings, SceneFile};
use crate::Groom;
use crate::geometry::{Aabb, Mesh};

/// In metres: from a bee to a mammoth.
const PLAUSIBLE_CHARACTER_SIZES: RangeInclusive<f32> = 0.01..=8.0;
/// The largest plausible extent of the roots of a groom without a character, in metres.
const MAX_ROOT_EXTENT: f32 = 5.0;
/// The largest plausible mean distance from the roots to the skin, as a fraction of the character's size.
const MAX_RELATIVE_ROOT_DISTANCE: f32 = 0.05;

pub(super) fn collect_scale_warnings(
    file: &SceneFile,
    character: Option<&Character>,
    grooms: &[Arc<Groom>],
) -> Vec<String> {
    let mesh = character.map(|character| &*character.mesh);
    let path = file.character.as_ref().and_then(|settings| settings.file.as_ref());
    if let Some((path, character_size)) = path.zip(mesh.map(|mesh| compute_max_extent(mesh.bounds())))
        && !PLAUSIBLE_CHARACTER_SIZES.contains(&character_size)
    {
        let hair_clause = grooms.first().map(|groom| format!(" and its hair is {:.3} m long", groom.mean_length()));
        return vec![format!(
            "{}: the character is {character_size:.3} m across{}; check `scale` under [character], which is 0.01 for a \
             file in centimetres",
            path.display(),
            hair_clause.unwrap_or_default()
        )];
    }
    file.grooms.iter().zip(grooms).filter_map(|(settings, groom)| check_groom_scale(settings, groom, mesh)).collect()
}

fn check_groom_scale(settings: &GroomSettings, groom: &Groom, mesh: Option<&Mesh>) -> Option<String> {
    let path = settings.file.as_ref()?.display();
    let roots = groom.layout().roots();
    let Some(mesh) = mesh else {
        let root_extent = compute_max_extent(Aabb::from_par_points(roots.par_iter().map(|root| root.position)));
        return (root_extent > MAX_ROOT_EXTENT)
            .then(|| format!("{path}: its roots spread over {root_extent:.0} m; check its `scale` and `up`"));
    };
    let distances =
        roots.iter().map(|root| root.position.distance(root.surface_point.interpolate(mesh, &mesh.positions)));
    let mean_distance = distances.sum::<f32>() / roots.len() as f32;
    let hair_size = compute_max_extent(groom.tight_bounds());
    let character_size = compute_max_extent(mesh.bounds());
    (mean_distance > MAX_RELATIVE_ROOT_DISTANCE * character_size).then(|| {
        format!(
            "{path}: its roots lie {mean_distance:.3} m from the character on average; the hair is {hair_size:.3} m \
             across and the character {character_size:.3} m, so check `scale` and `up` of both"
        )
    })
}

fn compute_max_extent(bounds: impl Into<Aabb>) -> f32 {
    bounds.into().size().max_element()
}

//! Builds a scene's collision geometry: the character's signed distance field, and capsule colliders.

use std::sync::Arc;

use glam::Vec3;

use super::cache::Cache;
use super::character::Character;
use super::error::SettingContext;
use super::{ColliderSettings, Collision, SceneError, SceneFile};
use crate::Collider;
use crate::geometry::{Aabb, DistanceField, Mesh, TriangleBvh};

/// The minimum margin that the distance field covers around the mesh, in metres. It applies up to human size.
const MIN_FIELD_MARGIN: f32 = 0.04;
/// The approximate number of grid nodes in a distance field.
const FIELD_NODE_COUNT: f32 = 1e6;

/// Builds the distance field of the region of `character` that hair within `hair_bounds` can touch.
pub(super) fn build_distance_field(
    character: &Arc<Character>,
    hair_bounds: Aabb,
    cache: &mut Cache,
) -> Arc<DistanceField> {
    let mesh_bounds = Aabb::from(character.mesh.bounds());
    let mesh_size = mesh_bounds.size().max_element();
    let margin = MIN_FIELD_MARGIN.max(0.02 * mesh_size);
    // The bounds are snapped outward, so that a small change of style reuses the cached field.
    let step = (mesh_size / 8.0).max(margin);
    let clamp_to_mesh = |corner: Vec3| corner.clamp(mesh_bounds.min - margin, mesh_bounds.max + margin);
    let bounds = Aabb {
        min: clamp_to_mesh((hair_bounds.min / step - 0.5).floor() * step),
        max: clamp_to_mesh((hair_bounds.max / step + 0.5).ceil() * step),
    };
    let extent = bounds.size().max(Vec3::splat(margin));
    let cell_size = (extent.element_product() / FIELD_NODE_COUNT).cbrt();
    cache.get_or_insert_with((Arc::as_ptr(character), bounds), || {
        DistanceField::from_mesh(&character.mesh, [bounds.min, bounds.min + extent], cell_size)
    })
}

/// Builds the scene's explicit colliders. With `collision = "capsules"`, adds fitted capsules unless the scene has a
/// collider that is not a pin.
pub(super) fn build_colliders(
    file: &SceneFile,
    character: Option<&Arc<Character>>,
    cache: &mut Cache,
) -> Result<Vec<Collider>, SceneError> {
    let build = |(index, settings): (usize, &ColliderSettings)| {
        build_collider(settings, character, cache).map_err(|error| error.with_parent(index).with_parent("collider"))
    };
    let mut colliders: Vec<Collider> = file.colliders.iter().enumerate().map(build).collect::<Result<_, _>>()?;
    let uses_capsules = file.character.as_ref().is_some_and(|settings| settings.collision == Collision::Capsules);
    if let Some(character) = character.filter(|_| uses_capsules && colliders.iter().all(|collider| collider.pins)) {
        let capsules = cache.get_or_insert_with(Arc::as_ptr(character), || character.fit_capsules());
        colliders.extend(capsules.iter().map(|capsule| Collider {
            joint: Some(capsule.joint),
            ..Collider::capsule(capsule.ends[0], capsule.ends[1], capsule.radius)
        }));
    }
    Ok(colliders)
}

fn build_collider(
    settings: &ColliderSettings,
    character: Option<&Arc<Character>>,
    cache: &mut Cache,
) -> Result<Collider, SceneError> {
    let start = Vec3::from(settings.centre);
    let end = settings.end.map_or(start, Vec3::from);
    let find_named_joint = |name: &String| {
        let character = character.ok_or_else(|| format!("{name:?} requires a [character]")).with_key("joint")?;
        character.find_joint(name).with_key("joint")
    };
    let find_pin_joint = || {
        let character = character.filter(|_| settings.pins)?;
        let bvh = cache.get_or_insert_with(Arc::as_ptr(character), || TriangleBvh::new(&character.mesh));
        find_nearest_joint(&character.mesh, &bvh, start.midpoint(end))
    };
    Ok(Collider {
        joint: settings.joint.as_ref().map(find_named_joint).transpose()?.or_else(find_pin_joint),
        pins: settings.pins,
        friction: settings.friction,
        ..Collider::capsule(start, end, settings.radius)
    })
}

/// The joint with the largest skin weight at the surface point nearest to `point`.
fn find_nearest_joint(mesh: &Mesh, bvh: &TriangleBvh, point: Vec3) -> Option<usize> {
    let nearest = bvh.find_nearest(point);
    let vertex = mesh.triangles[nearest.triangle as usize][nearest.barycentrics.max_position()];
    Some(mesh.skin.as_ref()?[vertex as usize].dominant_joint().into())
}

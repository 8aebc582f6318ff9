//! Converts between affine transforms and similarities (rotation, translation and uniform scale).

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::shaders::Similarity;

/// The similarity about `pivot` that is nearest to `transform`. A singular transform gives a tiny positive scale.
pub(crate) fn fit_similarity(transform: Affine3A, pivot: Vec3) -> Similarity {
    let axes = Mat3::from(transform.matrix3);
    let position = transform.transform_point3(pivot);
    let determinant = axes.determinant();
    if determinant.abs() < 1e-24 {
        return Similarity { rotation: Quat::IDENTITY.into(), position, scale: 1e-8 };
    }
    let x = axes.x_axis.normalize() * determinant.signum();
    let z = axes.x_axis.cross(axes.y_axis).normalize();
    let rotation = Quat::from_rotation_axes(x, z.cross(x), z).normalize().into();
    Similarity { rotation, position, scale: determinant.cbrt() }
}

pub(crate) fn similarity_to_affine(similarity: Similarity, pivot: Vec3) -> Affine3A {
    let axes = Mat3::from_quat(Quat::from_array(similarity.rotation)) * similarity.scale;
    Affine3A::from_mat3_translation(axes, similarity.position - axes * pivot)
}

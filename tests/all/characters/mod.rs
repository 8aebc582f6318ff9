//! Characters, and spatial queries on meshes.

mod built_in;
mod gltf;
mod obj;
mod queries;

use cowlick::scene::character::Character;
use glam::Vec3;

/// Applies morph targets and linear blend skinning at the time `seconds`.
fn compute_posed_positions(character: &Character, animations: &[usize], seconds: f64) -> Vec<Vec3> {
    let mesh = &character.mesh;
    let pose = character.pose(animations, seconds);
    let skin_vertex = |(index, skin): (usize, &cowlick::groom::Skin)| {
        let morphs = mesh.morphs.iter().zip(&pose.morph_weights).map(|(offsets, &weight)| offsets[index] * weight);
        let morphed = mesh.positions[index] + morphs.sum::<Vec3>();
        (0..4).map(|i| pose.joints[usize::from(skin.joints[i])].transform_point3(morphed) * skin.weights[i]).sum()
    };
    mesh.skin.iter().flatten().enumerate().map(skin_vertex).collect()
}

#[track_caller]
fn assert_near(actual: Vec3, expected: [f32; 3]) {
    assert!(actual.abs_diff_eq(expected.into(), 1e-5), "expected {expected:?}, got {actual}");
}

//! The generated characters.

use std::collections::HashMap;

use cowlick::scene::character::BuiltInCharacter::{self, Bust, Creature, Man, Sphere};
use cowlick::scene::character::Character;
use glam::{Affine3A, Vec3};

use super::compute_posed_positions;

const ALL_KINDS: [BuiltInCharacter; 4] = [Sphere, Bust, Man, Creature];

#[test]
fn every_mesh_is_watertight_with_outward_winding() {
    for name in ALL_KINDS {
        let mesh = Character::built_in(name).mesh;
        let mut edges = HashMap::<_, i32>::new();
        let mut volume = 0.0;
        for (index, &[a, b, c]) in mesh.triangles.iter().enumerate() {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *edges.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
            }
            let [a, b, c] = mesh.corners(index);
            volume += a.cross(b).dot(c) / 6.0;
        }
        assert!(edges.values().all(|&balance| balance == 0), "{name:?} has a boundary edge");
        assert!(volume > 0.0 && mesh.triangles.len() <= 60_000, "{name:?}");
        assert!(mesh.normals.iter().all(|normal| normal.is_normalized()), "{name:?}");
        assert!(
            mesh.skin.iter().flatten().all(|skin| (skin.weights.iter().sum::<f32>() - 1.0).abs() < 1e-5),
            "{name:?}"
        );
    }
}

#[test]
fn every_animation_starts_and_ends_in_the_rest_pose() {
    for character in ALL_KINDS.map(Character::built_in) {
        for (index, animation) in character.animations.iter().enumerate() {
            let max_displacement_at = |time_fraction: f64| {
                let positions =
                    compute_posed_positions(&character, &[index], time_fraction * f64::from(animation.duration));
                positions.iter().zip(&character.mesh.positions).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
            };
            assert!(
                max_displacement_at(0.0) < 1e-6
                    && max_displacement_at(0.999) < 1e-4
                    && max_displacement_at(0.26) > 0.005,
                "{}",
                animation.name
            );
        }
    }
}

#[test]
fn bust_masks_cover_their_regions_and_are_skinned_only_to_the_head() {
    let bust = Character::built_in(Bust);
    let mesh = &bust.mesh;
    let head = bust.find_joint("head").unwrap();
    let probes = [("scalp", [0.0, 0.112, 0.0]), ("beard", [0.0, -0.097, 0.09]), ("brows", [0.03, 0.02, 0.078])];
    for (name, _) in probes {
        let mask = mesh.attribute(name).unwrap();
        for (other, position) in probes {
            let distance = |&vertex: &usize| mesh.positions[vertex].distance(Vec3::from(position));
            let nearest = (0..mask.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
            assert_eq!(mask[nearest].x.round(), f32::from(name == other), "{name:?} at the {other}");
        }
        for (_, skin) in mask.iter().zip(mesh.skin.iter().flatten()).filter(|(density, _)| density.x > 0.0) {
            assert!(usize::from(skin.joints[0]) == head && skin.weights[0] == 1.0, "{name:?}: {skin:?}");
        }
    }
    assert!(bust.find_joint("tail").unwrap_err().to_string().contains(r#"["chest", "neck", "head"]"#));
}

#[test]
fn fitted_capsules_match_the_radius_and_principal_axis() {
    let sphere = Character::built_in(Sphere).fit_capsules()[0];
    assert!((sphere.radius - 0.1).abs() < 1e-3 && sphere.ends.iter().all(|end| end.length() < 1e-3), "{sphere:?}");
    let stretched =
        Character::built_in(Sphere).transformed(Affine3A::from_scale(Vec3::new(3.0, 1.0, 1.0))).fit_capsules()[0];
    assert!((0.08..0.1).contains(&stretched.radius), "{stretched:?}");
    assert!(
        stretched.ends.iter().all(|end| end.abs().abs_diff_eq(Vec3::X * (0.3 - stretched.radius), 2e-3)),
        "{stretched:?}"
    );
}

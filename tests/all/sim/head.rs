//! The built-in bust with long hair, and a CPU reference for its skinning.

use std::sync::LazyLock;

use cowlick::groom::{DistanceField, Growth, Textures, TriangleBvh};
use cowlick::scene::character::{BuiltInCharacter, Character};
use cowlick::{Pose, Surface};
use serde_json::{from_value, json};

use super::*;

pub const HAIR_LENGTH: f32 = 0.3;

pub static BUST: LazyLock<Character> = LazyLock::new(|| Character::built_in(BuiltInCharacter::Bust));
static FIELD: LazyLock<DistanceField> = LazyLock::new(|| {
    let [min, max] = BUST.mesh.bounds();
    DistanceField::from_mesh(&BUST.mesh, [min - 0.04, max + 0.04], 0.004)
});

impl Fixture {
    /// The strands are widened to the total volume of 100,000 strands, and keep a real fibre's stiffness.
    pub fn add_head(&mut self, strand_count: u32, physics: Physics) -> &mut Instance {
        let physics = Physics { fibre_radius: physics.fibre_radius.or(Some(STRAND_WIDTH / 2.0)), ..physics };
        let growth: Growth = from_value(json!({"strands": strand_count, "maps": {"density": {"attribute": "scalp"}},
            "comb": {"crown": [0.0, 0.1, -0.05], "parting": [0.0, 0.068, 0.072], "direction": [0, 0, -0.2]}}))
        .unwrap();
        let style: Style = from_value(
            json!({"width": STRAND_WIDTH * (1e5 / strand_count as f32).sqrt(), "shape": {"length": HAIR_LENGTH,
            "segments": physics.segments, "lift_degrees": 40, "droop": 45, "lean": 60,
            "temple": [0.062, 0.03, 0.045]}}),
        )
        .unwrap();
        let layout = Layout::grow(&BUST.mesh, &growth, &Textures::new(), &physics.guides()).unwrap();
        let groom = Groom::new(self.device.gpu(), Arc::new(layout), &style, Some(&FIELD)).unwrap();
        let mut instance = Instance::new(vec![Part::new(Arc::new(groom), physics, Material::default())]);
        instance.surface = Some(Arc::new(Surface::new(self.device.gpu(), BUST.mesh.clone(), Some(&FIELD)).unwrap()));
        self.instances.push_mut(instance)
    }

    /// Adds an instance with the same grooms, settings and colliders as the first.
    pub fn duplicate_first_instance(&mut self) -> &mut Instance {
        let first = &self.instances[0];
        let clone_part = |part: &Part| Part::new(part.groom.clone(), part.physics.clone(), Material::default());
        let mut instance = Instance::new(first.parts.iter().map(clone_part).collect());
        instance.surface = first.surface.clone();
        instance.colliders = first.colliders.clone();
        self.instances.push_mut(instance)
    }

    /// Steps to the end of a frame of one of the bust's animations.
    pub fn step_animation(&mut self, animation: &str, frame: u32, frame_rate: u32) {
        let pose = BUST.pose(&[BUST.find_animation(animation).unwrap()], f64::from(frame) / f64::from(frame_rate));
        self.instances.iter_mut().for_each(|instance| instance.pose = pose.clone());
        self.step(if frame == 0 { 0.0 } else { 1.0 / frame_rate as f32 });
    }
}

/// Linear blend skinning after morphs.
pub fn skin_mesh(mesh: &Mesh, pose: &Pose) -> Mesh {
    let skin_vertex = |(vertex, &rest): (usize, &Vec3)| {
        let morphs = mesh.morphs.iter().zip(&pose.morph_weights);
        let morphed = morphs.fold(rest, |sum, (morph, &weight)| sum + morph[vertex] * weight);
        let Some(skin) = mesh.skin.as_ref().filter(|_| !pose.joints.is_empty()) else { return morphed };
        let joints = skin[vertex].joints.into_iter().zip(skin[vertex].weights);
        joints.map(|(joint, weight)| pose.joints[joint as usize].transform_point3(morphed) * weight).sum()
    };
    Mesh { positions: mesh.positions.iter().enumerate().map(skin_vertex).collect(), ..mesh.clone() }
}

/// The penetration depth of each point in the posed bust, or zero outside it.
pub fn compute_penetrations(pose: &Pose, polylines: &[Vec<Vec3>]) -> Vec<f32> {
    let mesh = skin_mesh(&BUST.mesh, pose);
    let bvh = TriangleBvh::new(&mesh);
    let normals = mesh.compute_smooth_normals();
    let compute_penetration = |&point: &Vec3| {
        let nearest = bvh.find_nearest(point);
        let corners = mesh.triangles[nearest.triangle as usize].into_iter().zip(nearest.barycentrics.to_array());
        let normal: Vec3 = corners.map(|(vertex, weight)| normals[vertex as usize] * weight).sum();
        if normal.dot(point - nearest.point) < 0.0 { nearest.distance } else { 0.0 }
    };
    polylines.iter().flatten().map(compute_penetration).collect()
}

pub fn make_all_guides_physics() -> Physics {
    Physics { guide_ratio: 1, ..Physics::default() }
}

pub fn compute_mean_distance(a: &[Vec<Vec3>], b: &[Vec<Vec3>]) -> f32 {
    let distances: Vec<f32> = a.iter().flatten().zip(b.iter().flatten()).map(|(a, b)| a.distance(*b)).collect();
    distances.iter().sum::<f32>() / distances.len() as f32
}

pub fn extract_tips(polylines: &[Vec<Vec3>]) -> Polylines {
    polylines.iter().map(|polyline| polyline[polyline.len() - 1..].to_vec()).collect()
}

//! A character's GPU resources, and its instances in this frame.

use std::collections::BTreeMap;
use std::sync::Arc;

use ash::vk;
use glam::{Affine3A, BVec3, DAffine3, DMat4, DVec3, UVec2, Vec3};

use super::ambient_occlusion::bake_sky_visibility;
use crate::geometry::Aabb;
use crate::gpu::{Address, Binding, Buffer, Filter, Gpu, Graphics, Image, Pass, Recorder};
use crate::offline::shaders::{CharacterInstance, CharacterPush, VertexAttributes};
use crate::scene::character::{Character, Part};
use crate::{Camera, Instance, Result};

pub struct GpuCharacter {
    pub source: Arc<Character>,
    attributes: Buffer<VertexAttributes>,
    /// The index buffer and base colour texture of each of the character's parts.
    parts: Vec<(Buffer<[u32; 3]>, Arc<Image>)>,
    /// For each joint that has any weight, the bind-pose bounds of its vertices under any one morph target.
    joint_bounds: BTreeMap<u16, Aabb>,
    /// This frame's array of [`CharacterInstance`].
    instances: Address,
    instance_count: u32,
    /// The origin of render space, in world space.
    pub origin: DVec3,
    /// Points in render space whose convex hull contains all instances.
    pub hull_points: Vec<Vec3>,
}

impl GpuCharacter {
    pub fn new(gpu: &Gpu, character: &Arc<Character>) -> Result<Self> {
        let mesh = &character.mesh;
        let colours = mesh.attribute(Character::VERTEX_COLOUR);
        let sky_visibility = bake_sky_visibility(mesh);
        let mut attributes = Vec::new();
        let mut joint_bounds = BTreeMap::new();
        for (index, skin) in mesh.skin.iter().flatten().enumerate() {
            let position = mesh.positions[index];
            attributes.push(VertexAttributes {
                uv: mesh.uvs.as_ref().map(|uvs| uvs[index]).unwrap_or_default(),
                colour: colours.map_or(Vec3::ONE, |colours| colours[index].truncate()),
                sky_visibility: sky_visibility[index],
            });
            let morph_extent = mesh.morphs.iter().map(|offsets| offsets[index].abs()).fold(Vec3::ZERO, Vec3::max);
            for (joint, _) in skin.joints.into_iter().zip(skin.weights).filter(|&(_, weight)| weight > 0.0) {
                let bounds = joint_bounds.entry(joint).or_insert(Aabb::from_point(position));
                *bounds = bounds.union(Aabb { min: position - morph_extent, max: position + morph_extent });
            }
        }
        let get_texture_id = |part: &Part| part.texture.as_ref().map(Arc::as_ptr);
        let mut parts: Vec<(_, Arc<Image>)> = Vec::new();
        for part in &character.parts {
            let triangles = &mesh.triangles[part.triangles.start as usize..part.triangles.end as usize];
            let mut uploaded = parts.iter().zip(&character.parts);
            let texture = match uploaded.find(|(_, other)| get_texture_id(other) == get_texture_id(part)) {
                Some(((_, texture), _)) => texture.clone(),
                None => Arc::new(upload_texture(gpu, part)?),
            };
            parts.push((gpu.buffer_from("stage triangles", triangles)?, texture));
        }
        Ok(Self {
            source: character.clone(),
            attributes: gpu.buffer_from("stage vertex attributes", &attributes)?,
            parts,
            joint_bounds,
            instances: Address::default(),
            instance_count: 0,
            origin: DVec3::ZERO,
            hull_points: Vec::new(),
        })
    }

    /// Uploads a character instance for each of `instances` that has been simulated.
    pub fn update_instances(&mut self, recorder: &Recorder, instances: &[Instance]) -> Result<()> {
        self.origin = instances.first().map_or(DVec3::ZERO, |instance| instance.transform.translation);
        self.hull_points.clear();
        let mut table = Vec::new();
        for (instance, posed) in instances.iter().filter_map(|instance| Some((instance, instance.posed()?))) {
            let origin = (posed.origin - self.origin).as_vec3();
            table.push(CharacterInstance { positions: posed.positions, normals: posed.normals, origin, padding: 0 });
            let render_from_model = (DAffine3::from_translation(-self.origin) * instance.transform).as_affine3a();
            for (&joint, &Aabb { min, max }) in &self.joint_bounds {
                let model_from_bind = instance.pose.joints.get(usize::from(joint)).unwrap_or(&Affine3A::IDENTITY);
                let render_from_bind = render_from_model * *model_from_bind;
                let get_corner =
                    |bits: u32| Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), max, min);
                self.hull_points.extend((0..8).map(|bits| render_from_bind.transform_point3(get_corner(bits))));
            }
        }
        self.instances = recorder.upload(&table)?;
        self.instance_count = table.len() as u32;
        Ok(())
    }

    /// Records one instanced draw per part.
    pub fn draw(&self, pass: &Pass, clip_from_world: DMat4, select_pipeline: impl Fn(&Part) -> Graphics) -> Result<()> {
        let clip_from_render = (clip_from_world * DMat4::from_translation(self.origin)).as_mat4();
        for (part, (triangles, texture)) in self.source.parts.iter().zip(&self.parts) {
            let push = CharacterPush {
                clip_from_render: clip_from_render.to_cols_array(),
                instances: self.instances,
                attributes: self.attributes.address(),
                colour: part.colour,
                roughness: part.roughness,
                alpha_cutoff: part.alpha_cutoff,
                uses_vertex_colour: part.uses_vertex_colour.into(),
            };
            pass.bind_graphics_images(&[Binding::Sampled(0, texture.view(), Filter::LinearRepeat)]);
            pass.draw(select_pipeline(part), &push, Some(triangles), u32::MAX, self.instance_count)?;
        }
        Ok(())
    }
}

/// The view-projection matrix in double precision, for [`GpuCharacter::draw`].
pub fn compute_clip_from_world(camera: &Camera) -> DMat4 {
    camera.clip_from_eye().as_dmat4() * DMat4::from_translation(-camera.eye())
}

/// A part with no texture gets one white texel.
fn upload_texture(gpu: &Gpu, part: &Part) -> Result<Image> {
    let (size, texels) = match &part.texture {
        Some(texture) => (texture.dimensions().into(), texture.as_raw().as_chunks().0),
        None => (UVec2::ONE, &[[u8::MAX; 4]][..]),
    };
    gpu.image_from("stage texture", size, vk::Format::R8G8B8A8_SRGB, texels)
}

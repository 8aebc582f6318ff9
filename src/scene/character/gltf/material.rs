//! Reads the base colour and roughness of glTF materials.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use gltf::json::material::AlphaMode;
use gltf::json::validation::Checked;
use gltf::json::{Index, Material};
use image::RgbaImage;
use serde::Deserialize;

use super::file::GltfFile;
use crate::scene::character::Part;
use crate::scene::character::error::ReadError;

/// Caches decoded images by their index in the file.
#[derive(Default)]
pub struct MaterialReader {
    images: HashMap<usize, Arc<RgbaImage>>,
}

/// The texture coordinate set that a material samples, and its UV transform.
#[derive(Default)]
pub struct UvMapping {
    pub set: u32,
    pub transform: Affine2,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: Vec2,
    rotation: f32,
    scale: Option<Vec2>,
    tex_coord: Option<u32>,
}

impl MaterialReader {
    pub fn read_material(
        &mut self,
        file: &GltfFile,
        index: Option<Index<Material>>,
    ) -> Result<(Part, UvMapping), ReadError> {
        let Some(index) = index else { return Ok(Default::default()) };
        let material = file.get(index)?;
        let pbr = &material.pbr_metallic_roughness;
        let mut part = Part {
            colour: Vec3::from_slice(&pbr.base_color_factor.0).clamp(Vec3::ZERO, Vec3::ONE),
            alpha_cutoff: match material.alpha_mode {
                Checked::Valid(AlphaMode::Mask | AlphaMode::Blend) => material.alpha_cutoff.unwrap_or_default().0,
                _ => 0.0,
            },
            ..Part::default()
        };
        if pbr.metallic_roughness_texture.is_none() {
            part.roughness = pbr.roughness_factor.0.clamp(0.0, 1.0);
        }
        let Some(texture) = &pbr.base_color_texture else { return Ok((part, UvMapping::default())) };
        let image = file.get(texture.index)?.source;
        part.texture = Some(match self.images.entry(image.value()) {
            Entry::Occupied(cached) => cached.get().clone(),
            Entry::Vacant(slot) => slot.insert(Arc::new(file.read_image(image)?)).clone(),
        });

        let extensions =
            &file.raw["materials"][index.value()]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"];
        let extension: TextureTransform =
            Option::deserialize(&extensions["KHR_texture_transform"])?.unwrap_or_default();
        let transform = Affine2::from_scale_angle_translation(
            extension.scale.unwrap_or(Vec2::ONE),
            -extension.rotation,
            extension.offset,
        );
        Ok((part, UvMapping { set: extension.tex_coord.unwrap_or(texture.tex_coord), transform }))
    }
}

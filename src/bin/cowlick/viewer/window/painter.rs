//! The Vulkan backend for egui: draws its meshes, which include the scene images.

use std::collections::HashMap;

use anyhow::Result;
use ash::vk;
use cowlick::gpu::{Binding, Filter, Gpu, Graphics, Image, ImageView, Recorder};
use egui::epaint::{ClippedPrimitive, ImageData, Primitive};
use egui::{ColorImage, Rect, TextureId, TexturesDelta};
use glam::{UVec2, Vec2};

use super::swapchain::SwapchainImage;
use crate::viewer::shaders::{self, PanelPush, PanelVertex};

const _: () = assert!(size_of::<PanelVertex>() == size_of::<egui::epaint::Vertex>());

#[derive(Default)]
pub struct UiPainter {
    textures: HashMap<TextureId, (ColorImage, Image)>,
    /// Textures that egui freed in the previous frame, which still drew with them.
    freed_texture_ids: Vec<TextureId>,
}

impl UiPainter {
    /// A changed texture is recreated, so frames in flight keep the old image and no wait is needed.
    pub fn update_textures(&mut self, gpu: &Gpu, delta: &mut TexturesDelta) -> Result<()> {
        self.textures.retain(|id, _| !self.freed_texture_ids.contains(id));
        self.freed_texture_ids = delta.free.drain().collect();
        for (id, changes) in std::mem::take(&mut delta.set) {
            let mut texels = self.textures.remove(&id).map(|(texels, _)| texels).unwrap_or_default();
            for change in changes {
                let ImageData::Color(patch) = &change.image;
                let Some([x, y]) = change.pos else {
                    texels.clone_from(patch);
                    continue;
                };
                let width = texels.width();
                for (row, pixels) in patch.pixels().chunks(patch.width().max(1)).enumerate() {
                    texels.pixels_mut()[(y + row) * width + x..][..pixels.len()].copy_from_slice(pixels);
                }
            }
            let size = UVec2::from_array(texels.resolution().map(|length| length as u32));
            let image = gpu.image_from("stage fonts", size, vk::Format::R8G8B8A8_UNORM, texels.pixels())?;
            self.textures.insert(id, (texels, image));
        }
        Ok(())
    }

    /// `TextureId::User(n)` refers to `scene_images[n]`.
    pub fn paint(
        &self,
        recorder: &mut Recorder,
        target: &SwapchainImage,
        shapes: &[ClippedPrimitive],
        pixels_per_point: f32,
        scene_images: &[ImageView],
    ) -> Result<()> {
        let mut draws = Vec::new();
        for shape in shapes {
            let Primitive::Mesh(mesh) = &shape.primitive else { continue };
            let image = match mesh.texture_id {
                TextureId::User(index) => scene_images.get(index as usize).copied(),
                managed => self.textures.get(&managed).map(|(_, image)| image.view()),
            };
            let push = PanelPush {
                vertices: recorder.upload(&mesh.vertices)?,
                indices: recorder.upload(&mesh.indices)?,
                clip_per_point: 2.0 * pixels_per_point / target.size.as_vec2(),
                has_straight_alpha: matches!(mesh.texture_id, TextureId::User(_)).into(),
                padding: 0,
            };
            let scissor = compute_scissor(shape.clip_rect * pixels_per_point, target.size);
            draws.extend(image.map(|image| (image, scissor, push, mesh.indices.len() as u32)));
        }
        let graphics = Graphics {
            shaders: [Some(shaders::VIEWER_PANEL_VERT), Some(shaders::VIEWER_PANEL_FRAG), None],
            colour: Some(target.format),
            blend: true,
            ..Graphics::default()
        };
        let device = recorder.gpu().device();
        let commands = recorder.commands();
        Ok(target.record_render_pass(recorder, |pass| {
            draws.iter().try_for_each(|(image, scissor, push, index_count)| {
                // SAFETY: `commands` is recording, and `compute_scissor` clamps the rectangle to the target.
                unsafe { device.cmd_set_scissor(commands, 0, &[*scissor]) };
                pass.bind_graphics_images(&[Binding::Sampled(0, *image, Filter::Linear)]);
                pass.draw(graphics, push, None, *index_count, 1)
            })
        })?)
    }
}

/// `clip_rect` is in pixels.
fn compute_scissor(clip_rect: Rect, target_size: UVec2) -> vk::Rect2D {
    let [min, max] =
        [clip_rect.min, clip_rect.max].map(|corner| Vec2::new(corner.x, corner.y).round().as_uvec2().min(target_size));
    let offset = vk::Offset2D { x: min.x as i32, y: min.y as i32 };
    let size = max.saturating_sub(min);
    vk::Rect2D { offset, extent: vk::Extent2D { width: size.x, height: size.y } }
}

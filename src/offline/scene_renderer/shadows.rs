//! The characters' shadow maps, which both the characters and the hair sample.

use ash::vk;
use glam::{DMat4, DVec3, DVec4, UVec2};

use super::character::{GpuCharacter, compute_clip_from_world};
use super::render_targets::attach_cleared;
use crate::geometry::Aabb;
use crate::gpu::{Graphics, Image, Recorder};
use crate::offline::shaders;
use crate::scene::character::Part;
use crate::{Camera, Lights, Result, ShadowMap, Source};

/// The resolution for a bounding sphere with a radius of up to 1 m.
const SMALL_MAP_SIZE: u32 = 1024;
/// The resolution for a larger bounding sphere.
const LARGE_MAP_SIZE: u32 = 4096;
/// The distance from the bounding sphere's centre to a sun's far plane, in radii. Long hair hangs in that range.
const FAR_PLANE_RADII: f64 = 16.0;
/// The sine of the largest half field of view of a point or spot light's map.
const MAX_SIN_HALF_FOV: f64 = 0.97;

/// Renders a map for each light and sets its `shadow_map`. `maps` holds the images between frames.
pub fn render_shadow_maps(
    recorder: &mut Recorder,
    character: &GpuCharacter,
    maps: &mut Vec<Image>,
    lights: &mut Lights,
) -> Result<()> {
    let Some(bounds) = Aabb::from_points(character.hull_points.iter().copied()) else { return Ok(()) };
    let centre = bounds.min.midpoint(bounds.max);
    let radius = character.hull_points.iter().map(|point| point.distance(centre)).fold(1e-6, f32::max);
    // Quantising the radius to quarter octaves keeps the texel grid stable while the characters move.
    let radius = f64::from(((radius * 1.01).log2() * 4.0).ceil() / 4.0).exp2();
    let size = UVec2::splat(if radius > 1.0 { LARGE_MAP_SIZE } else { SMALL_MAP_SIZE });
    maps.retain(|map| map.size() == size);
    while maps.len() < lights.lights.len() {
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
        maps.push(recorder.gpu().image("stage shadow maps", size, vk::Format::D32_SFLOAT, usage)?);
    }

    let select_pipeline = |part: &Part| Graphics {
        shaders: [
            Some(shaders::OFFLINE_CASTER_VERT),
            (part.alpha_cutoff > 0.0).then_some(shaders::OFFLINE_CASTER_FRAG),
            None,
        ],
        depth: Some(vk::CompareOp::GREATER),
        ..Graphics::default()
    };
    recorder.pass("stage shadows", |pass| {
        for (light, map) in lights.lights.iter_mut().zip(maps.iter()) {
            let clip_from_world =
                fit_light_frustum(&light.source, character.origin + centre.as_dvec3(), radius, size.x);
            light.shadow_map = Some(ShadowMap { depth: map.view(), clip_from_world, reversed_depth: true });
            pass.render(size, None, attach_cleared(map), || character.draw(pass, clip_from_world, select_pipeline))?;
        }
        Ok(())
    })
}

/// The world-to-clip matrix of a shadow map that covers a sphere. A sun's map is snapped to whole texels.
fn fit_light_frustum(source: &Source, centre: DVec3, radius: f64, resolution: u32) -> DMat4 {
    match *source {
        Source::Sun { toward, .. } => {
            let to_light = toward.as_dvec3().normalize_or(DVec3::Y);
            let (right, up) = to_light.any_orthonormal_pair();
            let texel_size = 2.0 * radius / f64::from(resolution);
            let make_row = |axis: DVec3| axis.extend(-(axis.dot(centre) / texel_size).round() * texel_size) / radius;
            let depth_row =
                to_light.extend(FAR_PLANE_RADII * radius - to_light.dot(centre)) / ((FAR_PLANE_RADII + 1.0) * radius);
            DMat4::from_cols(make_row(right), make_row(up), depth_row, DVec4::W).transpose()
        }
        Source::Point { position, .. } | Source::Spot { position, .. } => {
            let distance = position.distance(centre);
            let half_fov = (radius / distance).min(MAX_SIN_HALF_FOV).asin();
            let near = (distance - radius).max(0.01 * radius);
            compute_clip_from_world(&Camera::look_at(position, centre, 2.0 * half_fov as f32, 1.0, near as f32))
        }
    }
}

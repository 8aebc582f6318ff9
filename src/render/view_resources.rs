//! The per-pixel and per-tile buffers of a view, and the constants that its passes receive.

use ash::vk;
use glam::{DMat4, DVec3, UVec2, UVec4, Vec2, Vec3, Vec4};

use super::draw_list::{DrawList, OcclusionPhase};
use super::specialisation::Specialisation;
use crate::gpu::{Address, Binding, Buffer, Filter, Image, ImageView, Recorder};
use crate::lighting::output::LightingOutput;
use crate::shaders::{
    DEPTH_BIAS_PIXELS, EXPONENT_TILE_SHIFT, HIZ_TILE_ROWS, JobTable, MIN_HIZ_TILE_SIZE, OPAQUE_HIZ_TILE_SIZE, ViewData,
    ViewPush,
};
use crate::{Camera, Detail, Result, Target, View};

/// The buffers of one view's selection, as `ViewData` describes them.
pub(super) struct SelectionAddresses {
    pub indirect_args: Address,
    pub clusters: Address,
    pub strands: Address,
    pub tasks: Address,
    pub colours: Address,
    pub colour_capacity: u32,
}

/// The inputs of every pass of one view.
#[derive(Clone, Copy)]
pub(super) struct ViewConstants {
    pub push: ViewPush,
    pub specialisation: Specialisation,
    pub scene_depth: [Binding; 1],
    data: ViewData,
    /// The view z planes without depth bias, for the depth that the host receives.
    pub unbiased_view_z_planes: [Vec4; 2],
}

impl ViewConstants {
    pub fn for_phase(&self, recorder: &Recorder, phase: &OcclusionPhase) -> Result<ViewConstants> {
        let data = ViewData { phase: phase.ranks, ..self.data };
        let push = ViewPush { jobs: phase.clusters, view: recorder.upload(&[data])?, ..self.push };
        Ok(ViewConstants { push, data, ..*self })
    }

    /// The push constants of one of the two dispatches that rasterise the deep opacity maps of strands.
    pub fn for_strand_map(&self, recorder: &Recorder, jobs: JobTable, finds_fronts: bool) -> Result<ViewPush> {
        let data = ViewData { finds_fronts: finds_fronts.into(), ..self.data };
        Ok(ViewPush { jobs, view: recorder.upload(&[data])?, ..self.push })
    }
}

#[derive(Default)]
pub(super) struct ViewResources {
    pixels: Option<Buffer<u64>>,
    exponents: Option<Buffer<u32>>,
    opacity_maps: Option<Buffer<UVec4>>,
    /// The Hi-Z buffer of transparent views. It is zero between views.
    hiz: Option<Buffer<u32>>,
    /// The Hi-Z buffer of opaque views.
    opaque_hiz: Option<Buffer<u32>>,
    /// Bound for the images that a target omits: one `R32_SFLOAT` and one `R16G16_SFLOAT`.
    dummy_images: Option<[Image; 2]>,
}

impl ViewResources {
    pub fn prepare(
        &mut self,
        recorder: &Recorder,
        lighting: &LightingOutput,
        draw_list: &DrawList,
        addresses: &SelectionAddresses,
        view: &View,
        target: &Target,
    ) -> Result<ViewConstants> {
        let gpu = recorder.gpu();
        let size = target.colour.size();
        let camera = &view.camera;
        let (hiz, hiz_tile_size) = match view.opaque {
            true => (&mut self.opaque_hiz, OPAQUE_HIZ_TILE_SIZE as u32),
            false => (&mut self.hiz, size.y.div_ceil(HIZ_TILE_ROWS).max(MIN_HIZ_TILE_SIZE)),
        };
        let hiz_size = size.map(|pixels| pixels.div_ceil(hiz_tile_size));
        let words_per_plane = size.map(|pixels| pixels.next_multiple_of(4)).element_product();
        let has_nearest = view.opaque || target.depth.is_some() || draw_list.opaque_fraction > 0.0;
        let plane_count =
            2 * usize::from(!view.opaque) + usize::from(target.motion.is_some()) + usize::from(has_nearest);

        let jitter = DMat4::from_translation((2.0 * view.jitter / size.as_vec2()).extend(0.0).as_dvec3());
        let jittered = |camera: &Camera| jitter * camera.clip_from_eye().as_dmat4();
        let depth_bias = make_depth_bias_matrix(camera, size);
        let eye_from_clip = jittered(camera).inverse();
        let forward = -camera.world_from_view.matrix3.z_axis;
        let exponent_tiles = size.map(|pixels| pixels.div_ceil(1 << EXPONENT_TILE_SHIFT));
        let exponent_count = exponent_tiles.element_product();
        let data = ViewData {
            clip_from_eye: (depth_bias * jittered(camera)).as_mat4().to_cols_array(),
            eye_from_clip: eye_from_clip.as_mat4().to_cols_array(),
            previous_clip_from_eye: jittered(view.previous_camera.as_ref().unwrap_or(camera)).as_mat4().to_cols_array(),
            forward: forward.as_vec3(),
            is_orthographic: camera.is_orthographic().into(),
            parts: lighting.parts.address,
            lighting: lighting.lighting.0,
            visible_islands: draw_list.visible_islands,
            grids: draw_list.grids,
            draws: draw_list.draws,
            clusters: addresses.clusters,
            strands: addresses.strands,
            tasks: addresses.tasks,
            colours: addresses.colours,
            visible_island_count: draw_list.visible_island_count,
            is_full_detail: (view.detail == Detail::Full).into(),
            exponents: gpu.reserve(&mut self.exponents, "OIT buffer", exponent_count as usize)?.address(),
            exponent_columns: exponent_tiles.x,
            exponent_count,
            finds_fronts: 0,
            colour_capacity: addresses.colour_capacity,
            phase: UVec2::ZERO,
        };

        let [numerator, denominator] = compute_view_z_planes(depth_bias * jitter * camera.projection.as_dmat4(), size);
        let view_z_at = |depth: f32| {
            let point = Vec3::from((Vec2::splat(0.5) * size.as_vec2(), depth)).extend(1.0);
            numerator.dot(point) / denominator.dot(point)
        };
        let push = ViewPush {
            jobs: draw_list.tiles,
            view: recorder.upload(&[data])?,
            indirect_args: addresses.indirect_args,
            pixels: gpu.reserve(&mut self.pixels, "OIT buffer", plane_count * words_per_plane as usize)?.address(),
            opacity_maps: gpu
                .reserve_amortised(&mut self.opacity_maps, "visibility", draw_list.tile_count as usize)?
                .address(),
            hiz: gpu.reserve(hiz, "visibility", hiz_size.element_product() as usize)?.address(),
            size,
            view_z_numerator: numerator.into(),
            view_z_denominator: denominator.into(),
            words_per_plane,
            hiz_tile_size: hiz_tile_size as f32,
            focal_pixels: camera.focal_pixels(size.y),
            depth_sign: (view_z_at(0.4) - view_z_at(0.6)).signum(),
            hiz_size,
            opaque_fraction: draw_list.opaque_fraction,
            weight_scale: draw_list.weight_scale,
        };

        if self.dummy_images.is_none() {
            let image = |format| gpu.image("dummy images", UVec2::ONE, format, vk::ImageUsageFlags::STORAGE);
            self.dummy_images = Some([image(vk::Format::R32_SFLOAT)?, image(vk::Format::R16G16_SFLOAT)?]);
        }
        let specialisation = Specialisation::new(view, target, &lighting.parts);
        let scene_depth = [Binding::Sampled(0, self.get_or_dummy(target.scene_depth, 0), Filter::Nearest)];
        let unbiased_view_z_planes = compute_view_z_planes(jitter * camera.projection.as_dmat4(), size);
        Ok(ViewConstants { push, specialisation, scene_depth, data, unbiased_view_z_planes })
    }

    /// Frees the buffers that must be zero between views, after an error has kept the resolve from clearing them.
    pub fn discard(&mut self) {
        self.pixels = None;
        self.hiz = None;
    }

    /// `dummy_index` selects the format, as in `dummy_images`.
    pub fn get_or_dummy(&self, image: Option<ImageView>, dummy_index: usize) -> ImageView {
        image.unwrap_or_else(|| {
            self.dummy_images.as_ref().expect("`prepare` creates the dummy images")[dummy_index].view()
        })
    }
}

/// Maps clip space to itself, with the depth of a point that is [`DEPTH_BIAS_PIXELS`] pixel widths nearer.
fn make_depth_bias_matrix(camera: &Camera, size: UVec2) -> DMat4 {
    let projection = camera.projection.as_dmat4();
    let bias = f64::from(DEPTH_BIAS_PIXELS) / f64::from(camera.focal_pixels(size.y));
    let mut biased = projection;
    biased.w_axis.z += bias * if camera.is_orthographic() { projection.z_axis.z } else { projection.w_axis.z };
    biased * projection.inverse()
}

/// See `ViewPush::view_z_numerator`.
fn compute_view_z_planes(projection: DMat4, size: UVec2) -> [Vec4; 2] {
    let ndc_per_pixel = (2.0 / size.as_dvec2()).extend(1.0);
    let clip_from_screen = DMat4::from_translation(DVec3::new(-1.0, -1.0, 0.0)) * DMat4::from_scale(ndc_per_pixel);
    let view_from_screen = projection.inverse() * clip_from_screen;
    [-view_from_screen.row(2).as_vec4(), view_from_screen.row(3).as_vec4()]
}

//! Views, and the render targets that they are drawn into.

use ash::vk::Format;
use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::gpu::{Gpu, ImageRole, ImageView};
use crate::{Camera, Error, Instance, Result};

/// Maximum width and height of a [`Target`], in pixels. Every accumulator of such an image has a 32-bit index.
pub const MAX_IMAGE_SIZE: u32 = 16_384;

/// Which rasteriser draws the strands. Both give the same image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Raster {
    /// Ribbons from task and mesh shaders.
    Mesh,
    /// A compute shader, which is faster for strands thinner than a pixel.
    Compute,
}

/// Whether hair may be simplified where it is small or occluded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Detail {
    /// Fewer strands and rungs where the difference is not visible.
    #[default]
    Auto,
    /// Every strand and every rung.
    Full,
}

/// A false-colour image in place of the shaded one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugView {
    /// The simulated guides alone.
    Guides,
    /// Each strand in the colour of its main guide.
    GuideRegions,
    /// The optical depth of hair along each ray.
    Density,
    /// The direction of each strand.
    Tangents,
    /// From red, where all strands are drawn, to blue, where one in a hundred is.
    Detail,
    /// How many strands were drawn into each pixel.
    Overdraw,
}

/// One view of the hair.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// The camera.
    pub camera: Camera,
    /// The camera a frame ago, for motion vectors. Set it to `None` after a cut.
    pub previous_camera: Option<Camera>,
    /// How far the host shifts this frame's image, in pixels right and down. Motion vectors exclude it.
    pub jitter: Vec2,
    /// `None` selects the mesh path where the GPU has mesh shaders, and otherwise compute.
    pub raster: Option<Raster>,
    /// The level of detail.
    pub detail: Detail,
    /// Draws only the nearest strand in each pixel, at least a pixel wide, with no anti-aliasing.
    pub opaque: bool,
    /// A debug view.
    pub debug: Option<DebugView>,
}

impl View {
    /// A view with default settings.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            previous_camera: None,
            jitter: Vec2::ZERO,
            raster: None,
            detail: Detail::Auto,
            opaque: false,
            debug: None,
        }
    }

    /// The rasteriser that draws this view on a device.
    pub(crate) fn choose_raster(&self, gpu: &Gpu) -> Raster {
        self.raster.unwrap_or(if gpu.support().mesh_shaders { Raster::Mesh } else { Raster::Compute })
    }

    pub(crate) fn check(&self, target: &Target) -> Result<()> {
        let size = target.colour.size();
        if size.min_element() == 0 || size.max_element() > MAX_IMAGE_SIZE {
            let message = format!("Target::colour must be 1 to {MAX_IMAGE_SIZE} pixels wide and high, got {size}");
            return Err(Error::Invalid(message));
        }
        for (name, image, _) in target.list_images() {
            if image.size() != size {
                let message = format!("{name} must have the size of Target::colour, {size}, got {}", image.size());
                return Err(Error::Invalid(message));
            }
        }
        self.check_cameras()
    }

    pub(crate) fn check_cameras(&self) -> Result<()> {
        for (name, camera) in [("camera", Some(self.camera)), ("previous_camera", self.previous_camera)] {
            let Some(camera) = camera else { continue };
            if !(camera.world_from_view.is_finite() && camera.clip_from_eye().as_dmat4().determinant().is_normal()) {
                return Err(Error::Invalid(format!("View::{name} must be finite and invertible, got {camera:?}")));
            }
        }
        if !self.jitter.is_finite() {
            return Err(Error::Invalid(format!("View::jitter must be finite, got {}", self.jitter)));
        }
        Ok(())
    }
}

/// The host's images, all of one size. Storage images are in the `GENERAL` layout.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// An `R16G16B16A16_SFLOAT` storage image of linear, premultiplied colour. The hair is blended over it.
    pub colour: ImageView,
    /// The host's depth, to sample. It occludes the hair.
    pub scene_depth: Option<ImageView>,
    /// An `R32_SFLOAT` storage image that receives the scene's depth, or the nearest strand's where hair covers half a pixel.
    pub depth: Option<ImageView>,
    /// An `R16G16_SFLOAT` storage image. Where there is hair, the pixels from here to its position in the previous frame are blended over
    /// red and green, which are left alone elsewhere.
    pub motion: Option<ImageView>,
    /// An `R32_SFLOAT` storage image that receives the fraction of each pixel that hair covers.
    pub coverage: Option<ImageView>,
}

impl Target {
    /// A target with colour alone.
    pub fn new(colour: ImageView) -> Self {
        Self { colour, scene_depth: None, depth: None, motion: None, coverage: None }
    }

    pub(crate) fn check_images(&self, gpu: &Gpu) -> Result<()> {
        self.list_images().try_for_each(|(name, image, role)| gpu.check_image(name, image, role))
    }

    fn list_images(&self) -> impl Iterator<Item = (&'static str, ImageView, ImageRole)> {
        let images = [
            ("Target::colour", Some(self.colour), ImageRole::COLOUR),
            ("Target::scene_depth", self.scene_depth, ImageRole::DEPTH),
            ("Target::depth", self.depth, ImageRole::storage(&[Format::R32_SFLOAT])),
            ("Target::motion", self.motion, ImageRole::storage(&[Format::R16G16_SFLOAT])),
            ("Target::coverage", self.coverage, ImageRole::storage(&[Format::R32_SFLOAT])),
        ];
        images.into_iter().filter_map(|(name, image, role)| Some((name, image?, role)))
    }
}

/// Sets each instance's [`pixels_per_metre`](Instance::pixels_per_metre) from the views that will draw it, each with
/// its size in pixels. Call it before [`Hair::simulate`](crate::Hair::simulate), or never for full detail.
pub fn choose_detail(instances: &mut [Instance], views: &[(View, UVec2)]) {
    for instance in instances {
        let sphere = instance.bounding_sphere();
        let compute_scale = |(view, size): &(View, UVec2)| match view.detail {
            Detail::Auto => {
                view.camera.frustum(*size).project_sphere(sphere).map_or(0.0, |projected| projected.pixels_per_metre)
            }
            Detail::Full => f32::INFINITY,
        };
        instance.pixels_per_metre = views.iter().map(compute_scale).fold(0.0, f32::max);
    }
}

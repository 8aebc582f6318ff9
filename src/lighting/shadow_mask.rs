//! The `cast shadow` pass: a screen-space mask of the hair's shadow on the host's scene.

use glam::{DMat4, DVec3, Vec3};

use crate::gpu::{Binding, Filter, ImageRole, ImageView, Recorder};
use crate::lighting::output::LightingOutput;
use crate::shaders::{self, SHADOW_MASK_TILE_SIZE, ShadowMaskPush};
use crate::{Error, Instance, Result, View};

/// The images that receive the mask.
#[derive(Clone, Copy)]
pub(crate) enum MaskImages<'a> {
    /// Three lights in the channels of one image.
    Grey(ImageView),
    /// An RGB image for each light.
    Coloured(&'a [ImageView]),
}

pub(crate) fn record(
    recorder: &mut Recorder,
    instances: &[Instance],
    lighting_output: &LightingOutput,
    view: &View,
    depth: ImageView,
    first_light: usize,
    images: MaskImages,
) -> Result<()> {
    view.check_cameras()?;
    recorder.gpu().check_image("the depth image", depth, ImageRole::DEPTH)?;
    let (shadows, coloured_image_count) = match &images {
        MaskImages::Grey(image) => (std::slice::from_ref(image), 0),
        MaskImages::Coloured(images) => (*images, images.len() as u32),
    };
    if !(1..=3).contains(&shadows.len()) {
        return Err(Error::Invalid(format!("shadows must hold 1 to 3 images, got {}", shadows.len())));
    }
    let size = depth.size();
    for &image in shadows {
        recorder.gpu().check_image("the shadows image", image, ImageRole::COLOUR)?;
        if image.size() != size {
            return Err(Error::Invalid(format!("shadows must have the size of depth, {size}, got {}", image.size())));
        }
    }
    let camera = &view.camera;
    let unjitter = DMat4::from_translation((-2.0 * view.jitter / size.as_vec2()).extend(0.0).as_dvec3());
    let eye_from_clip = camera.clip_from_eye().as_dmat4().inverse() * unjitter;
    let to_view_distance = |depth: f64| -camera.projection.as_dmat4().inverse().project_point3(DVec3::Z * depth).z;
    let origins: Vec<Vec3> = lighting_output
        .parts
        .islands
        .iter()
        .map(|island| (instances[island.instance].get_origins()[0] - camera.eye()).as_vec3())
        .collect();
    let push = ShadowMaskPush {
        eye_from_clip: eye_from_clip.as_mat4().to_cols_array(),
        lighting: lighting_output.lighting,
        origins: recorder.upload(&origins)?,
        first_light: first_light.try_into().unwrap_or(u32::MAX),
        // 0 for reversed depth, and otherwise 1.
        far_depth: f32::from(to_view_distance(0.6) > to_view_distance(0.4)),
        coloured_image_count,
        padding: 0,
    };
    recorder.pass("cast shadow", |pass| {
        pass.bind_compute_images(&[Binding::Sampled(0, depth, Filter::Nearest)]);
        // The shader does not write the bindings beyond `shadows`.
        pass.bind_compute_images(
            &[0, 1, 2].map(|index| Binding::Storage(12 + index, *shadows.get(index as usize).unwrap_or(&shadows[0]))),
        );
        pass.dispatch(
            shaders::LIGHTING_SHADOW_MASK,
            &push,
            [size.x.div_ceil(SHADOW_MASK_TILE_SIZE), size.y.div_ceil(SHADOW_MASK_TILE_SIZE), 1],
        )
    })
}

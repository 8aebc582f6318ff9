//! The rasteriser of task and mesh shaders.

use ash::vk;

use super::specialisation::ShadingMode;
use super::view_resources::ViewConstants;
use crate::gpu::{Attachment, Graphics, Image, Recorder};
use crate::job_table::compute_dispatch_size;
use crate::shaders::{self, CLUSTER_SIZE};
use crate::{Result, View};

#[derive(Default)]
pub(super) struct Ribbons {
    /// For early depth testing of opaque ribbons.
    depth: Option<Image>,
}

impl Ribbons {
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        constants: &ViewConstants,
        view: &View,
        is_first_phase: bool,
    ) -> Result<()> {
        let push = &constants.push;
        let opaque = view.opaque;
        if opaque && self.depth.as_ref().is_none_or(|depth| depth.size().cmplt(push.size).any()) {
            let size = self.depth.as_ref().map_or(push.size, |depth| depth.size().max(push.size));
            let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
            self.depth = Some(recorder.gpu().image("ribbon depth", size, vk::Format::D32_SFLOAT, usage)?);
        }
        let far_depth = f32::from(push.depth_sign < 0.0);
        let clear = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: far_depth, stencil: 0 } };
        let clear = is_first_phase.then_some(clear);
        let depth = self.depth.as_ref().filter(|_| opaque).map(|depth| Attachment { image: depth.view(), clear });
        let graphics = describe_pipeline(constants, view);
        recorder.pass("ribbons", |pass| {
            pass.bind_graphics_images(&constants.scene_depth);
            let groups = compute_dispatch_size(push.jobs.groups.div_ceil(CLUSTER_SIZE));
            let draw = |&mode| {
                pass.draw_mesh_tasks(graphics, constants.specialisation.with_shading(mode).as_words(), push, groups)
            };
            pass.render(push.size, None, depth, || ShadingMode::list_for(view).iter().try_for_each(draw))
        })
    }
}

fn describe_pipeline(constants: &ViewConstants, view: &View) -> Graphics {
    // Equal depths all pass, so that the order of ribbons cannot change the image.
    let test =
        if constants.push.depth_sign > 0.0 { vk::CompareOp::GREATER_OR_EQUAL } else { vk::CompareOp::LESS_OR_EQUAL };
    Graphics {
        shaders: [shaders::RENDER_RIBBONS_TASK, shaders::RENDER_RIBBONS_MESH, shaders::RENDER_RIBBONS_FRAG].map(Some),
        depth: view.opaque.then_some(test),
        ..Graphics::default()
    }
}

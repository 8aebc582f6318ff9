//! The compute rasteriser.

use std::mem::offset_of;

use super::select::Selection;
use super::specialisation::ShadingMode;
use super::view_resources::ViewConstants;
use crate::gpu::Recorder;
use crate::shaders::{self, IndirectArgs};
use crate::{Result, View};

pub(super) fn record(
    recorder: &mut Recorder,
    constants: &ViewConstants,
    view: &View,
    selection: &Selection,
) -> Result<()> {
    recorder.pass("lines", |pass| {
        pass.bind_compute_images(&constants.scene_depth);
        ShadingMode::list_for(view).iter().try_for_each(|&mode| {
            let groups_offset = match mode {
                ShadingMode::Precomputed => offset_of!(IndirectArgs, precomputed_groups),
                ShadingMode::Inline if view.opaque => offset_of!(IndirectArgs, groups),
                ShadingMode::Inline => offset_of!(IndirectArgs, inline_groups),
            };
            selection.dispatch_batches(
                pass,
                shaders::RENDER_LINES,
                constants.specialisation.with_shading(mode),
                constants,
                groups_offset,
            )
        })
    })
}

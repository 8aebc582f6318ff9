//! The passes that build a view's Hi-Z buffer for occlusion culling, and its deep opacity maps.

use super::draw_list::DrawList;
use super::view_resources::ViewConstants;
use crate::Result;
use crate::gpu::{Pass, Recorder, Shader};
use crate::shaders::{self, HIZ_GROUP_TILES};

/// For a transparent view, from the density grids. It also clears the maps of the `depth order` pass.
pub(super) fn record_deep_opacity(
    recorder: &mut Recorder,
    constants: &ViewConstants,
    draw_list: &DrawList,
) -> Result<()> {
    let mut constants = *constants;
    constants.push.jobs = draw_list.tiles;
    let [columns, rows, _] = draw_list.tiles.dispatch_size();
    let layer_count = 1 + u32::from(draw_list.has_others_maps);
    recorder.pass("visibility", |pass| {
        dispatch(pass, &constants, shaders::RENDER_VISIBILITY, [columns, rows, layer_count])?;
        draw_list.strand_maps.record_clear(pass)
    })
}

/// For an opaque view, from what it has drawn so far.
pub(super) fn record_opaque_hiz(recorder: &mut Recorder, constants: &ViewConstants) -> Result<()> {
    let groups = constants.push.hiz_size.map(|tiles| tiles.div_ceil(HIZ_GROUP_TILES));
    recorder.pass("visibility", |pass| dispatch(pass, constants, shaders::RENDER_HIZ, groups.extend(1).into()))
}

fn dispatch(pass: &Pass, constants: &ViewConstants, shader: &'static Shader, groups: [u32; 3]) -> Result<()> {
    pass.bind_compute_images(&constants.scene_depth);
    pass.dispatch_specialised(shader, constants.specialisation.as_words(), &constants.push, groups)
}

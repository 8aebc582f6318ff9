//! Shades the visible rungs before rasterisation.

use std::mem::offset_of;

use super::select::Selection;
use super::specialisation::ShadingMode;
use super::view_resources::ViewConstants;
use crate::Result;
use crate::gpu::{Gpu, Recorder, Shader};
use crate::shaders::{self, IndirectArgs};

fn choose_shader(gpu: &Gpu) -> &'static Shader {
    if gpu.support().half_floats { shaders::RENDER_COLOURS_HALF } else { shaders::RENDER_COLOURS }
}

pub(super) fn record(recorder: &mut Recorder, constants: &ViewConstants, selection: &Selection) -> Result<()> {
    let shader = choose_shader(recorder.gpu());
    let specialisation = constants.specialisation.with_shading(ShadingMode::Precomputed);
    recorder.pass("colours", |pass| {
        selection.dispatch_batches(pass, shader, specialisation, constants, offset_of!(IndirectArgs, groups))
    })
}

//! Resolves the weighted blended OIT accumulators into the host's images.

use glam::Vec4;

use super::view_resources::{ViewConstants, ViewResources};
use crate::gpu::{Binding, Recorder};
use crate::shaders::{self, SCREEN_GROUP_SIZE, ViewPush};
use crate::{Result, Target};

/// Also clears the accumulators and the Hi-Z buffer for the next view.
pub(super) fn record(
    recorder: &mut Recorder,
    constants: &ViewConstants,
    resources: &ViewResources,
    target: &Target,
) -> Result<()> {
    let outputs = [
        Binding::Storage(12, target.colour),
        Binding::Storage(13, resources.get_or_dummy(target.depth, 0)),
        Binding::Storage(14, resources.get_or_dummy(target.motion, 1)),
        Binding::Storage(15, resources.get_or_dummy(target.coverage, 0)),
    ];
    let size = constants.push.size;
    let groups = [size.x.div_ceil(2 * SCREEN_GROUP_SIZE), size.y.div_ceil(SCREEN_GROUP_SIZE), 1];
    let [view_z_numerator, view_z_denominator] = constants.unbiased_view_z_planes.map(Vec4::into);
    let push = ViewPush { view_z_numerator, view_z_denominator, ..constants.push };
    recorder.pass("resolve", |pass| {
        pass.bind_compute_images(&constants.scene_depth);
        pass.bind_compute_images(&outputs);
        pass.dispatch_specialised(shaders::RENDER_RESOLVE, constants.specialisation.as_words(), &push, groups)
    })
}

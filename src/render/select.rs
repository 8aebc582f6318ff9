//! Frustum and occlusion culling of strands. It lists the visible rungs in batches for the rasterisers.

use glam::UVec2;

use super::draw_list::DrawList;
use super::specialisation::Specialisation;
use super::view_resources::{SelectionAddresses, ViewConstants};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Pass, Recorder, Shader};
use crate::shaders::{self, CLUSTER_SIZE, Cluster, IndirectArgs, StrandVisibility, TASKS_PER_CLUSTER};

/// The colour buffer holds this many rungs for each pixel, in addition to the draw list's estimate.
const COLOURS_PER_PIXEL: u32 = 1;

#[derive(Default)]
pub(super) struct Selection {
    indirect_args: Option<Buffer<IndirectArgs>>,
    clusters: Option<Buffer<Cluster>>,
    strands: Option<Buffer<[StrandVisibility; CLUSTER_SIZE as usize]>>,
    tasks: Option<Buffer<[u32; TASKS_PER_CLUSTER as usize]>>,
    colours: Option<Buffer<u32>>,
}

impl Selection {
    pub fn reserve(
        &mut self,
        gpu: &Gpu,
        draw_list: &DrawList,
        size: UVec2,
        stores_colours: bool,
    ) -> Result<SelectionAddresses> {
        let colour_capacity =
            if stores_colours { size.element_product() * COLOURS_PER_PIXEL + draw_list.colour_count } else { 0 };
        let clusters = draw_list.cluster_count as usize;
        Ok(SelectionAddresses {
            indirect_args: gpu.reserve(&mut self.indirect_args, "selection", 1)?.address(),
            clusters: gpu.reserve_amortised(&mut self.clusters, "selection", clusters)?.address(),
            strands: gpu.reserve_amortised(&mut self.strands, "selection", clusters)?.address(),
            tasks: gpu.reserve_amortised(&mut self.tasks, "selection", clusters)?.address(),
            colours: gpu.reserve_amortised(&mut self.colours, "rung colours", colour_capacity as usize)?.address(),
            colour_capacity,
        })
    }

    pub fn record(&self, recorder: &mut Recorder, constants: &ViewConstants) -> Result<()> {
        let push = &constants.push;
        recorder.pass("select", |pass| {
            pass.dispatch_specialised(
                shaders::RENDER_SELECT,
                constants.specialisation.as_words(),
                push,
                push.jobs.dispatch_size(),
            )
        })
    }

    /// Dispatches `shader` over the task list, with the size at byte `groups_offset` of the indirect arguments.
    pub fn dispatch_batches(
        &self,
        pass: &Pass,
        shader: &'static Shader,
        specialisation: Specialisation,
        constants: &ViewConstants,
        groups_offset: usize,
    ) -> Result<()> {
        let indirect_args = self.indirect_args.as_ref().expect("`reserve` creates the buffer");
        pass.dispatch_indirect(shader, specialisation.as_words(), &constants.push, indirect_args, groups_offset)
    }
}

//! Draws the hair: culling, level of detail, transparency and rasterisation. [`Renderer::record_passes`] lists the passes of one view.

mod colours;
mod draw_list;
mod lines;
mod resolve;
mod ribbons;
mod select;
mod specialisation;
mod strand_opacity;
mod view_resources;
mod visibility;

use self::draw_list::DrawList;
use self::ribbons::Ribbons;
use self::select::Selection;
use self::specialisation::Specialisation;
use self::view_resources::{ViewConstants, ViewResources};
use crate::gpu::Recorder;
use crate::lighting::density::DensityGrids;
use crate::lighting::opacity_pool::OpacityPool;
use crate::lighting::output::LightingOutput;
use crate::{Error, Instance, Raster, Result, Target, View};

#[derive(Default)]
pub(crate) struct Renderer {
    resources: ViewResources,
    strand_maps: OpacityPool,
    selection: Selection,
    ribbons: Ribbons,
    /// The kinds of view whose pipelines have been compiled.
    compiled: Vec<(Specialisation, Raster)>,
}

impl Renderer {
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        instances: &[Instance],
        lighting: &LightingOutput,
        density_grids: &DensityGrids,
        view: &View,
        target: &Target,
    ) -> Result<()> {
        let size = target.colour.size();
        let raster = view.choose_raster(recorder.gpu());
        if raster == Raster::Mesh && !recorder.gpu().support().mesh_shaders {
            return Err(Error::Unsupported(
                "task and mesh shaders, which View::raster = Raster::Mesh needs; use Raster::Compute".into(),
            ));
        }
        let draw_list =
            DrawList::new(recorder, instances, &lighting.parts, density_grids, &mut self.strand_maps, view, size)?;
        let addresses = self.selection.reserve(recorder.gpu(), &draw_list, size, !view.opaque)?;
        let constants = self.resources.prepare(recorder, lighting, &draw_list, &addresses, view, target)?;

        let kind = (constants.specialisation, raster);
        if !self.compiled.contains(&kind) {
            // In parallel, where the passes would wait for each pipeline in turn.
            recorder.precompile(|recorder| {
                if !view.opaque {
                    // Even with no near island, since one may come closer later.
                    strand_opacity::record(recorder, &constants, &draw_list)?;
                }
                self.record_passes(recorder, &draw_list, &constants, view, target)
            })?;
            self.compiled.extend((!draw_list.phases.is_empty()).then_some(kind));
        }
        self.record_passes(recorder, &draw_list, &constants, view, target).inspect_err(|_| self.resources.discard())
    }

    fn record_passes(
        &mut self,
        recorder: &mut Recorder,
        draw_list: &DrawList,
        constants: &ViewConstants,
        view: &View,
        target: &Target,
    ) -> Result<()> {
        for phase in &draw_list.phases {
            let constants = constants.for_phase(recorder, phase)?;
            match view.opaque {
                true => visibility::record_opaque_hiz(recorder, &constants)?,
                false => visibility::record_deep_opacity(recorder, &constants, draw_list)?,
            }
            if !draw_list.strand_maps.is_empty() {
                strand_opacity::record(recorder, &constants, draw_list)?;
            }
            self.selection.record(recorder, &constants)?;
            if !view.opaque {
                colours::record(recorder, &constants, &self.selection)?;
            }
            match view.choose_raster(recorder.gpu()) {
                Raster::Mesh => self.ribbons.record(recorder, &constants, view, phase.ranks.x == 0)?,
                Raster::Compute => lines::record(recorder, &constants, view, &self.selection)?,
            }
        }
        resolve::record(recorder, constants, &self.resources, target)
    }
}

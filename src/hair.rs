//! The stages of a frame, and the order of their passes.

use glam::Vec3;

use crate::gpu::{Buffer, Gpu, ImageRole, ImageView, Recorder};
use crate::lighting::deform::DeformPass;
use crate::lighting::density::DensityGrids;
use crate::lighting::fibre_table::{self, FibreTable};
use crate::lighting::light_data::upload_lights;
use crate::lighting::material_cache::MaterialCache;
use crate::lighting::output::LightingOutput;
use crate::lighting::parts::{Parts, iter_parts};
use crate::lighting::shadow::ShadowPass;
use crate::lighting::shadow_mask::MaskImages;
use crate::lighting::volumes::LightingBuffers;
use crate::lighting::{scattering, shadow_mask, strand_shadows};
use crate::render::Renderer;
use crate::shaders::{LIGHTING_COMPUTE_SHADERS, SIM_COMPUTE_SHADERS, STYLE_COMPUTE_SHADERS};
use crate::sim::Simulator;
use crate::style::lod_error::LodErrorTables;
use crate::{Error, Instance, Lights, Result, Target, View, World};

/// Simulates, lights and draws instances. In each frame call [`simulate`](Self::simulate), [`light`](Self::light), and
/// then [`draw`](Self::draw) for each view, all with the same instances.
pub struct Hair {
    gpu: Gpu,
    simulator: Simulator,
    materials: MaterialCache,
    lod_errors: LodErrorTables,
    fibre_table: Option<FibreTable>,
    deform_pass: DeformPass,
    density_grids: DensityGrids,
    lighting_buffers: LightingBuffers,
    shadow_pass: ShadowPass,
    renderer: Renderer,
    pub(crate) lighting_output: Option<LightingOutput>,
}

impl Hair {
    /// Creates the state for one device. Buffers and pipelines are created when a frame first needs them.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            simulator: Simulator::default(),
            materials: MaterialCache::default(),
            lod_errors: LodErrorTables::default(),
            fibre_table: None,
            deform_pass: DeformPass::default(),
            density_grids: DensityGrids::default(),
            lighting_buffers: LightingBuffers::default(),
            shadow_pass: ShadowPass::default(),
            renderer: Renderer::default(),
            lighting_output: None,
        })
    }

    /// Compiles, in parallel, every pipeline that does not depend on the view, and waits for them. Any thread may call
    /// it, for example while grooms load. Any other pipeline is compiled in the first frame that needs it.
    pub fn compile_pipelines(gpu: &Gpu) -> Result<()> {
        gpu.compile([STYLE_COMPUTE_SHADERS, SIM_COMPUTE_SHADERS, LIGHTING_COMPUTE_SHADERS].concat())
    }

    /// Advances the simulation by `seconds` toward the instances' current poses. Zero applies the poses without a step.
    /// It needs only a compute queue. A frame without this call draws the previous positions, with no hair motion.
    pub fn simulate(
        &mut self,
        recorder: &mut Recorder,
        instances: &mut [Instance],
        world: &World,
        seconds: f32,
    ) -> Result<()> {
        self.lighting_output = None;
        self.check_gpu(recorder, instances)?;
        iter_parts(instances).try_for_each(|part| crate::style::record_bake(recorder, &part.groom))?;
        self.simulator.record(recorder, instances, world, seconds)
    }

    /// Computes the shadows and scattering within the hair, which all views share.
    pub fn light(&mut self, recorder: &mut Recorder, instances: &[Instance], lights: &Lights) -> Result<()> {
        self.lighting_output = None;
        self.density_grids.invalidate();
        self.check_gpu(recorder, instances)?;
        self.check_lights(lights)?;
        let mut parts = Parts::upload(recorder, instances, &mut self.materials, &mut self.lod_errors)?;

        // LOD error: once per groom.
        for lod_error in self.lod_errors.iter_unmeasured() {
            lod_error.record(recorder)?;
        }
        // Fibre table: once.
        let fibre_table = match &self.fibre_table {
            Some(table) => table,
            None => self.fibre_table.insert(fibre_table::record(recorder)?),
        };
        let unshadowed = upload_lights(recorder, instances, &parts, lights, fibre_table.address())?;
        // These run in each frame that has shadowed hair.
        let lighting = if parts.has_shadows() {
            self.deform_pass.record(recorder, &mut parts)?;
            self.density_grids.record(recorder, &parts)?;
            let dispatch = self.lighting_buffers.reserve(
                recorder,
                instances,
                &parts,
                &self.density_grids,
                &lights.lights,
                unshadowed,
            )?;
            self.shadow_pass.record(recorder, instances, &parts, &lights.lights, &dispatch)?;
            if !dispatch.strand_maps.is_empty() {
                strand_shadows::record(
                    recorder,
                    &parts,
                    dispatch.brick_push.lighting,
                    dispatch.light_count,
                    dispatch.strand_maps,
                )?;
            }
            scattering::record(recorder, &self.density_grids, &dispatch)?;
            dispatch.brick_push.lighting
        } else {
            recorder.upload(&[unshadowed])?
        };

        self.lighting_output = Some(LightingOutput {
            frame: recorder.gpu().frame(),
            simulation_ids: instances.iter().map(|instance| instance.state.simulation_id).collect(),
            lighting,
            light_count: lights.lights.len(),
            parts,
        });
        Ok(())
    }

    /// Computes a mask of the hair's shadow on the surfaces in the host's `depth` image, rendered with `view`.
    /// Call it after [`light`](Self::light), and multiply the scene's own lighting by the result.
    ///
    /// `shadows` is an `R16G16B16A16_SFLOAT` storage image of the same size. Red, green and blue receive the hair's
    /// transmittance for `first_light` and the next two lights; alpha receives that for the environment.
    /// Channels with no light, and pixels with no surface, receive 1.
    ///
    /// # Errors
    /// If the images differ in size, the view's projection is singular, or this frame has not lit these instances.
    pub fn shadow(
        &self,
        recorder: &mut Recorder,
        instances: &[Instance],
        view: &View,
        depth: ImageView,
        first_light: usize,
        shadows: ImageView,
    ) -> Result<()> {
        self.check_gpu(recorder, &[])?;
        let output = LightingOutput::require_current(&self.lighting_output, recorder, instances)?;
        shadow_mask::record(recorder, instances, output, view, depth, first_light, MaskImages::Grey(shadows))
    }

    /// As [`shadow`](Self::shadow), in colour: fair hair casts a warm shadow. `shadows` holds one to three images, for
    /// `first_light` and those after it. Each receives its light's transmittance in RGB, and the environment's in alpha.
    ///
    /// # Errors
    /// As [`shadow`](Self::shadow), or if `shadows` has no image or more than three.
    pub fn coloured_shadow(
        &self,
        recorder: &mut Recorder,
        instances: &[Instance],
        view: &View,
        depth: ImageView,
        first_light: usize,
        shadows: &[ImageView],
    ) -> Result<()> {
        self.check_gpu(recorder, &[])?;
        let output = LightingOutput::require_current(&self.lighting_output, recorder, instances)?;
        shadow_mask::record(recorder, instances, output, view, depth, first_light, MaskImages::Coloured(shadows))
    }

    /// Draws one view over the host's colour image.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        instances: &[Instance],
        view: &View,
        target: &Target,
    ) -> Result<()> {
        self.check_gpu(recorder, &[])?;
        LightingOutput::require_current(&self.lighting_output, recorder, instances)?;
        let output = self.lighting_output.as_mut().expect("it is current");
        target.check_images(&self.gpu)?;
        view.check(target)?;
        // Transparency needs these passes even if `light` did not, because no hair is shadowed.
        if !view.opaque && !output.parts.table.is_empty() && !self.density_grids.is_built() {
            self.deform_pass.record(recorder, &mut output.parts)?;
            self.density_grids.record(recorder, &output.parts)?;
        }
        self.renderer.record(recorder, instances, output, &self.density_grids, view, target)
    }

    /// Writes the current position of every point of one part's groom, in strand order, in metres from the instance's
    /// position. Call it after [`simulate`](Self::simulate).
    pub fn export(
        &self,
        recorder: &mut Recorder,
        instance: &Instance,
        part: usize,
        points: &Buffer<Vec3>,
    ) -> Result<()> {
        self.check_gpu(recorder, std::slice::from_ref(instance))?;
        if *points.gpu() != self.gpu {
            return Err(Error::Invalid("the points buffer was created on another Gpu".into()));
        }
        crate::sim::export::record(recorder, instance, part, points)
    }

    fn check_lights(&self, lights: &Lights) -> Result<()> {
        for (index, light) in lights.lights.iter().enumerate() {
            if let Some(map) = light.shadow_map {
                self.gpu
                    .check_image("ShadowMap::depth", map.depth, ImageRole::DEPTH)
                    .map_err(Error::prefix_with_index("light", index))?;
            }
        }
        if lights.environment.map.as_ref().is_some_and(|map| *map.image().gpu() != self.gpu) {
            return Err(Error::Invalid("Environment::map was created on another Gpu".into()));
        }
        lights.validate()
    }

    /// Buffer addresses are valid only on the device that created them.
    fn check_gpu(&self, recorder: &Recorder, instances: &[Instance]) -> Result<()> {
        let check = |name: &str, gpu: &Gpu| match gpu == recorder.gpu() {
            true => Ok(()),
            false => Err(Error::Invalid(format!("{name} was created on another Gpu than the recorder's"))),
        };
        check("this Hair", &self.gpu)?;
        instances.iter().enumerate().try_for_each(|(index, instance)| {
            (instance.surface.iter().try_for_each(|surface| check("Instance::surface", surface.gpu())))
                .and_then(|()| instance.parts.iter().try_for_each(|part| check("Part::groom", part.groom.gpu())))
                .map_err(Error::prefix_with_index("instance", index))
        })
    }
}

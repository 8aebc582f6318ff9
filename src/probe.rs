//! Samples the lighting at chosen points, without rasterising, for tests and tools.
//!
//! [`record`] shades each [`Probe`] with the shaders that draw the hair, and returns the radiance and its intermediate
//! values. `tools/fit_scattering` trains the multiple-scattering MLPs on these, so the features and constants here
//! change when the MLPs do.

use glam::{Vec2, Vec3};

use crate::gpu::{Readback, Recorder};
use crate::lighting::output::LightingOutput;
use crate::shaders::{self, LIGHTING_GROUP_SIZE, ProbeData, ProbePush, ProbeResultData};
use crate::{Error, Hair, Instance, Result};

/// The number of input features of an MLP.
pub const FEATURE_COUNT: usize = 4 * shaders::FEATURE_VECTOR_COUNT as usize;
/// The mean length of a path through a fibre, in radii.
pub const MEAN_CHORD: f32 = shaders::MEAN_CHORD;
/// The upper clamp on an MLP's outputs, which are logarithms.
pub const MAX_LOG_GAIN: f32 = shaders::MAX_LOG_GAIN;
/// The scattering order, in transmissions through fibres, of each of an MLP's first outputs.
pub const SCATTERING_ORDERS: [f32; 6] = [
    shaders::SCATTERING_ORDER_0,
    shaders::SCATTERING_ORDER_1,
    shaders::SCATTERING_ORDER_2,
    shaders::SCATTERING_ORDER_3,
    shaders::SCATTERING_ORDER_4,
    shaders::SCATTERING_ORDER_5,
];

/// A fibre to shade. It need not lie on a strand: `part`, `strand` and `t` select its instance and its material.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// In metres from the instance's position, along the world's axes.
    pub position: Vec3,
    /// The unit direction toward the tip.
    pub tangent: Vec3,
    /// The unit direction toward the eye.
    pub to_eye: Vec3,
    /// The index of a strand of the part.
    pub strand: u32,
    /// The curve parameter: 0 at the root to 1 at the tip.
    pub t: f32,
    /// The index of a part, counted through all instances.
    pub part: u32,
}

/// The lighting of one probe by one source: a light or the sky. For Kajiya-Kay hair only `radiance` is defined.
#[derive(Clone, Copy, Debug)]
pub struct ProbeResult {
    /// The inputs of the source's MLP.
    pub features: [f32; FEATURE_COUNT],
    /// The optical depth of the hair toward the source.
    pub optical_depth: f32,
    /// The fraction of the source that no collider or host surface blocks. It is 1 for the sky.
    pub visibility: f32,
    /// An approximation of the scattered light, which the MLP's outputs scale. It is 0 for the sky.
    pub scattering_estimate: f32,
    /// The fraction of `optical_depth` that comes from the density grid, and that the MLP corrects.
    pub grid_weight: f32,
    /// The fraction of the sky that colliders block.
    pub sky_occlusion: f32,
    /// The fraction of light in the TT lobe of a fibre with no absorption.
    pub transmitted_albedo: f32,
    /// The fraction of the source that arrives unscattered. `x` applies to a light. For the sky, `x` applies to the
    /// reflected lobes and `y` to TT.
    pub direct_transmittance: Vec2,
    /// The radiance scattered by two or more fibres, per unit of the source.
    pub multiple_scattering: Vec3,
    /// The radiance scattered by this fibre alone, per unit of the unshadowed source.
    pub single_scattering: Vec3,
    /// The radiance from all sources together, as it is drawn.
    pub radiance: Vec3,
}

/// The results of [`record`], which the GPU writes.
pub struct ProbeReadback {
    results: Readback<ProbeResultData>,
    source_count: usize,
}

impl ProbeReadback {
    /// Returns, for each probe, the result of each light and then of the sky.
    /// Call it after the GPU has finished the frame.
    pub fn read(&self) -> Vec<Vec<ProbeResult>> {
        let convert = |data: &ProbeResultData| ProbeResult {
            features: bytemuck::cast(data.features),
            optical_depth: data.optical_depth,
            visibility: data.visibility,
            scattering_estimate: data.scattering_estimate,
            grid_weight: data.grid_weight,
            sky_occlusion: data.sky_occlusion,
            transmitted_albedo: data.transmitted_albedo,
            direct_transmittance: data.direct_transmittance,
            multiple_scattering: data.multiple_scattering,
            single_scattering: data.single_scattering,
            radiance: data.radiance,
        };
        self.results.read().chunks(self.source_count).map(|sources| sources.iter().map(convert).collect()).collect()
    }
}

/// Records the pass that shades `probes`. Call it after [`Hair::light`].
///
/// # Errors
/// If a probe's `part`, `strand` or `t` is out of range, or if this frame has not lit these `instances`.
pub fn record(hair: &Hair, recorder: &mut Recorder, instances: &[Instance], probes: &[Probe]) -> Result<ProbeReadback> {
    let output = LightingOutput::require_current(&hair.lighting_output, recorder, instances)?;
    let mut table = Vec::with_capacity(probes.len());
    for (index, &Probe { position, tangent, to_eye, strand, t, part }) in probes.iter().enumerate() {
        let reject = |message: String| Err(Error::prefix_with_index("probe", index)(Error::Invalid(message)));
        let Some(&row) = output.parts.rows.get(part as usize) else {
            return reject(format!("Probe::part must be < {}, got {part}", output.parts.table.len()));
        };
        let strand_count = output.parts.table[row].groom.strand_count;
        if strand >= strand_count {
            return reject(format!("Probe::strand must be < {strand_count}, got {strand}"));
        }
        if !(0.0..=1.0).contains(&t) {
            return reject(format!("Probe::t must be from 0 to 1, got {t}"));
        }
        table.push(ProbeData { position, tangent, to_eye, strand, t, part: row as u32 });
    }
    let source_count = output.light_count + 1;
    let results = recorder.gpu().readback("probes", probes.len() * source_count)?;
    let probe_buffer = recorder.gpu().buffer_from("probes", &table)?;
    let push = ProbePush {
        lighting: output.lighting,
        parts: output.parts.address,
        probes: probe_buffer.address(),
        results: results.buffer().address(),
        probe_count: probes.len() as u32,
        padding: 0,
    };
    let group_counts = [push.probe_count.div_ceil(LIGHTING_GROUP_SIZE), source_count as u32, 1];
    recorder.pass("probes", |pass| pass.dispatch(shaders::LIGHTING_PROBE, &push, group_counts))?;
    Ok(ProbeReadback { results, source_count })
}

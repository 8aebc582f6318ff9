//! The lighting passes, one file each. `Hair::light` lists them in order.

pub(crate) mod deform;
pub(crate) mod density;
pub(crate) mod fibre_table;
pub(crate) mod islands;
pub(crate) mod light_data;
pub(crate) mod material_cache;
pub(crate) mod opacity_pool;
pub(crate) mod output;
pub(crate) mod parts;
pub(crate) mod scattering;
pub(crate) mod shadow;
pub(crate) mod shadow_mask;
pub(crate) mod strand_shadows;
pub(crate) mod volumes;

use self::parts::Parts;

/// The specialisation constant `MODEL_MASK` of `scattering.glsl`, so that a pipeline contains only the models in use.
pub(crate) fn compute_model_mask(parts: &Parts) -> u32 {
    parts.table.iter().fold(0, |mask, part| mask | 1 << part.material.model)
}

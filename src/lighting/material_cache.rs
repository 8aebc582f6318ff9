//! Validated materials, cached between frames: validation costs far more than a comparison.

use crate::shaders::MaterialData;
use crate::{Error, Material, Result, settings};

/// The material of each row of the previous frame's part table.
#[derive(Default)]
pub(crate) struct MaterialCache(Vec<(Material, MaterialData)>);

impl MaterialCache {
    /// Returns the shader data of row `index`, and validates `material` if it changed. Call it for the rows in order.
    pub fn update(&mut self, index: usize, material: &Material) -> Result<MaterialData> {
        if self.0.get(index).is_none_or(|(cached, _)| cached != material) {
            settings::check(material).map_err(|error| Error::Invalid(error.with_parent("material").to_string()))?;
            self.0.splice(index..self.0.len().min(index + 1), [(material.clone(), material.to_data())]);
        }
        Ok(self.0[index].1)
    }

    pub fn truncate(&mut self, row_count: usize) {
        self.0.truncate(row_count);
    }
}

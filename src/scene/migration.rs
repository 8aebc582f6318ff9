//! Upgrades scene files from cowlick 0.1.0, on the parsed TOML and before validation.
//!
//! Scene files declare no format version, so a migration recognises an old file by its keys and leaves a current one
//! unchanged. The source text is not modified, so errors keep their line numbers.

use serde_json::Value;

use crate::settings::{Choice, SettingError, ValueSchema};

/// A removed key of `[groom.material]` and `[copy.material]`.
const LOBE_AXIS_KEY: &str = "lobe_axis";
/// The former default of `lobe_axis`, and now the only behaviour.
const FIBRE_AXIS: &str = "fibre";
/// The value of `lobe_axis` that imitated the shading frame of Mitsuba 3's `linearcurve`.
const MITSUBA_AXIS: &str = "mitsuba-linear-curve";

/// Removes `lobe_axis` from every material of `document`. Returns a warning if that changes the rendered image.
///
/// # Errors
/// If `lobe_axis` has a value that 0.1.0 rejected.
pub(super) fn remove_lobe_axis(document: &mut Value) -> Result<Option<SettingError>, SettingError> {
    let choices = [FIBRE_AXIS, MITSUBA_AXIS].map(|name| Choice { name: name.into(), description: String::new() });
    let schema = ValueSchema::Choice(choices.into());
    let with_path = |error: SettingError, list_key: &str, index: usize| {
        error.with_parent(LOBE_AXIS_KEY).with_parent("material").with_parent(index).with_parent(list_key)
    };

    let mut changed_materials = Vec::new();
    for list_key in ["groom", "copy"] {
        let tables = document.get_mut(list_key).and_then(Value::as_array_mut).into_iter().flatten();
        for (index, table) in tables.enumerate() {
            let material = table.get_mut("material").and_then(Value::as_object_mut);
            let Some(value) = material.and_then(|material| material.shift_remove(LOBE_AXIS_KEY)) else { continue };
            schema.check(&value).map_err(|error| with_path(error, list_key, index))?;
            if value == MITSUBA_AXIS {
                changed_materials.push((list_key, index));
            }
        }
    }

    // One warning per file, because a scene can have 10,000 copies.
    Ok(changed_materials.first().map(|&(list_key, index)| {
        let scope = match changed_materials.len() {
            1 => String::new(),
            count => format!(" from all {count} materials"),
        };
        let message = format!(
            "{MITSUBA_AXIS:?} is no longer supported; the hair is shaded as with {FIBRE_AXIS:?}, which changes the \
             image. Remove the key{scope}"
        );
        with_path(SettingError::new(message), list_key, index)
    }))
}

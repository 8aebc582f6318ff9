//! Writes settings as minimal TOML: only the keys that have an effect and differ from their default or preset.

use std::path::{MAIN_SEPARATOR, Path};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::settings::{SettingError, Table, ValueSchema};

/// The text of a file in `directory`, an absolute path, that parses back to `settings`.
pub fn to_toml<T: JsonSchema + Serialize + 'static>(settings: &T, directory: &Path) -> Result<String, SettingError> {
    let value = serde_json::to_value(settings).map_err(SettingError::new)?;
    toml::to_string(&minimise_value(ValueSchema::of::<T>(), &Value::Null, &value, directory)?)
        .map_err(SettingError::new)
}

fn minimise_value(
    schema: &ValueSchema,
    inherited: &Value,
    value: &Value,
    directory: &Path,
) -> Result<Value, SettingError> {
    Ok(match (schema, value) {
        (ValueSchema::Table(table), Value::Object(values)) => {
            minimise_table(table, inherited, values, directory)?.into()
        }
        (ValueSchema::List { item, .. }, Value::Array(items)) => {
            let minimise_item = |(index, value)| {
                minimise_value(item, &Value::Null, value, directory).map_err(|error| error.with_parent(index))
            };
            items.iter().enumerate().map(minimise_item).collect::<Result<_, _>>()?
        }
        // Writes 0.3, not the 0.30000001192092896 that results from widening an f32.
        (ValueSchema::Number(range), Value::Number(number)) if range.is_f32 => {
            number.as_f64().and_then(|widened| (widened as f32).to_string().parse::<f64>().ok()).into()
        }
        (ValueSchema::File, Value::String(path)) => {
            let path = std::path::absolute(path).map_err(SettingError::new)?;
            let path = pathdiff::diff_paths(&path, directory).unwrap_or(path);
            path.to_string_lossy().replace(MAIN_SEPARATOR, "/").into()
        }
        _ => value.clone(),
    })
}

fn minimise_table(
    table: &Table,
    inherited: &Value,
    values: &Map<String, Value>,
    directory: &Path,
) -> Result<Map<String, Value>, SettingError> {
    let base = table.get_base_values(inherited, values);
    let has_preset = table.find_preset(values).is_some();
    let mut explicit = Map::new();
    for setting in table.settings.iter().filter(|setting| table.has_effect(setting, values)) {
        let key = setting.key.as_str();
        let value = values.get(key).unwrap_or(&Value::Null);
        let base_value = base.get(key).unwrap_or(&setting.default);
        let selects_preset = has_preset && key == Table::PRESET_KEY;
        if value == base_value && !selects_preset {
            continue;
        }
        if !value.is_null() {
            let minimised = minimise_value(&setting.schema, base_value, value, directory);
            explicit.insert(key.into(), minimised.map_err(|error| error.with_parent(key))?);
        } else if has_preset {
            // TOML has no null with which to unset a preset's key, so write the preset's values instead of its name.
            let mut values = values.clone();
            values[Table::PRESET_KEY] = Value::Null;
            return minimise_table(table, &Value::Null, &values, directory);
        } else {
            return Err(SettingError::new("must be set, because a scene file cannot unset it").with_parent(key));
        }
    }
    Ok(explicit)
}

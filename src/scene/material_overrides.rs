//! Per-copy overrides of the grooms' materials.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::settings::{Setting, Table, ValueSchema};
use crate::{Material, MaterialPreset};

type ValueMap = Map<String, Value>;

/// A subset of the keys of a [`Material`]. Create it from a preset, or from a map with the keys of a scene file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "ValueMap")]
pub struct MaterialOverrides(ValueMap);

impl MaterialOverrides {
    /// Applies these keys on top of their own preset if they select one, and otherwise on top of `material`.
    pub fn apply_to(&self, material: &Material) -> Material {
        Material::deserialize(Value::Object(self.merge_with(material))).expect("every value comes from a Material")
    }

    /// The overridden settings that are applicable to none of `materials`. Empty if `materials` is.
    pub(super) fn find_inapplicable(&self, materials: &[&Material]) -> Vec<&'static Setting> {
        let table = get_material_table();
        let is_applicable = |setting: &Setting| {
            materials.is_empty()
                || materials.iter().any(|material| table.is_applicable(setting, &self.merge_with(material)))
        };
        table.settings.iter().filter(|setting| self.0.contains_key(&setting.key) && !is_applicable(setting)).collect()
    }

    /// Removes the keys that [`Self::find_inapplicable`] returns.
    pub(super) fn remove_inapplicable(&mut self, materials: &[&Material]) {
        for setting in self.find_inapplicable(materials) {
            self.0.shift_remove(&setting.key);
        }
    }

    fn merge_with(&self, material: &Material) -> ValueMap {
        get_material_table().merge_values(&json!(material), &self.0)
    }
}

impl From<MaterialPreset> for MaterialOverrides {
    fn from(preset: MaterialPreset) -> Self {
        Self(ValueMap::from_iter([(Table::PRESET_KEY.into(), json!(preset))]))
    }
}

impl TryFrom<ValueMap> for MaterialOverrides {
    type Error = serde_json::Error;

    /// A null is equivalent to an omitted key.
    fn try_from(mut explicit: ValueMap) -> Result<Self, Self::Error> {
        explicit.retain(|_, value| !value.is_null());
        // A round trip through `Material` normalises the numbers: 1 equals 1.0, and each is an f32.
        let mut values: ValueMap = serde_json::from_value(json!(Material::deserialize(&explicit)?))?;
        values.retain(|key, _| explicit.contains_key(key));
        // Rejects numbers that overflowed f32, such as 1e99.
        Material::deserialize(&values)?;
        Ok(Self(values))
    }
}

/// The keys of a material, all optional. Defaults and conditions are omitted, because they depend on the groom.
impl JsonSchema for MaterialOverrides {
    fn schema_name() -> Cow<'static, str> {
        "MaterialOverrides".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let material_schema = Material::json_schema(generator);
        let to_optional = |(key, schema): (&String, &Value)| {
            let optional_schema = json!({
                "description": schema["description"],
                "x-excludes": schema["x-excludes"],
                "anyOf": [schema, { "type": "null" }],
            });
            (key.clone(), optional_schema)
        };
        let material_properties = material_schema.as_value()["properties"].as_object();
        let properties: ValueMap = material_properties.into_iter().flatten().map(to_optional).collect();
        json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
    }
}

fn get_material_table() -> &'static Table {
    ValueSchema::of::<Material>().as_table().expect("Material is a struct")
}

//! Evaluates the rules between the keys of a table: presets (`x-presets`), mutual exclusion (`x-excludes`) and
//! conditions (`x-when`, `x-needs`). In a map of values, a missing key and a null both mean unset.

use serde_json::{Map, Value};

use super::schema::{Setting, Table};

impl Table {
    /// The values of the preset that `values` selects with its `preset` key, if any.
    pub fn find_preset(&self, values: &Map<String, Value>) -> Option<&Map<String, Value>> {
        self.get_preset(values.get(Self::PRESET_KEY)?)
    }

    /// The values that the keys omitted from `explicit` take: those of its preset, or else the table `inherited`.
    pub fn get_base_values(&self, inherited: &Value, explicit: &Map<String, Value>) -> Map<String, Value> {
        self.find_preset(explicit).or(inherited.as_object()).cloned().unwrap_or_default()
    }

    /// Applies `explicit` on top of its [base values](Self::get_base_values). An explicit optional setting unsets the
    /// base values that it excludes: `colour` replaces a preset's `melanin`.
    pub fn merge_values(&self, inherited: &Value, explicit: &Map<String, Value>) -> Map<String, Value> {
        let mut values = self.get_base_values(inherited, explicit);
        for setting in self.settings.iter().filter(|setting| is_set_option(setting, explicit)) {
            self.unset_excluded(&mut values, &setting.key);
        }
        values.extend(explicit.clone());
        values
    }

    /// Sets one key as an editor does: a preset replaces all of `values`, and any other non-null `value` unsets the
    /// optional settings that `key` excludes.
    pub fn set_value(&self, values: &mut Map<String, Value>, key: &str, value: Value) {
        if key == Self::PRESET_KEY
            && let Some(preset) = self.get_preset(&value)
        {
            values.clone_from(preset);
        }
        if !value.is_null() {
            self.unset_excluded(values, key);
        }
        values.insert(key.into(), value);
    }

    /// Whether `values` meets the `x-when` and `x-needs` conditions of `setting`. A missing key has its default.
    pub fn is_applicable(&self, setting: &Setting, values: &Map<String, Value>) -> bool {
        let get_value = |key: &str| values.get(key).or_else(|| Some(&self.get_setting(key)?.default));
        let is_set = |key: &String| get_value(key).is_some_and(|value| !value.is_null());
        setting.when.iter().all(|(key, allowed)| get_value(key).is_some_and(|value| allowed.contains(value)))
            && (setting.needs.is_empty() || setting.needs.iter().any(is_set))
    }

    /// Whether the current value of `setting` has an effect: it is applicable, and no sibling overrides it.
    pub fn has_effect(&self, setting: &Setting, values: &Map<String, Value>) -> bool {
        self.is_applicable(setting, values) && (is_set_option(setting, values) || !self.is_excluded(setting, values))
    }

    /// Whether `setting` would have an effect after [`set_value`](Self::set_value), so that an editor should show it.
    /// Unlike [`has_effect`](Self::has_effect), this includes optional settings that a sibling excludes.
    pub fn is_editable(&self, setting: &Setting, values: &Map<String, Value>) -> bool {
        self.is_applicable(setting, values) && (setting.optional || !self.is_excluded(setting, values))
    }

    /// Whether either key lists the other in `x-excludes`.
    pub fn are_mutually_exclusive(&self, a: &str, b: &str) -> bool {
        let excludes = |a, b| self.get_setting(a).is_some_and(|setting| setting.excludes.iter().any(|key| key == b));
        a != b && (excludes(a, b) || excludes(b, a))
    }

    fn get_preset(&self, name: &Value) -> Option<&Map<String, Value>> {
        self.presets.get(name.as_str()?)?.as_object()
    }

    /// Whether `values` sets an optional sibling that is mutually exclusive with `setting`.
    fn is_excluded(&self, setting: &Setting, values: &Map<String, Value>) -> bool {
        self.settings
            .iter()
            .any(|other| is_set_option(other, values) && self.are_mutually_exclusive(&setting.key, &other.key))
    }

    fn unset_excluded(&self, values: &mut Map<String, Value>, key: &str) {
        for other in self.settings.iter().filter(|other| other.optional && self.are_mutually_exclusive(key, &other.key))
        {
            values.insert(other.key.clone(), Value::Null);
        }
    }
}

/// Whether `setting` is optional and has a value in `values`.
fn is_set_option(setting: &Setting, values: &Map<String, Value>) -> bool {
    setting.optional && values.get(&setting.key).is_some_and(|value| !value.is_null())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::settings::ValueSchema;
    use crate::{Material, MaterialPreset};

    fn get_table() -> &'static Table {
        ValueSchema::of::<Material>().as_table().unwrap()
    }

    fn to_map(value: Value) -> Map<String, Value> {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn set_value_expands_a_preset_and_unsets_excluded_keys() {
        let mut values = to_map(json!(Material { wetness: 1.0, ..Material::default() }));
        get_table().set_value(&mut values, Table::PRESET_KEY, "blond".into());
        assert_eq!(json!(values), json!(Material::from(MaterialPreset::Blond)));
        get_table().set_value(&mut values, "melanin", json!(0.5));
        get_table().set_value(&mut values, "colour", Value::Null);
        assert_eq!(values["melanin"], 0.5);
        get_table().set_value(&mut values, "colour", json!([0.5, 0.25, 0.0]));
        assert!(values["melanin"].is_null());
    }

    #[test]
    fn merge_values_unsets_only_what_an_optional_key_excludes() {
        let inherited = json!({ "colour": [1, 0, 0], "wetness": 1 });
        let merge = |explicit| get_table().merge_values(&inherited, &to_map(explicit));
        let merged = merge(json!({ "melanin": 0.5 }));
        assert!(merged["colour"].is_null() && merged["wetness"] == 1);
        assert_eq!(merge(json!({ "redness": 0.5 }))["colour"], inherited["colour"]);
        assert_eq!(json!(merge(json!({ "preset": "red" }))), json!(Material::from(MaterialPreset::Red)));
    }

    #[test]
    fn an_excluded_optional_key_is_editable_but_has_no_effect() {
        let values = to_map(json!({ "colour": [1, 0, 0] }));
        for (key, expected) in [("colour", [true, true]), ("melanin", [true, false]), ("redness", [false, false])] {
            let setting = get_table().get_setting(key).unwrap();
            let actual = [get_table().is_editable(setting, &values), get_table().has_effect(setting, &values)];
            assert_eq!(actual, expected, "{key}");
        }
    }
}

//! The JSON Schema of a settings type, parsed into Rust types.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;

use parking_lot::Mutex;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// The type and constraints of a setting's value.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueSchema {
    /// True or false.
    Bool,
    /// A finite number.
    Number(Range),
    /// Any string.
    Text,
    /// The path of a file: a string whose key is `file`.
    File,
    /// One name from a fixed set.
    Choice(Vec<Choice>),
    /// A vector or a list.
    List {
        /// The schema of each item.
        item: Box<Self>,
        /// The allowed item counts.
        len: std::ops::RangeInclusive<usize>,
    },
    /// Named settings.
    Table(Table),
    /// Any value that the type's deserialiser accepts.
    Any,
}

/// The bounds of a number. Both are inclusive, and an undeclared bound is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The minimum.
    pub min: f64,
    /// The maximum.
    pub max: f64,
    /// Whether only integers are allowed.
    pub is_integer: bool,
    /// Whether it is stored as an f32.
    pub is_f32: bool,
}

/// One name of a [`ValueSchema::Choice`].
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// The name in scene files.
    pub name: String,
    /// Its doc comment.
    pub description: String,
}

/// The schema of a settings struct. Its methods evaluate presets, exclusions and conditions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// In order of declaration.
    pub settings: Vec<Setting>,
    /// For each value of the `preset` key, the complete table that it expands to.
    pub presets: Map<String, Value>,
}

/// One key of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// The key in scene files.
    pub key: String,
    /// Its doc comment, on one line.
    pub description: String,
    /// The schema of its value.
    pub schema: ValueSchema,
    /// Its value when omitted; null means unset.
    pub default: Value,
    /// Whether it may be unset.
    pub optional: bool,
    /// `x-when`: sibling keys, each with the values for which this setting is applicable.
    pub when: Vec<(String, Vec<Value>)>,
    /// `x-needs`: sibling keys, one of which must be set for this setting to be applicable.
    pub needs: Vec<String>,
    /// `x-excludes`: sibling keys that are mutually exclusive with this setting.
    pub excludes: Vec<String>,
}

impl ValueSchema {
    /// The schema of the settings type `T`. It is computed once and cached.
    pub fn of<T: JsonSchema + 'static>() -> &'static ValueSchema {
        static CACHE: Mutex<BTreeMap<TypeId, &'static ValueSchema>> = Mutex::new(BTreeMap::new());
        if let Some(schema) = CACHE.lock().get(&TypeId::of::<T>()) {
            return schema;
        }
        // The lock is not held here, because `expand_presets` re-enters this function.
        let generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
        let schema = ValueSchema::from_json("", generator.into_root_schema_for::<T>().as_value());
        CACHE.lock().entry(TypeId::of::<T>()).or_insert_with(|| Box::leak(Box::new(schema)))
    }

    /// The table's schema, if this is a table.
    pub fn as_table(&self) -> Option<&Table> {
        match self {
            ValueSchema::Table(table) => Some(table),
            _ => None,
        }
    }

    fn from_json(key: &str, schema: &Value) -> ValueSchema {
        if schema.get("anyOf").or(schema.get("oneOf")).is_some() {
            return ValueSchema::from_alternatives(key, schema);
        }
        let names: Vec<&str> =
            iter_items(&schema["enum"]).chain([&schema["const"]]).filter_map(Value::as_str).collect();
        if !names.is_empty() {
            let description = if names.len() == 1 { get_description(schema) } else { String::new() };
            let to_choice = |name: &str| Choice { name: name.into(), description: description.clone() };
            return ValueSchema::Choice(names.into_iter().map(to_choice).collect());
        }
        match iter_types(schema).find(|name| *name != "null") {
            Some("boolean") => ValueSchema::Bool,
            Some(kind @ ("integer" | "number")) => ValueSchema::Number(Range {
                min: schema["minimum"].as_f64().unwrap_or(f64::NEG_INFINITY),
                max: schema["maximum"].as_f64().unwrap_or(match schema["format"].as_str() {
                    Some("uint32") => u32::MAX.into(),
                    _ => f64::INFINITY,
                }),
                is_integer: kind == "integer",
                is_f32: schema["format"] == "float",
            }),
            Some("string") if key == "file" => ValueSchema::File,
            Some("string") => ValueSchema::Text,
            Some("array") => {
                let get_count = |name: &str, default| schema[name].as_u64().map_or(default, |count| count as usize);
                let len = get_count("minItems", 0)..=get_count("maxItems", usize::MAX);
                ValueSchema::List { item: Box::new(ValueSchema::from_json(key, &schema["items"])), len }
            }
            Some("object") if schema.get("properties").is_some() => ValueSchema::Table(Table::from_json(schema)),
            _ => ValueSchema::Any,
        }
    }

    /// schemars emits `Option`s and documented unit enums as `anyOf` or `oneOf`.
    fn from_alternatives(key: &str, schema: &Value) -> ValueSchema {
        let non_null = iter_alternatives(schema).filter(|alternative| alternative["type"] != "null");
        let mut schemas: Vec<ValueSchema> =
            non_null.map(|alternative| ValueSchema::from_json(key, alternative)).collect();
        let choices = schemas
            .iter()
            .map(|schema| if let ValueSchema::Choice(choices) = schema { Some(&choices[..]) } else { None });
        if let Some(choices) = choices.collect::<Option<Vec<_>>>() {
            return ValueSchema::Choice(choices.concat());
        }
        if schemas.len() == 1 { schemas.remove(0) } else { ValueSchema::Any }
    }
}

impl Table {
    /// The key that selects a preset.
    pub const PRESET_KEY: &str = "preset";

    /// The setting with this `key`.
    pub fn get_setting(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.key == key)
    }

    fn from_json(schema: &Value) -> Table {
        let settings =
            iter_entries(&schema["properties"]).map(|(key, schema)| Setting::from_json(key, schema)).collect();
        let presets = schema["properties"][Self::PRESET_KEY]["x-presets"].as_object().cloned().unwrap_or_default();
        Table { settings, presets }
    }
}

impl Setting {
    fn from_json(key: &str, schema: &Value) -> Setting {
        let get_keys = |name: &str| iter_items(&schema[name]).filter_map(Value::as_str).map(String::from).collect();
        Setting {
            key: key.into(),
            description: get_description(schema),
            schema: ValueSchema::from_json(key, schema),
            default: schema["default"].clone(),
            optional: iter_alternatives(schema).chain([schema]).flat_map(iter_types).any(|name| name == "null"),
            when: iter_entries(&schema["x-when"])
                .map(|(key, values)| (key.clone(), iter_items(values).cloned().collect()))
                .collect(),
            needs: get_keys("x-needs"),
            excludes: get_keys("x-excludes"),
        }
    }

    /// The condition under which the setting is applicable, such as `solver = "rod"`. Empty if it always is.
    pub fn format_condition(&self) -> String {
        let when = self.when.iter().map(|(key, values)| format!("{key} = {}", join_with_or(values)));
        let needs = (!self.needs.is_empty()).then(|| join_with_or(&self.needs));
        when.chain(needs).collect::<Vec<_>>().join(" and ")
    }

    /// The error for specifying this setting where it is not applicable.
    #[cfg(feature = "scene")]
    pub(crate) fn to_inapplicable_error(&self) -> super::SettingError {
        super::SettingError::new(format!("has no effect here; it requires {}", self.format_condition()))
    }
}

/// Describes the valid values, such as "a number from 0 to 1".
impl fmt::Display for ValueSchema {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ValueSchema::Bool => write!(f, "true or false"),
            ValueSchema::Number(range) => {
                write!(f, "{}{range}", if range.is_integer { "an integer" } else { "a number" })
            }
            ValueSchema::Text => write!(f, "text in quotes"),
            ValueSchema::File => write!(f, "a path in quotes"),
            ValueSchema::Choice(choices) => {
                f.write_str(&join_with_or(choices.iter().map(|choice| format!("{:?}", choice.name))))
            }
            ValueSchema::List { item, len } => {
                match (*len.start(), *len.end()) {
                    (0, usize::MAX) => write!(f, "a list")?,
                    (min, usize::MAX) => write!(f, "a list of at least {min}")?,
                    (0, max) => write!(f, "a list of at most {max}")?,
                    (min, max) if min == max => write!(f, "a list of {min}")?,
                    (min, max) => write!(f, "a list of {min} to {max}")?,
                }
                write!(f, ", each {item}")
            }
            ValueSchema::Table(_) => write!(f, "a table"),
            ValueSchema::Any => write!(f, "any value"),
        }
    }
}

/// Such as " from 0 to 1", with its leading space; empty if there are no bounds.
impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let format_bound = |number: f64| match number as f32 {
            _ if self.is_integer => format!("{number}"),
            bound if bound == 0.0 || (1e-3..1e6).contains(&bound.abs()) => format!("{bound}"),
            bound => format!("{bound:e}"),
        };
        match (self.min.is_finite(), self.max.is_finite()) {
            (true, true) => write!(f, " from {} to {}", format_bound(self.min), format_bound(self.max)),
            (true, false) => write!(f, " of at least {}", format_bound(self.min)),
            (false, true) => write!(f, " of at most {}", format_bound(self.max)),
            (false, false) => Ok(()),
        }
    }
}

/// The value of `x-presets` for settings `T` whose presets are the variants of the unit enum `P`.
pub fn expand_presets<T: Serialize + From<P>, P: JsonSchema + DeserializeOwned + 'static>() -> Value {
    let ValueSchema::Choice(choices) = ValueSchema::of::<P>() else { return Value::Null };
    let expand = |choice: &Choice| {
        let preset: P = serde_json::from_value(choice.name.as_str().into()).ok()?;
        Some((choice.name.clone(), serde_json::to_value(T::from(preset)).ok()?))
    };
    Value::Object(choices.iter().filter_map(expand).collect())
}

/// Joins labels as "a, b or c".
pub(super) fn join_with_or(labels: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let labels: Vec<String> = labels.into_iter().map(|label| label.to_string()).collect();
    match labels.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => labels.concat(),
    }
}

fn iter_items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn iter_entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn iter_alternatives(schema: &Value) -> impl Iterator<Item = &Value> {
    iter_items(&schema["anyOf"]).chain(iter_items(&schema["oneOf"]))
}

fn iter_types(schema: &Value) -> impl Iterator<Item = &str> {
    iter_items(&schema["type"]).chain([&schema["type"]]).filter_map(Value::as_str)
}

fn get_description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

//! Validates values against their schema.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::error::SettingError;
use super::schema::{Range, ValueSchema};
use super::suggestions;

/// Checks that every number in a settings struct is finite and within its declared range.
///
/// It allocates, so call it when settings change rather than in every frame.
pub fn check<T>(settings: &T) -> Result<(), SettingError>
where
    T: JsonSchema + Serialize + DeserializeOwned + PartialEq + 'static,
{
    let value = serde_json::to_value(settings).map_err(SettingError::new)?;
    ValueSchema::of::<T>().check(&value).map_err(|error| error.with_table_name(&value))?;
    // JSON turns infinities and NaN into null, which is indistinguishable from an unset option.
    match T::deserialize(value) {
        Ok(round_tripped) if round_tripped == *settings => Ok(()),
        _ => Err(SettingError::new("an optional setting has a value that is not finite")),
    }
}

impl ValueSchema {
    /// Checks the type, keys and ranges of `value` recursively.
    pub(crate) fn check(&self, value: &Value) -> Result<(), SettingError> {
        match (self, value) {
            (ValueSchema::Any, _)
            | (ValueSchema::Bool, Value::Bool(_))
            | (ValueSchema::Text | ValueSchema::File, Value::String(_)) => Ok(()),
            (ValueSchema::Number(range), Value::Number(number))
                if number.as_f64().is_some_and(|n| range.contains(n)) =>
            {
                Ok(())
            }
            (ValueSchema::Choice(choices), Value::String(name))
                if choices.iter().any(|choice| choice.name == *name) =>
            {
                Ok(())
            }
            (ValueSchema::List { item, len }, Value::Array(items)) if len.contains(&items.len()) => items
                .iter()
                .enumerate()
                .try_for_each(|(index, value)| item.check(value).map_err(|error| error.with_parent(index))),
            (ValueSchema::Table(table), Value::Object(values)) => values.iter().try_for_each(|(key, value)| {
                let result = match table.get_setting(key) {
                    None => Err(SettingError::new(suggestions::format_unknown_key(table, key))),
                    Some(setting) if setting.optional && value.is_null() => Ok(()),
                    Some(setting) => setting.schema.check(value),
                };
                result.map_err(|error| error.with_parent(key.as_str()))
            }),
            (ValueSchema::List { item, .. }, Value::Object(_)) if item.as_table().is_some() => {
                Err(SettingError::new("there can be several, so its header takes [[double brackets]]"))
            }
            (ValueSchema::Table(_), Value::Array(items)) if items.iter().any(Value::is_object) => {
                Err(SettingError::new("there can be only one, so its header takes [single brackets]"))
            }
            _ => Err(SettingError::new(format!(
                "must be {self}, not {}{}",
                describe_value(value),
                suggestions::suggest_value(self, value)
            ))),
        }
    }
}

impl Range {
    /// Non-integers are compared as f32, the type of most settings: `0.01_f32` is less than `0.01_f64`.
    fn contains(&self, number: f64) -> bool {
        if self.is_integer {
            number.fract() == 0.0 && (self.min..=self.max).contains(&number)
        } else {
            (number as f32).is_finite() && (self.min as f32..=self.max as f32).contains(&(number as f32))
        }
    }
}

fn describe_value(value: &Value) -> String {
    match value {
        Value::Null => "infinite or NaN".into(),
        Value::Array(items) => format!("a list of {}", items.len()),
        Value::Object(_) => "a table".into(),
        Value::Number(number) => match number.as_f64() {
            Some(widened) if number.is_f64() && f64::from(widened as f32) == widened => (widened as f32).to_string(),
            _ => number.to_string(),
        },
        scalar => scalar.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(default, deny_unknown_fields)]
    struct Fibre {
        #[schemars(range(min = 0.01, max = 0.3))]
        roughness: f32,
        #[schemars(inner(range(min = 0.0, max = 1.0)))]
        colour: [f32; 3],
        #[schemars(range(min = 0.0))]
        melanin: Option<f32>,
    }

    const VALID: Fibre = Fibre { roughness: 0.1, colour: [0.5; 3], melanin: None };

    fn get_error_message(fibre: Fibre) -> String {
        check(&fibre).unwrap_err().to_string()
    }

    #[test]
    fn range_bounds_are_inclusive() {
        assert_eq!(check(&Fibre { roughness: 0.01, ..VALID }), Ok(()));
        assert_eq!(check(&Fibre { roughness: 0.3, melanin: Some(0.0), ..VALID }), Ok(()));
    }

    #[test]
    fn an_error_names_the_key_and_the_range() {
        assert_eq!(
            get_error_message(Fibre { roughness: 0.4, ..VALID }),
            "roughness: must be a number from 0.01 to 0.3, not 0.4"
        );
        assert_eq!(
            get_error_message(Fibre { colour: [0.0, 2.0, 0.0], ..VALID }),
            "colour[1]: must be a number from 0 to 1, not 2"
        );
        assert_eq!(
            get_error_message(Fibre { melanin: Some(-1.0), ..VALID }),
            "melanin: must be a number of at least 0, not -1"
        );
    }

    #[test]
    fn numbers_must_be_finite() {
        for invalid in [f32::NAN, f32::INFINITY] {
            assert!(get_error_message(Fibre { roughness: invalid, ..VALID }).ends_with("not infinite or NaN"));
            assert!(get_error_message(Fibre { melanin: Some(invalid), ..VALID }).ends_with("not finite"));
        }
    }
}

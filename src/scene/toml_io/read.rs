//! Reads settings from TOML, and maps key paths to line numbers.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};

use crate::scene::SceneError;
use crate::settings::{Key, SettingError, Table, ValueSchema};

const MAX_FILE_BYTES: u64 = 4 << 20;
const BACKSLASH_HINT: &str =
    "a backslash within double quotes starts an escape, so write a path with / or in single quotes";

/// The path and contents of a scene file.
#[derive(Debug)]
pub struct SourceText {
    pub path: PathBuf,
    pub text: String,
}

impl SourceText {
    pub fn read(path: &Path) -> Result<SourceText, SceneError> {
        let to_error = |message: String| SceneError::File { path: path.into(), message };
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| to_error(error.to_string()))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(to_error(format!("the size of a scene file must be at most {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let source = SourceText { path: path.into(), text: String::from_utf8_lossy(&bytes).into() };
        match str::from_utf8(&bytes) {
            Ok(_) => Ok(source),
            Err(error) => Err(source
                .make_line_error(error.valid_up_to(), SettingError::new("a scene file must be saved as UTF-8 text"))),
        }
    }

    /// Parses the text without validating its keys. Infinities and NaN become null.
    pub fn parse_toml(&self) -> Result<Value, SceneError> {
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = self.text.lines().nth(self.get_line_number(offset) - 1).unwrap_or_default().trim();
            // A carriage return or no-break space would otherwise be invisible in the message.
            let escape =
                |c: char| if c.is_control() || c.is_whitespace() { c.escape_default().to_string() } else { c.into() };
            let excerpt: String = line.chars().take(100).map(escape).collect();
            let cause = error.message().trim().replace('\n', "; ");
            let is_invalid_escape = line.contains('\\') && (cause.contains("escape") || cause.contains("unicode"));
            let message = format!("{}, in `{excerpt}`", if is_invalid_escape { BACKSLASH_HINT } else { &cause });
            self.make_line_error(offset, SettingError::new(message))
        })
    }

    /// Validates a parsed `document`, expands its presets, makes its paths absolute, and deserialises it.
    pub fn resolve_settings<T: JsonSchema + DeserializeOwned + 'static>(
        &self,
        document: &Value,
    ) -> Result<T, SettingError> {
        let schema = ValueSchema::of::<T>();
        schema.check(document)?;
        T::deserialize(self.resolve_value(schema, &Value::Null, document.clone())?).map_err(SettingError::new)
    }

    /// Adds the file and the line of the setting or, if the file omits it, of its innermost enclosing table.
    pub fn locate_error(&self, error: SettingError) -> SceneError {
        let document = DeValue::Table(DeTable::parse_recoverable(&self.text).0.into_inner());
        let mut value = &document;
        let mut offset = 0;
        for key in &error.path {
            let child = match key {
                Key::Name(name) => value.get(name.as_str()),
                Key::Index(index) => value.get(*index),
            };
            let Some(child) = child else { break };
            value = child.get_ref();
            offset = child.span().start;
        }
        self.make_line_error(offset, error)
    }

    fn make_line_error(&self, byte_offset: usize, error: SettingError) -> SceneError {
        SceneError::Line { path: self.path.clone(), line: self.get_line_number(byte_offset), error }
    }

    fn get_line_number(&self, byte_offset: usize) -> usize {
        1 + self.text.bytes().take(byte_offset).filter(|byte| *byte == b'\n').count()
    }

    fn resolve_value(&self, schema: &ValueSchema, inherited: &Value, explicit: Value) -> Result<Value, SettingError> {
        Ok(match (schema, explicit) {
            (_, Value::Null) => return Err(SettingError::new(format!("must be {schema}, not infinite or NaN"))),
            (ValueSchema::Table(table), Value::Object(explicit)) => {
                self.resolve_table(table, inherited, explicit)?.into()
            }
            (ValueSchema::List { item, .. }, Value::Array(items)) => {
                let resolve_item = |(index, value)| {
                    self.resolve_value(item, &Value::Null, value).map_err(|error| error.with_parent(index))
                };
                items.into_iter().enumerate().map(resolve_item).collect::<Result<_, _>>()?
            }
            // A float such as `strands = 1e5`. Validation has established that it is integral.
            (ValueSchema::Number(range), Value::Number(number)) if range.is_integer && number.is_f64() => {
                number.as_f64().map(|number| number as i64).into()
            }
            (ValueSchema::File, Value::String(name)) => {
                serde_json::to_value(self.resolve_path(&name)?).map_err(SettingError::new)?
            }
            (_, explicit) => explicit,
        })
    }

    fn resolve_table(
        &self,
        table: &Table,
        inherited: &Value,
        explicit: Map<String, Value>,
    ) -> Result<Map<String, Value>, SettingError> {
        let base = table.get_base_values(inherited, &explicit);
        let mut values = table.merge_values(inherited, &explicit);
        for (key, value) in &explicit {
            let Some(setting) = table.get_setting(key) else { continue };
            let resolved = if let Some(other) = explicit.keys().find(|other| table.are_mutually_exclusive(key, other)) {
                Err(SettingError::new(format!("cannot be given together with `{other}`; remove one of them")))
            } else if !table.is_applicable(setting, &values) {
                Err(setting.to_inapplicable_error())
            } else {
                self.resolve_value(&setting.schema, base.get(key).unwrap_or(&setting.default), value.clone())
            };
            values[key] = resolved.map_err(|error| error.with_parent(key.as_str()))?;
        }
        Ok(values)
    }

    /// The absolute path of a file that the scene refers to. Backslashes are separators on every platform.
    fn resolve_path(&self, name: &str) -> Result<PathBuf, SettingError> {
        if name.is_empty() {
            return Err(SettingError::new("is empty; give the path of a file"));
        }
        let path = self.path.with_file_name(if cfg!(windows) { name.into() } else { name.replace('\\', "/") });
        match path.metadata().and_then(|metadata| Ok((metadata.is_dir(), canonicalize_parent(&path)?))) {
            Ok((false, path)) => Ok(path),
            Ok((true, _)) => Err(SettingError::new(format!("{} is a directory, not a file", path.display()))),
            // A Windows path such as "new\tail.abc", whose backslashes form valid TOML escapes.
            Err(_) if name.contains(char::is_control) => {
                Err(SettingError::new(format!("cannot open {name:?}: {BACKSLASH_HINT}")))
            }
            Err(error) => Err(SettingError::new(format!(
                "cannot open {}: {error}; paths are relative to the scene file",
                path.display()
            ))),
        }
    }
}

/// Canonicalises the directory of `path` but keeps the file name, because a symbolic link's own extension selects the
/// format.
pub fn canonicalize_parent(path: &Path) -> io::Result<PathBuf> {
    Ok(std::path::absolute(path)?.with_file_name("").canonicalize()?.join(path.file_name().unwrap_or_default()))
}

pub fn has_toml_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

//! The error for an invalid setting, and the key path that identifies the setting.

use std::fmt;

use serde_json::Value;

/// One component of a setting's key path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    /// A key of a table.
    Name(String),
    /// An index into a list.
    Index(usize),
}

impl From<&str> for Key {
    fn from(name: &str) -> Key {
        Key::Name(name.into())
    }
}

impl From<usize> for Key {
    fn from(index: usize) -> Key {
        Key::Index(index)
    }
}

/// An invalid setting.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct SettingError {
    /// The key path of the setting, outermost key first.
    pub path: Vec<Key>,
    /// Why the value is invalid, and which values are valid.
    pub message: String,
    /// The `name` of the table that contains the setting, such as a groom's.
    pub table_name: Option<String>,
}

impl SettingError {
    /// An error with an empty key path. Build the path with [`with_parent`](Self::with_parent).
    pub fn new(message: impl fmt::Display) -> SettingError {
        SettingError { path: Vec::new(), message: message.to_string(), table_name: None }
    }

    /// Prepends `key` to the key path.
    pub fn with_parent(mut self, key: impl Into<Key>) -> SettingError {
        self.path.insert(0, key.into());
        self
    }

    /// Sets `table_name` to the first `name` along the key path, which starts at `root`.
    pub(crate) fn with_table_name(self, root: &Value) -> SettingError {
        let ancestors = self.path.iter().scan(root, |value, key| {
            *value = match key {
                Key::Name(name) => value.get(name)?,
                Key::Index(index) => value.get(index)?,
            };
            Some(*value)
        });
        let table_name = ancestors.filter_map(|value| value["name"].as_str()).next().map(String::from);
        SettingError { table_name, ..self }
    }
}

impl fmt::Display for SettingError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (depth, key) in self.path.iter().enumerate() {
            match key {
                Key::Name(name) => write!(f, "{}{}", if depth == 0 { "" } else { "." }, name.escape_debug())?,
                Key::Index(index) => write!(f, "[{index}]")?,
            }
        }
        if let Some(table_name) = &self.table_name {
            write!(f, " of {table_name:?}")?;
        }
        write!(f, "{}{}", if self.path.is_empty() { "" } else { ": " }, self.message)
    }
}

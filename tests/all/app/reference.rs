//! Generates the key reference in docs/scenes.md from the settings' schema.

use std::fmt::Write;
use std::fs;

use cowlick::scene::SceneFile;
use cowlick::settings::{Setting, Table, ValueSchema};
use serde_json::Value;

const PAGE_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/scenes.md");
const GENERATED_MARKER: &str = "<!-- The rest is generated: COWLICK_UPDATE_DOCS=1 scripts/test key_reference -->\n";

#[test]
fn the_key_reference_is_current() {
    let page = fs::read_to_string(PAGE_PATH).unwrap();
    let mut writer = ReferenceWriter {
        text: format!("{}{GENERATED_MARKER}", page.split_once(GENERATED_MARKER).unwrap().0),
        written_tables: Vec::new(),
    };
    writer.write_tables("", ValueSchema::of::<SceneFile>().as_table().unwrap());
    if std::env::var_os("COWLICK_UPDATE_DOCS").is_some() {
        fs::write(PAGE_PATH, &writer.text).unwrap();
    }
    assert!(fs::read_to_string(PAGE_PATH).unwrap() == writer.text, "docs/scenes.md is out of date. {GENERATED_MARKER}");
}

struct ReferenceWriter {
    text: String,
    /// The tables that have been listed, with their headers.
    written_tables: Vec<(&'static Table, String)>,
}

/// The table schema of a setting, and whether the setting is an array of tables.
fn get_child_table(setting: &Setting) -> Option<(&Table, bool)> {
    match &setting.schema {
        ValueSchema::List { item, .. } => Some((item.as_table()?, true)),
        schema => Some((schema.as_table()?, false)),
    }
}

fn iter_descriptions(table: &Table) -> impl Iterator<Item = (&String, &String)> {
    table.settings.iter().map(|setting| (&setting.key, &setting.description))
}

impl ReferenceWriter {
    fn write_tables(&mut self, prefix: &str, parent: &'static Table) {
        for setting in &parent.settings {
            let Some((table, is_array)) = get_child_table(setting) else { continue };
            let path = format!("{prefix}{}", setting.key);
            let header = if is_array { format!("`[[{path}]]`") } else { format!("`[{path}]`") };
            write!(self.text, "\n### {header}\n\n{}", setting.description).unwrap();
            if let ValueSchema::List { len, .. } = &setting.schema
                && *len.end() < usize::MAX
            {
                write!(self.text, " A scene may have {}.", len.end()).unwrap();
            }
            if let Some((_, first)) =
                self.written_tables.iter().find(|(written, _)| iter_descriptions(written).eq(iter_descriptions(table)))
            {
                writeln!(self.text, " It has the keys of {first}.").unwrap();
                continue;
            }
            self.written_tables.push((table, header));
            self.text += "\n";
            let rows: String =
                table.settings.iter().filter(|setting| get_child_table(setting).is_none()).map(format_row).collect();
            if !rows.is_empty() {
                write!(self.text, "\n| Key | Default | Values | Meaning |\n| --- | --- | --- | --- |\n{rows}").unwrap();
            }
            self.write_tables(&format!("{path}."), table);
        }
    }
}

fn format_row(setting: &Setting) -> String {
    let mut description = setting.description.clone();
    if let ValueSchema::Choice(choices) = &setting.schema {
        for choice in choices.iter().filter(|choice| !choice.description.is_empty()) {
            write!(description, "<br>`{}`: {}", choice.name, choice.description).unwrap();
        }
    }
    if !setting.format_condition().is_empty() {
        write!(description, "<br>Only with `{}`.", setting.format_condition()).unwrap();
    }
    if !setting.excludes.is_empty() {
        write!(description, "<br>Not with `{}`.", setting.excludes.join("`, `")).unwrap();
    }
    let default =
        if setting.default.is_null() { String::new() } else { format!("`{}`", format_toml_value(&setting.default)) };
    format!("| `{}` | {default} | {} | {description} |\n", setting.key, setting.schema)
}

/// Formats `value` as in a scene file.
fn format_toml_value(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(format_toml_value).collect::<Vec<_>>().join(", ")),
        Value::Number(number) if number.is_f64() => match number.as_f64().unwrap() as f32 {
            large if large >= 1e6 => format!("{large:e}"),
            number => number.to_string(),
        },
        other => other.to_string(),
    }
}

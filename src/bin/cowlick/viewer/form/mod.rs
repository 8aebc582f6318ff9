//! A settings editor that is generated from the schema, so a new key needs no change here.

mod fields;
mod slider;

use std::path::Path;

use cowlick::scene::SceneFile;
use cowlick::settings::{Setting, Table, ValueSchema};
use egui::collapsing_header::CollapsingState;
use egui::{Align, Id, Label, Layout, Response, RichText, Sense, Ui, vec2};
use serde_json::{Map, Value};

use super::theme;
use fields::make_initial_value;
pub use fields::{FieldEditor, SettingPath, format_label};
pub use slider::{show_f32_slider, show_slider};

/// The width of the checkbox that enables an optional setting, in points.
const CHECKBOX_WIDTH: f32 = 20.0;

pub struct Form<'a> {
    /// In lower case. A setting is shown only if its JSON pointer contains every term.
    pub search_terms: Vec<String>,
    pub field_editor: FieldEditor<'a>,
    /// The width of the column of fields, in points.
    pub field_width: f32,
    pub is_changed: bool,
}

/// The schema of the table at a JSON pointer into a scene.
fn find_table_schema(pointer: &str) -> Option<&'static Table> {
    let get_child = |schema: &'static ValueSchema, key: &str| match schema {
        ValueSchema::List { item, .. } => Some(&**item),
        _ => Some(&schema.as_table()?.get_setting(key)?.schema),
    };
    pointer.split('/').skip(1).try_fold(ValueSchema::of::<SceneFile>(), get_child)?.as_table()
}

/// The schema and the values of the table at a JSON pointer into a scene.
fn find_table<'a>(scene_json: &'a mut Value, pointer: &str) -> Option<(&'static Table, &'a mut Map<String, Value>)> {
    Some((find_table_schema(pointer)?, scene_json.pointer_mut(pointer)?.as_object_mut()?))
}

pub fn set_file_setting(scene_json: &mut Value, setting: &SettingPath, path: &Path) {
    if let Some((table, values)) = find_table(scene_json, &setting.table_pointer) {
        table.set_value(values, &setting.key, path.to_string_lossy().into());
    }
}

/// The item schema, if `schema` is a list of tables.
fn get_item_table(schema: &ValueSchema) -> Option<&Table> {
    if let ValueSchema::List { item, .. } = schema { item.as_table() } else { None }
}

fn is_section(setting: &Setting) -> bool {
    setting.schema.as_table().or(get_item_table(&setting.schema)).is_some()
}

impl Form<'_> {
    /// Shows the keys that pass `key_filter`, of the table at a JSON pointer into a scene.
    pub fn show(&mut self, ui: &mut Ui, scene_json: &mut Value, pointer: &str, key_filter: &dyn Fn(&str) -> bool) {
        if let Some((table, values)) = find_table(scene_json, pointer) {
            self.show_table(ui, pointer, table, values, key_filter);
        }
    }

    fn show_table(
        &mut self,
        ui: &mut Ui,
        table_pointer: &str,
        table: &Table,
        values: &mut Map<String, Value>,
        key_filter: &dyn Fn(&str) -> bool,
    ) {
        let preset = table.find_preset(values);
        let (sections, rows): (Vec<&Setting>, Vec<&Setting>) =
            table.settings.iter().partition(|setting| is_section(setting));
        for setting in rows.into_iter().chain(sections) {
            let key = setting.key.as_str();
            let pointer = format!("{table_pointer}/{key}");
            let is_visible = key_filter(key) && table.is_editable(setting, values);
            let value = values.entry(key).or_insert_with(|| setting.default.clone());
            if !is_visible || !self.matches_search(&pointer, &setting.schema, value) {
                continue;
            }
            let default_value = preset.and_then(|preset| preset.get(key)).unwrap_or(&setting.default);
            let response = ui.push_id(&pointer, |ui| match is_section(setting) {
                true => self.show_section(ui, &pointer, setting, value),
                false => self.show_row(ui, table_pointer, setting, value, default_value),
            });
            if let Some(new_value) = response.inner {
                table.set_value(values, key, new_value);
                self.is_changed = true;
            }
        }
    }

    /// Whether the setting at `pointer`, or any setting nested in it, matches the search terms.
    fn matches_search(&self, pointer: &str, schema: &ValueSchema, value: &Value) -> bool {
        self.search_terms.iter().all(|term| pointer.contains(term))
            || match (schema, value) {
                (ValueSchema::Table(table), Value::Object(values)) => table.settings.iter().any(|setting| {
                    let child_pointer = format!("{pointer}/{}", setting.key);
                    table.is_editable(setting, values)
                        && self.matches_search(&child_pointer, &setting.schema, &value[&setting.key])
                }),
                (ValueSchema::List { item: item_schema, .. }, Value::Array(items)) => {
                    items.iter().any(|item| self.matches_search(pointer, item_schema, item))
                }
                _ => false,
            }
    }

    /// Shows a label and a field. Returns the new value if the user has changed it.
    fn show_row(
        &mut self,
        ui: &mut Ui,
        table_pointer: &str,
        setting: &Setting,
        value: &Value,
        default_value: &Value,
    ) -> Option<Value> {
        let text = RichText::new(format_label(setting.key.trim_end_matches("_degrees")));
        let text = if value == default_value { text } else { text.color(theme::ACCENT) };
        let mut new_value = None;
        let label = show_labelled_row(ui, text, self.field_width, |ui| {
            // File, text and choice fields can represent null themselves.
            let has_checkbox = setting.optional
                && !matches!(setting.schema, ValueSchema::File | ValueSchema::Text | ValueSchema::Choice(_));
            if has_checkbox {
                new_value = show_enable_checkbox(ui, setting, value);
            } else {
                ui.add_space(CHECKBOX_WIDTH + ui.spacing().item_spacing.x);
            }
            if !(has_checkbox && value.is_null()) {
                new_value = self.field_editor.show_field(ui, table_pointer, setting, value).or(new_value.take());
            }
        });
        let label = label.on_hover_ui(|ui| {
            ui.label(RichText::new(&setting.description).color(theme::TEXT));
            ui.weak(format!("{}: {}", setting.key, setting.schema));
        });
        label.context_menu(|ui| {
            if ui.button("Reset").clicked() {
                new_value = Some(default_value.clone());
            }
        });
        new_value
    }

    /// Shows a table or a list of tables. Returns the new value if the user has enabled or disabled the section.
    fn show_section(&mut self, ui: &mut Ui, pointer: &str, setting: &Setting, value: &mut Value) -> Option<Value> {
        let item_count = value.as_array().map(Vec::len);
        let name = format_label(&setting.key);
        let plural = name.strip_suffix('y').map_or(format!("{name}s"), |stem| format!("{stem}ies"));
        let title = item_count.map_or(name, |count| format!("{plural}  ({count})"));
        let can_add_item = matches!(&setting.schema, ValueSchema::List { len, .. } if item_count < Some(*len.end()));
        let mut new_value = None;
        let mut is_add_clicked = false;
        let is_open = self.show_collapsing_header(ui, pointer, &title, &setting.description, |ui| {
            is_add_clicked = can_add_item && ui.small_button("Add").clicked();
            new_value = setting.optional.then(|| show_enable_checkbox(ui, setting, value)).flatten();
            is_add_clicked || new_value.as_ref().is_some_and(|value| !value.is_null())
        });
        match (&setting.schema, value) {
            (ValueSchema::Table(table), Value::Object(values)) if is_open => {
                ui.indent(pointer, |ui| self.show_table(ui, pointer, table, values, &|_| true));
            }
            (ValueSchema::List { item, .. }, Value::Array(items)) => {
                items.extend(is_add_clicked.then(|| make_initial_value(&setting.key, item)));
                self.is_changed |= is_add_clicked;
                if is_open {
                    ui.indent(pointer, |ui| self.show_list_items(ui, pointer, setting, items));
                }
            }
            _ => {}
        }
        new_value
    }

    fn show_list_items(&mut self, ui: &mut Ui, list_pointer: &str, setting: &Setting, items: &mut Vec<Value>) {
        let mut removed_index = None;
        for (index, value) in items.iter_mut().enumerate() {
            let pointer = format!("{list_pointer}/{index}");
            let title = format!("{} {}", format_label(&setting.key), index + 1);
            let is_open = self.show_collapsing_header(ui, &pointer, &title, "", |ui| {
                removed_index = ui.small_button("Remove").clicked().then_some(index).or(removed_index);
                false
            });
            if let (true, Some(table), Value::Object(values)) = (is_open, get_item_table(&setting.schema), value) {
                ui.indent(&pointer, |ui| self.show_table(ui, &pointer, table, values, &|_| true));
            }
        }
        self.is_changed |= removed_index.map(|index| items.remove(index)).is_some();
    }

    /// Returns whether the section is open. `add_buttons` fills the right of the header, and returns true to open it.
    fn show_collapsing_header(
        &self,
        ui: &mut Ui,
        pointer: &str,
        title: &str,
        tooltip: &str,
        add_buttons: impl FnOnce(&mut Ui) -> bool,
    ) -> bool {
        let title = RichText::new(title).color(theme::TEXT);
        if !self.search_terms.is_empty() {
            ui.label(title);
            return true;
        }
        // Tables start open to a nesting depth of two keys, and so do the first three items of a list.
        let nesting_depth = pointer.split('/').filter(|key| key.starts_with(char::is_alphabetic)).count();
        let list_index = pointer.rsplit('/').next().and_then(|token| token.parse::<usize>().ok());
        let is_open_by_default = nesting_depth <= 2 && list_index.is_none_or(|index| index < 3);
        let mut state = CollapsingState::load_with_default_open(ui.ctx(), Id::unique(pointer), is_open_by_default);
        ui.horizontal(|ui| {
            let row = ui.available_rect_before_wrap();
            ui.painter().rect_filled(row, 3.0, theme::HEADING);
            let header = ui.interact(row, Id::unique((pointer, "header")), Sense::CLICK);
            state.show_toggle_button(ui, egui::collapsing_header::paint_default_icon);
            ui.label(title);
            if header.clicked() {
                state.toggle(ui);
            }
            if !tooltip.is_empty() {
                header.on_hover_text(tooltip);
            }
            if ui.with_layout(Layout::right_to_left(Align::Center), add_buttons).inner {
                state.set_open(true);
            }
        });
        state.store(ui.ctx());
        state.is_open()
    }
}

/// Shows a label at the left and a field of `field_width` points at the right. Returns the label's response.
pub fn show_labelled_row(ui: &mut Ui, text: RichText, field_width: f32, add_field: impl FnOnce(&mut Ui)) -> Response {
    let row = ui.horizontal(|ui| {
        let label_size = vec2((ui.available_width() - field_width - ui.spacing().item_spacing.x).max(0.0), 20.0);
        let label = ui.allocate_ui_with_layout(label_size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(label_size);
            ui.add(Label::new(text).truncate().show_tooltip_when_elided(false).sense(Sense::CLICK))
        });
        add_field(ui);
        label.inner
    });
    row.inner
}

/// Toggles an optional setting between null and its previous value. Returns the new value if it is clicked.
fn show_enable_checkbox(ui: &mut Ui, setting: &Setting, value: &Value) -> Option<Value> {
    let mut is_enabled = !value.is_null();
    let id = ui.scope_id().with("previous value");
    ui.add_sized([CHECKBOX_WIDTH, 20.0], egui::Checkbox::without_text(&mut is_enabled)).changed().then(|| {
        match ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), value.clone())) {
            _ if !is_enabled => Value::Null,
            Value::Null => make_initial_value(&setting.key, &setting.schema),
            previous_value => previous_value,
        }
    })
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    /// Enables every optional setting and adds an item to every list, as the form's checkboxes and buttons do.
    fn enable_all_settings(key: &str, schema: &ValueSchema, value: &mut Value) {
        if value.is_null() {
            *value = make_initial_value(key, schema);
        }
        match (schema, value) {
            (ValueSchema::Table(table), Value::Object(values)) => {
                for setting in &table.settings {
                    enable_all_settings(&setting.key, &setting.schema, &mut values[&setting.key]);
                }
            }
            (ValueSchema::List { item, .. }, Value::Array(items)) if item.as_table().is_some() => {
                items.push(Value::Null);
                enable_all_settings(key, item, &mut items[0]);
            }
            (ValueSchema::Any, _) => panic!("the form has no widget for {key}"),
            (ValueSchema::List { item, len }, _) if key != "animations" => {
                assert!(
                    matches!(**item, ValueSchema::Number(_)) && len.start() == len.end(),
                    "the form has no widget for {key}"
                );
            }
            _ => {}
        }
    }

    #[test]
    fn every_setting_has_a_widget_and_a_valid_initial_value() {
        let mut scene_json = Value::Null;
        enable_all_settings("", ValueSchema::of::<SceneFile>(), &mut scene_json);
        let file = SceneFile::deserialize(&scene_json).unwrap();
        assert!(file.grooms[0].growth.maps.density.is_some() && file.copies[0].material.is_some());
        cowlick::settings::check(&file).unwrap();
    }

    #[test]
    fn a_preset_replaces_its_table_and_colour_clears_melanin() {
        let table = find_table_schema("/groom/0/material").unwrap();
        let Value::Object(mut values) = json!(cowlick::Material { wetness: 1.0, ..Default::default() }) else {
            panic!("Material must serialise as an object")
        };
        table.set_value(&mut values, Table::PRESET_KEY, "blond".into());
        assert_eq!(json!(values), json!(cowlick::Material::from(cowlick::MaterialPreset::Blond)));
        table.set_value(&mut values, "melanin", json!(0.5));
        table.set_value(&mut values, "colour", json!([0.5, 0.25, 0.0]));
        assert!(values["melanin"].is_null());
        assert!(!table.is_editable(table.get_setting("redness").unwrap(), &values));
    }
}

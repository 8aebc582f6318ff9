//! The input widget for each type of setting.

use std::path::Path;

use cowlick::scene::character::Character;
use cowlick::settings::{Choice, Range, Setting, ValueSchema};
use egui::{Button, ComboBox, Pos2, Sense, TextEdit, Ui, lerp, pos2, remap_clamp, vec2};
use serde::Deserialize;
use serde_json::{Value, json};

use super::slider::{compute_midpoint, show_slider};
use crate::viewer::theme;

/// Identifies one setting in a scene.
#[derive(PartialEq)]
pub struct SettingPath {
    /// The JSON pointer of its table.
    pub table_pointer: String,
    pub key: String,
}

/// Formats a key or a choice as a label: "root_colour" becomes "Root colour".
pub fn format_label(key: &str) -> String {
    let mut label = key.replace(['_', '-'], " ");
    label.get_mut(..1).map(str::make_ascii_uppercase);
    label
}

/// The value of an optional setting that is first enabled, or of a new list item.
pub fn make_initial_value(key: &str, schema: &ValueSchema) -> Value {
    match schema {
        ValueSchema::Bool => true.into(),
        ValueSchema::Number(range) => to_json_number(compute_midpoint(*range), *range),
        ValueSchema::Text | ValueSchema::File => "".into(),
        ValueSchema::Choice(choices) => json!(choices.first().map(|choice| &choice.name)),
        ValueSchema::List { .. } if is_colour(key) => json!([0.35, 0.15, 0.06]),
        ValueSchema::List { item, len } => vec![make_initial_value(key, item); *len.start()].into(),
        ValueSchema::Table(table) => {
            table.settings.iter().map(|setting| (setting.key.clone(), setting.default.clone())).collect()
        }
        ValueSchema::Any => Value::Null,
    }
}

fn is_colour(key: &str) -> bool {
    key.ends_with("colour")
}

fn to_json_number(number: f64, range: Range) -> Value {
    if range.is_integer { (number.round() as i64).into() } else { number.into() }
}

/// Infers the unit from the setting's key, or from a phrase such as "in metres" in its description.
fn infer_unit_suffix(setting: &Setting) -> &'static str {
    if setting.key.ends_with("_degrees") {
        return "°";
    }
    let units = [("n metres", " m"), ("n seconds", " s"), ("n m/s.", " m/s"), ("n Pa", " Pa"), ("n kg/m³", " kg/m³")];
    units.into_iter().find(|(pattern, _)| setting.description.contains(pattern)).map_or("", |(_, suffix)| suffix)
}

pub struct FieldEditor<'a> {
    /// The source of joint, animation and attribute names.
    pub character: Option<&'a Character>,
    /// The setting for which the user has requested a file dialog.
    pub file_request: Option<SettingPath>,
}

impl FieldEditor<'_> {
    /// Returns the new value if the user has changed it.
    pub fn show_field(&mut self, ui: &mut Ui, table_pointer: &str, setting: &Setting, value: &Value) -> Option<Value> {
        let key = setting.key.as_str();
        let width = ui.available_width();
        match (&setting.schema, self.list_valid_names(key)) {
            (ValueSchema::Bool, _) => {
                let mut is_checked = value == true;
                ui.checkbox(&mut is_checked, "").changed().then(|| is_checked.into())
            }
            (ValueSchema::Number(range), _) => {
                let mut number = value.as_f64()?;
                let is_changed = show_slider(ui, &mut number, *range, infer_unit_suffix(setting), width);
                is_changed.then(|| to_json_number(number, *range))
            }
            (ValueSchema::Choice(choices), _) => show_combo_box(ui, setting, choices, value),
            (ValueSchema::Text, Some(names)) => {
                let to_choice = |name: &str| Choice { name: name.into(), description: String::new() };
                show_combo_box(ui, setting, &names.into_iter().map(to_choice).collect::<Vec<_>>(), value)
            }
            (ValueSchema::Text, None) => {
                let mut text = value.as_str().unwrap_or_default().to_owned();
                let is_changed = ui.add_sized([width, 20.0], TextEdit::singleline(&mut text)).changed();
                is_changed.then(|| if text.is_empty() && setting.optional { Value::Null } else { text.into() })
            }
            (ValueSchema::File, _) => self.show_file_field(ui, table_pointer, setting, value),
            (ValueSchema::List { .. }, Some(names)) => show_multi_select(ui, &names, value),
            (ValueSchema::List { .. }, None) if is_colour(key) => {
                let mut colour = <[f32; 3]>::deserialize(value).ok()?;
                ui.spacing_mut().interact_size.x = width;
                let is_changed = ui.color_edit_button_rgb(&mut colour).changed();
                is_changed.then(|| json!(colour.map(|channel| channel.clamp(0.0, 1.0))))
            }
            (ValueSchema::List { item, .. }, None) => {
                let ValueSchema::Number(range) = &**item else { return None };
                let mut numbers = Vec::<f64>::deserialize(value).ok()?;
                let is_changed = match key.ends_with("ramp") {
                    true => show_ramp_editor(ui, &mut numbers, *range),
                    false => show_vector_field(ui, &mut numbers, *range),
                };
                is_changed.then(|| numbers.iter().map(|number| to_json_number(*number, *range)).collect())
            }
            (ValueSchema::Table(_) | ValueSchema::Any, _) => None,
        }
    }

    /// The valid values of `key`, if it names a joint, an animation or an attribute of the character.
    fn list_valid_names(&self, key: &str) -> Option<Vec<&str>> {
        let character = self.character.iter();
        Some(match key {
            "joint" => character.flat_map(|character| &character.joints).map(|joint| &*joint.name).collect(),
            "animations" => {
                character.flat_map(|character| &character.animations).map(|animation| &*animation.name).collect()
            }
            "attribute" => {
                character.flat_map(|character| &character.mesh.attributes).map(|(name, _)| &**name).collect()
            }
            _ => return None,
        })
    }

    fn show_file_field(&mut self, ui: &mut Ui, table_pointer: &str, setting: &Setting, value: &Value) -> Option<Value> {
        let path = value.as_str();
        let label = path.and_then(|path| Path::new(path).file_name()?.to_str()).unwrap_or("Choose…");
        let can_clear = setting.optional && path.is_some();
        let width = ui.available_width() - if can_clear { 28.0 } else { 0.0 };
        let response = ui.add_sized([width, 20.0], Button::new(label).truncate());
        if response.on_hover_text(path.unwrap_or("No file")).clicked() {
            self.file_request = Some(SettingPath { table_pointer: table_pointer.into(), key: setting.key.clone() });
        }
        (can_clear && ui.button("×").clicked()).then_some(Value::Null)
    }
}

fn show_combo_box(ui: &mut Ui, setting: &Setting, choices: &[Choice], value: &Value) -> Option<Value> {
    let to_label = |name: &str| if setting.schema == ValueSchema::Text { name.into() } else { format_label(name) };
    let combo_box = ComboBox::from_id_salt("choice").width(ui.available_width()).truncate();
    let mut new_value = None;
    combo_box.selected_text(value.as_str().map_or("None".into(), to_label)).show_ui(ui, |ui| {
        if setting.optional && ui.selectable_label(value.is_null(), "None").clicked() {
            new_value = Some(Value::Null);
        }
        for Choice { name, description } in choices {
            let item = ui.selectable_label(value == name, to_label(name));
            if if description.is_empty() { item } else { item.on_hover_text(description) }.clicked() {
                new_value = Some(name.as_str().into());
            }
        }
    });
    new_value
}

/// A toggle button for each name. The value lists the selected names in the order of selection.
fn show_multi_select(ui: &mut Ui, names: &[&str], value: &Value) -> Option<Value> {
    let mut selected = Vec::<&str>::deserialize(value).ok()?;
    let invalid_names: Vec<&str> = selected.iter().copied().filter(|name| !names.contains(name)).collect();
    let mut clicked_name = None;
    ui.vertical(|ui| {
        ui.horizontal_wrapped(|ui| {
            for name in names.iter().chain(&invalid_names) {
                if ui.add(Button::new(*name).selected(selected.contains(name))).clicked() {
                    clicked_name = Some(*name);
                }
            }
        })
    });
    match selected.iter().position(|name| Some(*name) == clicked_name) {
        Some(index) => _ = selected.remove(index),
        None => selected.push(clicked_name?),
    }
    Some(selected.into())
}

/// A slider for each component. Returns whether any has changed.
fn show_vector_field(ui: &mut Ui, components: &mut [f64], range: Range) -> bool {
    let spacing = 2.0;
    let component_count = components.len() as f32;
    let width = (ui.available_width() - spacing * (component_count - 1.0)) / component_count;
    ui.spacing_mut().item_spacing.x = spacing;
    ui.spacing_mut().button_padding.x = 1.0;
    components.iter_mut().fold(false, |is_changed, value| show_slider(ui, value, range, "", width) | is_changed)
}

/// A root-to-tip curve, in which a drag sets the nearest control point. Returns whether it is being dragged.
fn show_ramp_editor(ui: &mut Ui, values: &mut [f64], range: Range) -> bool {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 40.0), Sense::CLICK | Sense::DRAG);
    let plot = response.rect.shrink(5.0);
    let last_index = values.len().saturating_sub(1).max(1) as f32;
    let value_range = range.min as f32..=range.max as f32;
    let pointer = response.interact_pointer_pos();
    if let Some(pointer) = pointer {
        let index = remap_clamp(pointer.x, plot.x_range(), 0.0..=last_index).round() as usize;
        let value = remap_clamp(pointer.y, plot.bottom_up_range(), value_range.clone());
        values[index] = (f64::from(value) * 100.0).round() / 100.0;
    }
    let to_point = |(index, value): (usize, &f64)| {
        pos2(
            lerp(plot.x_range(), index as f32 / last_index),
            remap_clamp(*value as f32, value_range.clone(), plot.bottom_up_range()),
        )
    };
    let points: Vec<Pos2> = values.iter().enumerate().map(to_point).collect();
    painter.rect_filled(response.rect, 2.0, theme::FIELD);
    painter.line(points.clone(), (1.5, theme::ACCENT));
    points.into_iter().for_each(|point| _ = painter.circle_filled(point, 2.5, theme::TEXT));
    response.on_hover_text(format!("{values:.2?}"));
    pointer.is_some()
}

//! The inspector's selection (tab, search text and groom), and the widgets that change it.

use cowlick::scene::GroomSettings;
use egui::{Button, ComboBox, TextEdit, Ui};
use serde_json::{Value, json};

/// The variant names are the tab labels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    #[default]
    Groom,
    Material,
    Physics,
    Lights,
    Scene,
    Detail,
}

impl Tab {
    const ALL: [Tab; 6] = [Tab::Groom, Tab::Material, Tab::Physics, Tab::Lights, Tab::Scene, Tab::Detail];

    /// The tab that shows a top-level key of a scene file.
    pub fn from_key(key: &str) -> Tab {
        match key {
            "groom" => Tab::Groom,
            "world" | "collider" => Tab::Physics,
            "light" | "environment" | "picture" => Tab::Lights,
            _ => Tab::Scene,
        }
    }
}

#[derive(Default)]
pub struct InspectorState {
    /// Whether to clear and focus the search field in the next frame.
    pub is_search_requested: bool,
    pub search_text: String,
    pub tab: Tab,
    pub groom_index: usize,
}

impl InspectorState {
    /// Shows the tabs and the search field.
    pub fn show_header(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.spacing_mut().button_padding.x = 0.0;
            let size = [(ui.available_width() / Tab::ALL.len() as f32).floor(), 24.0];
            for tab in Tab::ALL {
                let button = Button::selectable(self.tab == tab && self.search_text.is_empty(), format!("{tab:?}"));
                if ui.add_sized(size, button).clicked() {
                    self.tab = tab;
                    self.search_text.clear();
                }
            }
        });
        let id = ui.scope_id().with("search");
        if std::mem::take(&mut self.is_search_requested) {
            self.search_text.clear();
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let field = TextEdit::singleline(&mut self.search_text).id(id).hint_text("Find a setting");
        ui.add_sized([ui.available_width(), 20.0], field);
        ui.add_space(2.0);
    }

    /// Returns whether a groom was added or removed.
    pub fn show_groom_selector(&mut self, ui: &mut Ui, scene_json: &mut Value) -> bool {
        let Some(grooms) = scene_json["groom"].as_array_mut() else { return false };
        let groom_count = grooms.len();
        self.groom_index = self.groom_index.min(groom_count.saturating_sub(1));
        ui.horizontal(|ui| {
            let get_name = |index: usize| match grooms.get(index) {
                Some(groom) => groom["name"].as_str().map_or_else(|| format!("Groom {}", index + 1), String::from),
                None => "No groom".into(),
            };
            // Without a maximum width, a long name would stretch the combo box over the whole row.
            ui.scope(|ui| {
                ui.set_max_width(ui.available_width() - 172.0);
                let combo_box = ComboBox::from_id_salt("groom").width(ui.available_width()).truncate();
                combo_box.show_index(ui, &mut self.groom_index, groom_count, get_name);
            });
            let add_buttons =
                [("Add", Some(json!(GroomSettings::default()))), ("Copy", grooms.get(self.groom_index).cloned())];
            for (label, new_groom) in add_buttons {
                if ui.add_enabled(new_groom.is_some(), Button::new(label)).clicked() {
                    grooms.extend(new_groom);
                    self.groom_index = groom_count;
                }
            }
            if ui.add_enabled(groom_count > 0, Button::new("Remove")).clicked() {
                grooms.remove(self.groom_index);
            }
        });
        ui.separator();
        grooms.len() != groom_count
    }
}

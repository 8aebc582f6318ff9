//! The inspector: the settings panel, and the assignment of scene keys to its tabs.

use cowlick::scene::SceneFile;
use cowlick::{Detail, Raster};
use egui::{RichText, ScrollArea, Ui};
use serde_json::{Value, json};

use super::file_dialog::FileDialogMode;
use super::inspector_state::Tab;
use crate::bench::PassCategory;
use crate::viewer::form::{FieldEditor, Form, show_f32_slider, show_labelled_row};
use crate::viewer::state::Viewer;

impl Viewer {
    pub(super) fn show_inspector(&mut self, ui: &mut Ui) {
        let inspector = &mut self.panels.inspector;
        inspector.show_header(ui);
        let character = self.scene_views.primary_scene().and_then(|scene| scene.assets().character().cloned());
        let mut form = Form {
            search_terms: inspector.search_text.to_lowercase().split_whitespace().map(String::from).collect(),
            field_editor: FieldEditor { character: character.as_deref(), file_request: None },
            field_width: 0.58 * ui.available_width(),
            is_changed: false,
        };
        let is_searching = !form.search_terms.is_empty();
        let selected_tab = inspector.tab;
        ui.spacing_mut().scroll.floating_allocated_width = 8.0;
        ScrollArea::vertical().id_salt((is_searching, selected_tab as usize)).auto_shrink(false).show(ui, |ui| {
            if selected_tab == Tab::Detail && !is_searching {
                return self.show_detail_tab(ui, form.field_width);
            }
            let has_studio_rig = self.document.revision().file.has_studio_rig();
            let inspector = &mut self.panels.inspector;
            let scene_json = self.document.json_mut();
            let is_visible = |tab: Tab| is_searching || selected_tab == tab;
            if !is_searching && matches!(selected_tab, Tab::Groom | Tab::Material | Tab::Physics) {
                form.is_changed |= inspector.show_groom_selector(ui, scene_json);
            }
            if !is_searching && selected_tab == Tab::Lights && has_studio_rig {
                form.is_changed |= show_studio_rig_button(ui, scene_json);
            }
            let groom_pointer = format!("/groom/{}", inspector.groom_index);
            let is_grown = scene_json["groom"][inspector.groom_index]["file"].is_null();
            if is_visible(Tab::Groom) {
                form.show(ui, scene_json, &groom_pointer, &|key| !["style", "material", "physics"].contains(&key));
                if !is_searching {
                    ui.separator();
                }
                form.show(ui, scene_json, &format!("{groom_pointer}/style"), &|key| is_grown || key != "shape");
            }
            for (tab, key) in [(Tab::Material, "material"), (Tab::Physics, "physics")] {
                if is_visible(tab) {
                    form.show(ui, scene_json, &format!("{groom_pointer}/{key}"), &|_| true);
                }
            }
            form.show(ui, scene_json, "", &|key| key != "groom" && is_visible(Tab::from_key(key)));
        });
        if form.is_changed {
            self.commit_edit();
        }
        if let Some(setting) = form.field_editor.file_request {
            self.open_file_dialog(FileDialogMode::Setting(setting));
        }
    }

    /// Shows the render options, which `cowlick render` takes as flags, and the scene's statistics.
    fn show_detail_tab(&mut self, ui: &mut Ui, field_width: f32) {
        let options = &mut self.render_options;
        show_labelled_row(ui, "Detail".into(), field_width, |ui| {
            ui.selectable_value(&mut options.detail, Detail::Auto, "Auto");
            ui.selectable_value(&mut options.detail, Detail::Full, "Full");
        })
        .on_hover_text("Auto lowers the drawing and simulation level of detail where that is not visible.");
        show_labelled_row(ui, "Rasteriser".into(), field_width, |ui| {
            ui.selectable_value(&mut options.raster, None, "Default");
            if self.gpu.support().mesh_shaders {
                ui.selectable_value(&mut options.raster, Some(Raster::Mesh), "Mesh");
            }
            ui.selectable_value(&mut options.raster, Some(Raster::Compute), "Compute");
        });
        show_labelled_row(ui, "Resolution".into(), field_width, |ui| {
            show_f32_slider(ui, &mut options.resolution_scale, [0.25, 1.0], "×", field_width);
        })
        .on_hover_text("The render resolution, as a fraction of the viewport's width and height.");
        ui.separator();

        let instances = self.scene_views.primary_scene().into_iter().flat_map(|scene| &scene.instances);
        let parts = instances.flat_map(|instance| &instance.parts);
        let strand_count: u64 = parts.clone().map(|part| u64::from(part.groom.strand_count())).sum();
        let guide_count: u64 = parts.map(|part| u64::from(part.groom.guide_count())).sum();
        let allocations = self.gpu.memory().into_iter().filter(|(name, _)| PassCategory::from_name(name).is_hair());
        let hair_bytes: u64 = allocations.map(|(_, bytes)| bytes).sum();
        let statistics = [
            ("Strands", strand_count.to_string()),
            ("Guides", guide_count.to_string()),
            ("Hair's memory", format!("{:.1} MB", hair_bytes as f64 / 1e6)),
            ("GPU", self.device_name.clone()),
        ];
        for (label, value) in statistics {
            show_labelled_row(ui, label.into(), field_width, |ui| {
                ui.add(egui::Label::new(RichText::new(value).strong()).wrap());
            });
        }
        for diagnostic in &self.status.diagnostics {
            ui.separator();
            ui.label(diagnostic);
        }
    }
}

/// Returns whether the user has copied the studio rig into `scene_json`.
fn show_studio_rig_button(ui: &mut Ui, scene_json: &mut Value) -> bool {
    ui.label("With no light and no environment, the scene is lit by the studio rig.");
    let is_clicked = ui.button("Edit the studio rig").clicked();
    if is_clicked {
        let (lights, environment) = SceneFile::studio_rig();
        scene_json["light"] = json!(lights);
        scene_json["environment"] = json!(environment);
        scene_json["picture"]["backdrop"] = true.into();
    }
    ui.separator();
    is_clicked
}

//! Colours and spacing. The greys are neutral, so that they do not bias the perceived hair colour.

use egui::{Color32, Context, CornerRadius, Frame, Shadow, Stroke, Theme, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(240, 168, 88);
/// A text background: the filled part of a slider, or a selected button.
pub const ACCENT_FILL: Color32 = Color32::from_rgb(128, 84, 44);
pub const ERROR_FILL: Color32 = Color32::from_rgb(140, 30, 36);
pub const FIELD: Color32 = Color32::from_gray(52);
pub const HEADING: Color32 = Color32::from_gray(42);
pub const TEXT: Color32 = Color32::from_gray(222);
/// Shows through a scene image whose background is transparent.
pub const BACKDROP: Color32 = Color32::from_gray(60);
pub const BLUE: Color32 = Color32::from_rgb(110, 184, 240);
pub const GREEN: Color32 = Color32::from_rgb(124, 214, 150);
pub const PINK: Color32 = Color32::from_rgb(236, 132, 190);

pub fn apply_style(context: &Context) {
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size.y = 20.0;
        style.spacing.indent = 16.0;
        style.spacing.combo_height = 420.0;
        style.spacing.tooltip_width = 320.0;
        let visuals = &mut style.visuals;
        visuals.panel_fill = Color32::from_gray(32);
        visuals.window_fill = Color32::from_gray(36);
        visuals.selection.bg_fill = ACCENT_FILL;
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.indent_has_left_vline = false;
        visuals.slider_trailing_fill = true;
        visuals.text_cursor.blink = false;
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(176);
        visuals.widgets.noninteractive.bg_stroke.color = Color32::from_gray(50);
        let inactive = &mut visuals.widgets.inactive;
        inactive.bg_fill = Color32::from_gray(68);
        inactive.weak_bg_fill = FIELD;
        inactive.fg_stroke.color = TEXT;
    });
}

/// The frame of a box that floats over the viewport.
pub fn make_card_frame() -> Frame {
    let fill = Color32::from_rgba_unmultiplied(20, 20, 20, 216);
    Frame { fill, corner_radius: CornerRadius::same(6), shadow: Shadow::NONE, stroke: Stroke::NONE, ..Frame::NONE }
        .inner_margin(8)
}

//! A numeric field that is dragged or typed, over a bar that shows the value's position in its range.

use cowlick::settings::Range;
use egui::{Color32, DragValue, Rect, Ui, vec2};

use crate::viewer::theme;

/// The mapping from a range to the bar.
enum SliderScale {
    Linear,
    /// Linear in `ln(value + offset)`, which gives small values more resolution.
    Logarithmic {
        offset: f64,
    },
    /// No bar: the range is too wide, as for positions and seeds.
    Unbounded,
}

impl SliderScale {
    fn from_range(Range { min, max, .. }: Range) -> Self {
        let is_angle = [45.0, 90.0, 170.0, 180.0, 360.0].contains(&max);
        match () {
            _ if !(max - min).is_finite() || max > 4e9 && min == 0.0 || min < 0.0 && !is_angle && max > 20.0 => {
                Self::Unbounded
            }
            _ if is_angle || min < 0.0 || min == 0.0 && (1.0..=2.0).contains(&max) => Self::Linear,
            _ if min == 0.0 => Self::Logarithmic { offset: if max > 1e3 { 0.1 } else { max / 50.0 } },
            _ if max / min > 100.0 => Self::Logarithmic { offset: 0.0 },
            _ => Self::Linear,
        }
    }
}

/// The value at the centre of the bar, to one significant digit on a logarithmic scale.
pub fn compute_midpoint(range: Range) -> f64 {
    match SliderScale::from_range(range) {
        SliderScale::Linear => range.min.midpoint(range.max),
        SliderScale::Logarithmic { offset } => {
            let midpoint = ((range.min + offset) * (range.max + offset)).sqrt() - offset;
            format_significant(midpoint, 1).parse().unwrap_or(range.min)
        }
        SliderScale::Unbounded => 0_f64.clamp(range.min, range.max),
    }
}

/// Dragging changes `value`, in fine steps with Shift, and clicking edits it as text. Returns whether it has changed.
pub fn show_slider(ui: &mut Ui, value: &mut f64, range: Range, unit: &str, width: f32) -> bool {
    let Range { min, max, is_integer, .. } = range;
    // The drag distance that covers the whole range, in points.
    let drag_length = f64::from(width.max(160.0));
    let (bar_fraction, change_per_point) = match SliderScale::from_range(range) {
        SliderScale::Linear => (Some((*value - min) / (max - min)), (max - min) / drag_length),
        SliderScale::Logarithmic { offset } => {
            let log_span = ((max + offset) / (min + offset)).ln();
            (Some(((*value + offset) / (min + offset)).ln() / log_span), (*value + offset) * log_span / drag_length)
        }
        SliderScale::Unbounded => (None, 0.001 + 0.004 * value.abs().min(10.0)),
    };
    let rect = Rect::from_min_size(ui.cursor().min, vec2(width, 20.0));
    ui.painter().rect_filled(rect, 2.0, theme::FIELD);
    if let Some(fraction) = bar_fraction.map(|fraction| fraction.clamp(0.0, 1.0) as f32) {
        let zero_fraction = (-min / (max - min)).max(0.0) as f32;
        let [left, right] =
            [zero_fraction.min(fraction), zero_fraction.max(fraction)].map(|fraction| rect.left() + fraction * width);
        ui.painter().rect_filled(Rect::from_x_y_ranges(left..=right, rect.y_range()), 2.0, theme::ACCENT_FILL);
    }

    let previous_value = *value;
    let digit_count = if width < 80.0 { 3 } else { 4 };
    let format_number =
        move |number: f64, _| if is_integer { format!("{number:.0}") } else { format_significant(number, digit_count) };
    let field = DragValue::new(value)
        .range(min..=max)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .speed(if is_integer { change_per_point.max(0.05) } else { change_per_point })
        .suffix(unit)
        .custom_formatter(format_number);
    ui.scope(|ui| {
        let widgets = &mut ui.visuals_mut().widgets;
        widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
        widgets.hovered.weak_bg_fill = Color32::from_white_alpha(8);
        widgets.active.weak_bg_fill = Color32::from_white_alpha(8);
        ui.add_sized(rect.size(), if is_integer { field.max_decimals(0) } else { field });
    });
    // On losing focus the field parses its own text, which must not round a value that was not edited.
    if !is_integer && format_significant(previous_value, digit_count).parse() == Ok(*value) || !value.is_finite() {
        *value = previous_value;
    }
    *value != previous_value
}

/// [`show_slider`] for an `f32` that is not a scene setting.
pub fn show_f32_slider(ui: &mut Ui, value: &mut f32, [min, max]: [f64; 2], unit: &str, width: f32) {
    let mut value_f64 = f64::from(*value);
    if show_slider(ui, &mut value_f64, Range { min, max, is_integer: false, is_f32: true }, unit, width) {
        *value = value_f64 as f32;
    }
}

/// Formats `number` to `digit_count` significant digits. From 1e3 to 1e7 it keeps every integer digit.
fn format_significant(number: f64, digit_count: usize) -> String {
    let rounded: f64 = format!("{number:.*e}", digit_count - 1).parse().unwrap_or(number);
    match rounded.abs() {
        magnitude if magnitude >= 1e7 || (magnitude > 0.0 && magnitude < 1e-6) => format!("{rounded:e}"),
        magnitude if magnitude >= 1e3 => format!("{number:.0}"),
        _ => format!("{rounded}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_formatted_to_significant_digits() {
        let cases = [
            (0.3_f32, "0.3"),
            (8e-5, "0.00008"),
            (4e9, "4e9"),
            (-12.345_67, "-12.35"),
            (10_003.2, "10003"),
            (0.0, "0"),
        ];
        for (number, expected) in cases {
            assert_eq!(format_significant(number.into(), 4), expected);
        }
    }
}

//! A report as an SVG bar chart.

use svg::Document;
use svg::node::element::{Rectangle, Text};

use super::report::Report;

const SIMULATION_COLOUR: &str = "#d9822b";
const DRAWING_COLOUR: &str = "#2b6cb0";
// Lengths are in pixels.
const ROW_HEIGHT: f32 = 22.0;
const MAX_BAR_WIDTH: f32 = 420.0;
const ANNOTATION_WIDTH: f32 = 330.0;
/// An upper bound for the chart's font.
const CHARACTER_WIDTH: f32 = 7.5;

/// One stacked bar for each measurement, grouped by rasteriser and all on one scale.
pub fn make_chart(report: &Report) -> Document {
    let mut cases: Vec<_> = report.cases.iter().collect();
    cases.sort_by_key(|case| &case.raster);
    let labels: Vec<String> = cases.iter().map(|case| format!("{}, {}", case.name, case.raster)).collect();
    let left = 20.0 + CHARACTER_WIDTH * labels.iter().map(|label| label.chars().count()).max().unwrap_or(0) as f32;
    let pixels_per_ms = MAX_BAR_WIDTH / cases.iter().map(|case| case.sim_ms + case.draw_ms).fold(1e-6, f32::max);
    let width = left + MAX_BAR_WIDTH + ANNOTATION_WIDTH;
    let height = ROW_HEIGHT * (cases.len() as f32 + 3.5);

    let make_text =
        |x: f32, row: f32, content: String| Text::new(content).set("x", x).set("y", ROW_HEIGHT * row + 13.0);
    let make_bar = |x: f32, row: f32, width: f32, fill: &str| {
        Rectangle::new().set("x", x).set("y", ROW_HEIGHT * row).set("width", width).set("height", 17).set("fill", fill)
    };
    let mut chart = Document::new()
        .set("viewBox", (0.0, 0.0, width, height))
        .set("width", width)
        .set("font-family", "sans-serif")
        .set("font-size", 13)
        .add(make_bar(0.0, 0.0, width, "white").set("height", height))
        .add(
            make_text(left, 0.4, format!("Median GPU time of the hair on {}", report.device))
                .set("font-weight", "bold"),
        )
        .add(make_bar(left, 1.5, 17.0, SIMULATION_COLOUR))
        .add(make_text(left + 23.0, 1.5, "simulation".into()))
        .add(make_bar(left + 110.0, 1.5, 17.0, DRAWING_COLOUR))
        .add(make_text(left + 133.0, 1.5, "drawing".into()));
    for (index, (case, label)) in cases.iter().zip(labels).enumerate() {
        let row = index as f32 + 3.0;
        let sim_width = pixels_per_ms * case.sim_ms;
        let draw_width = pixels_per_ms * case.draw_ms;
        let deviation = case.deviation.map(|deviation| format!(", {:.2} mm from full simulation", deviation.mean_mm));
        let annotation = format!("{:.3} + {:.3} ms{}", case.sim_ms, case.draw_ms, deviation.unwrap_or_default());
        chart = chart
            .add(make_text(left - 8.0, row, label).set("text-anchor", "end"))
            .add(make_bar(left, row, sim_width, SIMULATION_COLOUR))
            .add(make_bar(left + sim_width, row, draw_width, DRAWING_COLOUR))
            .add(make_text(left + sim_width + draw_width + 6.0, row, annotation));
    }
    chart
}

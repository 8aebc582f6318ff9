//! Live graphs of the GPU time of each pass.

use std::collections::VecDeque;

use cowlick::gpu::Gpu;
use egui::{Align, Color32, Layout, Rect, RichText, ScrollArea, Sense, Shape, Ui, pos2, vec2};

use super::theme;
use crate::bench::PassCategory;

/// The pass that draws the UI. It includes the wait for a swapchain image, so it is not graphed.
pub const WINDOW_PASS: &str = "stage window";
/// An empty pass between the passes of the left view and those of the right view.
pub const VIEW_SEPARATOR_PASS: &str = "stage view separator";

const HISTORY_FRAME_COUNT: usize = 120;
/// Displayed times are the median over this many frames, which keeps them readable.
const MEDIAN_FRAME_COUNT: usize = 21;
/// In points.
const GRAPH_WIDTH: f32 = 236.0;

const LEGEND: [(PassCategory, &str, Color32); 3] = [
    (PassCategory::Simulation, "Simulation", theme::GREEN),
    (PassCategory::Drawing, "Lighting and drawing", theme::ACCENT),
    (PassCategory::SceneRenderer, "Body and background", theme::BLUE),
];

struct PassSample {
    name: &'static str,
    category: PassCategory,
    /// 0 for the left or only view, and 1 for the right view.
    view_index: usize,
    milliseconds: f32,
}

/// Pass times of the latest frames in which the scene was rendered.
#[derive(Default)]
pub struct GpuTimings {
    latest_frame: u64,
    frames: VecDeque<Vec<PassSample>>,
}

impl GpuTimings {
    /// Appends the latest completed frame, if it is new and rendered the scene.
    pub fn collect_frame(&mut self, gpu: &Gpu) {
        let times = gpu.times();
        let views = times.passes.split(|(name, _)| *name == VIEW_SEPARATOR_PASS).enumerate();
        let samples = views.flat_map(|(view_index, passes)| {
            passes.iter().filter(|(name, _)| *name != WINDOW_PASS).map(move |&(name, milliseconds)| PassSample {
                name,
                category: PassCategory::from_name(name),
                view_index,
                milliseconds,
            })
        });
        let samples: Vec<PassSample> = samples.collect();
        if std::mem::replace(&mut self.latest_frame, times.frame) != times.frame && !samples.is_empty() {
            self.frames.push_back(samples);
            self.frames.drain(..self.frames.len().saturating_sub(HISTORY_FRAME_COUNT));
        }
    }

    /// The recent median time of one category of passes in one view.
    pub fn compute_median_ms(&self, category: PassCategory, view_index: usize) -> f32 {
        compute_recent_median(
            &self.sum_per_frame(|sample| sample.category == category && sample.view_index == view_index),
        )
    }

    /// For each frame, oldest first, the total milliseconds of the samples that match `predicate`.
    fn sum_per_frame(&self, predicate: impl Fn(&PassSample) -> bool) -> Vec<f32> {
        let sum_frame = |samples: &Vec<PassSample>| {
            samples.iter().filter(|sample| predicate(sample)).fold(0.0, |sum, sample| sum + sample.milliseconds)
        };
        self.frames.iter().map(sum_frame).collect()
    }

    pub fn show(&self, ui: &mut Ui) {
        ui.set_width(GRAPH_WIDTH);
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = 14.0;
        let totals = self.sum_per_frame(|_| true);
        show_timing_row(ui, RichText::new("GPU milliseconds").strong(), &totals, None);
        self.show_stacked_bars(ui, 1.5 * compute_recent_median(&totals));
        ScrollArea::vertical().show(ui, |ui| {
            for (category, title, colour) in LEGEND {
                ui.add_space(5.0);
                let category_series = self.sum_per_frame(|sample| sample.category == category);
                show_timing_row(ui, RichText::new(title).color(colour), &category_series, None);
                let recent_samples = self.frames.iter().rev().take(MEDIAN_FRAME_COUNT).flatten();
                let mut pass_names = Vec::new();
                for sample in recent_samples.filter(|sample| sample.category == category) {
                    pass_names.extend((!pass_names.contains(&sample.name)).then_some(sample.name));
                }
                for name in pass_names {
                    let series = self.sum_per_frame(|sample| sample.name == name);
                    // One-off passes, such as styling, appear only in the stacked bars.
                    if compute_recent_median(&series) > 0.0 {
                        show_timing_row(ui, RichText::new(name).size(11.0), &series, Some(colour));
                    }
                }
            }
        });
    }

    fn show_stacked_bars(&self, ui: &mut Ui, full_scale_ms: f32) {
        let (_, painter) = ui.allocate_painter(vec2(GRAPH_WIDTH, 48.0), Sense::hover());
        let rect = painter.clip_rect();
        painter.rect_filled(rect, 2.0, Color32::from_black_alpha(110));
        let mut bar_bottoms = vec![rect.bottom(); self.frames.len()];
        for (category, _, colour) in LEGEND {
            let series = self.sum_per_frame(|sample| sample.category == category);
            for (age, (milliseconds, bottom)) in series.iter().zip(&mut bar_bottoms).rev().enumerate() {
                let top = *bottom - milliseconds / full_scale_ms.max(1e-6) * rect.height();
                let bar = Rect::from_x_y_ranges(map_age_to_x(rect, age + 1)..=map_age_to_x(rect, age), top..=*bottom);
                painter.rect_filled(bar, 0.0, colour);
                *bottom = top;
            }
        }
    }
}

/// `age` is in frames. The latest frame is at the right edge of `rect`.
fn map_age_to_x(rect: Rect, age: usize) -> f32 {
    rect.right() - rect.width() * age as f32 / HISTORY_FRAME_COUNT as f32
}

fn compute_recent_median(series: &[f32]) -> f32 {
    let mut recent = series[series.len().saturating_sub(MEDIAN_FRAME_COUNT)..].to_vec();
    recent.sort_by(f32::total_cmp);
    recent.get(recent.len() / 2).copied().unwrap_or_default()
}

/// A label and the recent median of `series`, with a sparkline between them if `sparkline_colour` is set.
fn show_timing_row(ui: &mut Ui, label: RichText, series: &[f32], sparkline_colour: Option<Color32>) {
    ui.horizontal(|ui| {
        ui.label(label);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let row = ui.max_rect();
            let median = compute_recent_median(series);
            let decimals = if median < 10.0 { 3 } else { 1 };
            ui.label(RichText::new(format!("{median:.decimals$}")).monospace().size(11.0).color(theme::TEXT));
            let Some(colour) = sparkline_colour else { return };
            let rect = Rect::from_min_size(pos2(row.right() - 112.0, row.top() + 2.0), vec2(64.0, 10.0));
            let to_point = |(age, value): (usize, &f32)| {
                let height_fraction = (value / (2.0 * median).max(1e-6)).min(1.0);
                pos2(map_age_to_x(rect, age), rect.bottom() - rect.height() * height_fraction)
            };
            ui.painter().add(Shape::line(series.iter().rev().enumerate().map(to_point).collect(), (1.0, colour)));
        });
    });
}

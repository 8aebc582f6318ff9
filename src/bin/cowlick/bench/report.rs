//! Benchmark results, as JSON and as text tables. The field names are the JSON keys.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};

use super::error_metrics::{Deviation, HairExtent, ImageError};
use super::statistics::TimeStatistics;

/// Every measurement of one run.
#[derive(Serialize)]
pub struct Report {
    pub device: String,
    pub cases: Vec<Measurement>,
}

/// One case on one rasteriser. Times are medians over the frames, unless their name says otherwise.
#[derive(Serialize)]
pub struct Measurement {
    pub name: String,
    pub raster: String,
    pub size: [u32; 2],
    pub strands: u64,
    pub guides: u64,
    pub frames: u32,
    pub sim_ms: f32,
    pub draw_ms: f32,
    pub frame_ms: f32,
    pub frame_p95_ms: f32,
    /// CPU time to record the hair's passes.
    pub record_ms: f32,
    pub memory_mb: f64,
    /// `memory_mb` by buffer name.
    pub buffers_mb: BTreeMap<&'static str, f64>,
    pub passes: PassStatistics,
    /// The screen coverage of the hair in the last frame.
    pub extent: Option<HairExtent>,
    /// Relative to full detail, for the same simulation state.
    pub error: Option<ImageError>,
    /// Relative to a simulation of every strand.
    pub deviation: Option<Deviation>,
}

/// The GPU time of each pass, in the order recorded.
pub struct PassStatistics(pub Vec<(&'static str, TimeStatistics)>);

impl Serialize for PassStatistics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

impl fmt::Display for PassStatistics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let header = ["pass", "median ms", "p95 ms"].map(String::from);
        let format_row = |(name, time): &(&str, TimeStatistics)| {
            [name.to_string(), format_ms(time.median_ms), format_ms(time.p95_ms)]
        };
        write_table(f, 1, &[header].into_iter().chain(self.0.iter().map(format_row)).collect::<Vec<_>>())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for case in &self.cases {
            let [width, height] = case.size;
            writeln!(f, "{}, {}, {width}x{height}, {} frames\n{}", case.name, case.raster, case.frames, case.passes)?;
        }
        writeln!(f, "{}", self.device)?;
        let header = [
            "case", "raster", "strands", "guides", "sim ms", "draw ms", "frame ms", "p95 ms", "CPU ms", "MB", "colour",
            "coverage", "mean mm", "p95 mm",
        ];
        let rows = [header.map(String::from)].into_iter().chain(self.cases.iter().map(Measurement::format_row));
        write_table(f, 2, &rows.collect::<Vec<_>>())
    }
}

impl Measurement {
    fn format_row(&self) -> [String; 14] {
        let format_percent =
            |fraction: Option<f64>| fraction.map_or("-".into(), |fraction| format!("{:.1}%", 100.0 * fraction));
        let format_mm = |distance: Option<f32>| distance.map_or("-".into(), |distance| format!("{distance:.2}"));
        [
            self.name.clone(),
            self.raster.clone(),
            self.strands.to_string(),
            self.guides.to_string(),
            format_ms(self.sim_ms),
            format_ms(self.draw_ms),
            format_ms(self.frame_ms),
            format_ms(self.frame_p95_ms),
            format_ms(self.record_ms),
            format!("{:.1}", self.memory_mb),
            format_percent(self.error.map(|error| error.colour)),
            format_percent(self.error.map(|error| error.coverage)),
            format_mm(self.deviation.map(|deviation| deviation.mean_mm)),
            format_mm(self.deviation.map(|deviation| deviation.p95_mm)),
        ]
    }
}

fn format_ms(time: f32) -> String {
    format!("{time:.3}")
}

/// Left-aligns the first `label_column_count` columns, and right-aligns the rest.
fn write_table<const N: usize>(f: &mut fmt::Formatter, label_column_count: usize, rows: &[[String; N]]) -> fmt::Result {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    for row in rows {
        for (column, (cell, width)) in row.iter().zip(widths).enumerate() {
            if column < label_column_count { write!(f, "{cell:<width$}  ") } else { write!(f, "  {cell:>width$}") }?;
        }
        writeln!(f)?;
    }
    Ok(())
}

//! The benchmark suite. docs/benchmarks.md describes its method.

mod cases;
mod chart;
mod error_metrics;
mod pass_times;
mod report;
mod runner;
mod statistics;

pub use cases::{Case, Sweep};
pub use chart::make_chart;
pub use pass_times::{PassCategory, PassTimeCollector};
pub use report::Report;
pub use runner::BenchmarkRunner;

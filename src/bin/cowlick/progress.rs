//! Progress bars.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A progress bar on standard error, hidden unless that is a terminal.
pub fn create_progress_bar(len: usize, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left").expect("a valid template");
    ProgressBar::new(len as u64).with_style(style).with_message(unit).with_finish(ProgressFinish::AndClear)
}

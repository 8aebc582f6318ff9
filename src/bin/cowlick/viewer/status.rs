//! Errors and status messages, which are shown in the window and logged to standard error.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

#[derive(Default)]
pub struct StatusMessages {
    pub error: Option<String>,
    /// The latest completed file operation, and when it was reported.
    pub notification: Option<(String, Instant)>,
    /// What the last load assumed or ignored.
    pub diagnostics: Vec<String>,
    /// Whether a message has changed since the last call of `take_redraw_request`.
    needs_redraw: bool,
}

impl StatusMessages {
    /// Shows `error`. An error that repeats in every frame is logged once.
    pub fn report_error(&mut self, error: anyhow::Error) {
        let message = format!("{error:#}");
        if self.error.as_ref() != Some(&message) {
            log_line(format_args!("error: {message}"));
            self.needs_redraw = true;
        }
        self.error = Some(message);
    }

    /// Shows a completed operation on `path`. `verb` is in the past tense, such as "saved".
    pub fn report_file_operation(&mut self, verb: &str, path: &Path) {
        let message = format!("{verb} {}", path.display());
        log_line(&message);
        self.notification = Some((message, Instant::now()));
        self.needs_redraw = true;
    }

    /// Replaces the diagnostics, and logs the new ones.
    pub fn set_diagnostics(&mut self, diagnostics: &[String]) {
        for diagnostic in diagnostics.iter().filter(|diagnostic| !self.diagnostics.contains(diagnostic)) {
            log_line(format_args!("note: {diagnostic}"));
        }
        self.diagnostics = diagnostics.to_vec();
    }

    pub fn take_redraw_request(&mut self) -> bool {
        std::mem::take(&mut self.needs_redraw)
    }
}

/// Ignores write errors: a window may outlive its terminal, and `eprintln!` would then panic.
fn log_line(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

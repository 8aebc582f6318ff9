//! The `cowlick` program. It uses only the library's public API.

mod bench;
mod commands;
mod device;
mod image_size;
mod profile;
mod progress;
mod sequence;
mod viewer;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match commands::Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

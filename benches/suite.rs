//! `cargo bench [-- ARGS]` runs `cowlick bench ARGS`, or `cowlick bench study` if there are no ARGS.

use std::process::{Command, ExitCode};

fn main() -> std::io::Result<ExitCode> {
    // Cargo adds `--bench`, except when `cargo test --all-targets` runs this.
    let (bench_flags, mut args): (Vec<_>, Vec<_>) = std::env::args_os().skip(1).partition(|arg| arg == "--bench");
    if bench_flags.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    if args.is_empty() {
        args.push("study".into());
    }
    let status = Command::new(env!("CARGO_BIN_EXE_cowlick")).arg("bench").args(args).status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

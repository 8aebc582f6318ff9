//! `cowlick completions`.

use std::io::Write;

/// Print a completion script for a shell
#[derive(clap::Args)]
pub struct Args {
    /// The shell that the script is for
    shell: clap_complete::Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "cowlick", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

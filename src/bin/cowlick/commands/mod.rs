//! The command line, with one file per subcommand.

mod bench;
mod completions;
mod convert;
mod devices;
mod info;
mod input;
mod render;
mod simulate;
mod stdout;
pub mod view;

use clap::CommandFactory;

use input::format_input_help;
use stdout::write_stdout;

/// Real-time strand hair on Vulkan.
#[derive(clap::Parser)]
#[command(name = "cowlick", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Each subcommand's help text is the doc comment of its arguments.
#[derive(clap::Subcommand)]
enum Command {
    View(view::Args),
    Render(render::Args),
    Simulate(simulate::Args),
    Convert(convert::Args),
    Info(info::Args),
    Bench(bench::Args),
    Devices(devices::Args),
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<()> {
        match self.command {
            Command::View(args) => view::run(args),
            Command::Render(args) => render::run(args),
            Command::Simulate(args) => simulate::run(args),
            Command::Convert(args) => convert::run(args),
            Command::Info(args) => info::run(args),
            Command::Bench(args) => bench::run(args),
            Command::Devices(args) => devices::run(args),
            Command::Completions(args) => completions::run(args, Self::command()),
        }
    }
}

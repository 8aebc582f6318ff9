//! `cowlick convert`.

use std::path::{Path, PathBuf};

use cowlick::groom::{self, OutputFile};
use cowlick::scene::UpAxis;

use super::input::{UnitArgs, read_groom};

/// Convert a groom between formats. Splines become polylines. Needs no GPU
#[derive(clap::Args)]
pub struct Args {
    /// An .abc, .usd, .usda, .usdc, .usdz, .hair, .tfx, .obj or .data file
    input: PathBuf,
    /// The .hair, .tfx, .obj, .usd, .usda, .usdc or .usdz file to write
    output: PathBuf,
    #[command(flatten)]
    units: UnitArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    groom::ensure_writable_format(&args.output)?;
    let mut file = read_groom(&args.input)?;
    OutputFile::ensure_not_an_input(&args.output, &file.sources)?;
    let UnitArgs { scale, up } = args.units;
    if scale.is_some() || up.is_some() {
        let transform = up.unwrap_or(UpAxis::Y).to_groom_transform(&file, scale.unwrap_or(1.0));
        file.strands.transform(transform);
    }
    groom::write(&args.output, &file.strands)?;
    warn_of_unsupported_attributes(&args.output, &groom::list_unsupported_attributes(&args.output, &file.strands));
    Ok(())
}

pub(super) fn warn_of_unsupported_attributes(output: &Path, attributes: &[&str]) {
    if !attributes.is_empty() {
        eprintln!("warning: {}: this format leaves out the groom's {}", output.display(), attributes.join(", "));
    }
}

//! `cowlick info`.

use std::io::Write;
use std::path::PathBuf;

use cowlick::groom::{self, FormatErrorKind, GroomFile};
use cowlick::scene::character::Character;
use glam::Vec3;

use super::input::read_groom;

/// Describe a groom's counts, bounds and widths, or a character's size, animations, joints and attributes. Needs no GPU
#[derive(clap::Args)]
pub struct Args {
    /// A groom (.abc, .usd, .usda, .usdc, .usdz, .hair, .tfx, .obj, .data) or a character (.gltf, .glb, .obj)
    file: PathBuf,
    /// Print JSON. An .obj is then always read as a groom
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct GroomStatistics {
    #[serde(flatten)]
    statistics: groom::CurveStatistics,
    skipped: usize,
    states_units: bool,
}

#[derive(serde::Serialize)]
struct CharacterStatistics<'a> {
    vertices: usize,
    triangles: usize,
    bounds_min: [f32; 3],
    bounds_max: [f32; 3],
    has_uvs: bool,
    animations: Vec<&'a str>,
    joints: &'a [String],
    attributes: Vec<&'a str>,
}

pub fn run(Args { file: path, json }: Args) -> anyhow::Result<()> {
    let character = match read_groom(&path) {
        Ok(file) => {
            let GroomFile { statistics, skipped, states_units, .. } = file;
            return print_statistics(
                json,
                &GroomStatistics { statistics, skipped, states_units },
                format_groom_rows(&file),
            );
        }
        Err(error) => match error.kind {
            FormatErrorKind::UnknownFormat if Character::is_character_file(&path) => Character::load(&path)?,
            FormatErrorKind::UnknownFormat => anyhow::bail!("{error}, and a character's in .gltf, .glb or .obj"),
            // An .obj without lines may be a character. With --json it stays an error, so that scripts detect an
            // export with no curves.
            FormatErrorKind::NoCurves(_) if !json && let Ok(character) = Character::load(&path) => {
                eprintln!("warning: {error}");
                character
            }
            _ => return Err(error.into()),
        },
    };
    let statistics = CharacterStatistics::new(&character);
    print_statistics(json, &statistics, statistics.format_rows())
}

fn print_statistics(json: bool, statistics: &impl serde::Serialize, rows: Vec<(&str, String)>) -> anyhow::Result<()> {
    let mut stdout = std::io::stdout().lock();
    if json {
        return Ok(writeln!(stdout, "{}", serde_json::to_string_pretty(statistics)?)?);
    }
    Ok(rows.iter().try_for_each(|(label, text)| writeln!(stdout, "{label:<10} {text}"))?)
}

impl<'a> CharacterStatistics<'a> {
    fn new(Character { mesh, animations, .. }: &'a Character) -> Self {
        let [bounds_min, bounds_max] = mesh.bounds().map(Into::into);
        Self {
            vertices: mesh.positions.len(),
            triangles: mesh.triangles.len(),
            bounds_min,
            bounds_max,
            has_uvs: mesh.uvs.is_some(),
            animations: animations.iter().map(|animation| &*animation.name).collect(),
            joints: &mesh.joint_names,
            attributes: mesh.attributes.iter().map(|(name, _)| &**name).collect(),
        }
    }

    /// Names are quoted in scene file syntax.
    fn format_rows(&self) -> Vec<(&'static str, String)> {
        let [min, max] = [self.bounds_min, self.bounds_max].map(Vec3::from);
        let uv_label = if self.has_uvs { "with" } else { "without" };
        vec![
            ("mesh", format!("{} vertices, {} triangles, {uv_label} UVs", self.vertices, self.triangles)),
            ("size", format!("{:.4}, which a scene takes as metres unless it sets `scale`", max - min)),
            ("bounds", format!("{min:.4} to {max:.4}")),
            ("animations", format!("{:?}", self.animations)),
            ("joints", format!("{:?}", self.joints)),
            ("attributes", format!("{:?}", self.attributes)),
        ]
    }
}

fn format_groom_rows(GroomFile { strands, statistics, states_units, .. }: &GroomFile) -> Vec<(&'static str, String)> {
    let lengths = strands.iter().map(|strand| strand.array_windows().map(|[a, b]| a.distance(*b)).sum::<f32>());
    let (min_length, max_length) =
        lengths.fold((f32::MAX, 0.0), |range, length| (length.min(range.0), length.max(range.1)));
    let guide_count = strands.guides.iter().flatten().filter(|&&guide| guide).count();
    let groups: std::collections::BTreeSet<_> = strands.groups.iter().flatten().collect();
    let attributes = [
        (strands.colours.is_some(), "colours".to_owned()),
        (strands.root_uvs.is_some(), "root UVs".to_owned()),
        (strands.pinned.is_some(), "pinned points".to_owned()),
        (guide_count > 0, format!("{guide_count} guides")),
        (groups.len() > 1, format!("{} groups", groups.len())),
        (strands.skins.is_some(), format!("skin weights for {} joints", strands.joint_names.len())),
    ];
    let attributes: Vec<_> =
        attributes.into_iter().filter_map(|(is_present, name)| is_present.then_some(name)).collect();
    let widths = statistics.width_min.zip(statistics.width_max);
    vec![
        ("stored", format!("{} curves, {} control points", statistics.strands, statistics.points)),
        ("evaluated", format!("{} strands, {} points", strands.len(), strands.points.len())),
        ("units", if *states_units { "metres, Y up" } else { "not stated by this format" }.to_owned()),
        ("bounds", format!("{:.4} to {:.4}", statistics.bounds_min, statistics.bounds_max)),
        ("lengths", format!("{min_length:.4} to {max_length:.4}")),
        ("widths", widths.map_or("none stored".to_owned(), |(min, max)| format!("{min:.6} to {max:.6}"))),
        ("also has", if attributes.is_empty() { "nothing else".to_owned() } else { attributes.join(", ") }),
    ]
}

//! The benchmark's workloads.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cowlick::scene::{CopySettings, GroomSettings, SceneFile};
use cowlick::{Detail, MaterialPreset};
use glam::{DVec2, UVec2};

const FULL_HD: UVec2 = UVec2::new(1920, 1080);
const STUDY_RATIOS: [u32; 7] = [1, 2, 5, 10, 20, 50, 100];
const HERO_CASES: [&str; 6] = ["hero", "hero-1:1", "hero-close", "hero-4k", "million", "crowd"];

/// A scene, and how it is drawn.
#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub file: SceneFile,
    pub size: UVec2,
    pub detail: Detail,
    /// Whether to measure the deviation of its strands from a simulation of every strand.
    pub measures_deviation: bool,
}

impl Case {
    pub fn format_help() -> String {
        format!(
            "study (every guide ratio), study-1:N, {}, or any input of `render` [default: all cases]",
            HERO_CASES.join(", ")
        )
    }

    /// The cases with these names, or all cases if `names` is empty. An unknown name is opened as a scene.
    pub fn from_names(names: &[PathBuf]) -> Result<Vec<Case>> {
        let default_names = ["study"].iter().chain(&HERO_CASES).map(Path::new).filter(|_| names.is_empty());
        let mut cases = Vec::new();
        for input in names.iter().map(PathBuf::as_path).chain(default_names) {
            let name = input.to_string_lossy();
            if name == "study" {
                cases.extend(STUDY_RATIOS.into_iter().map(make_study_case).collect::<Result<Vec<_>>>()?);
            } else if let Some(ratio) = name.strip_prefix("study-1:") {
                let ratio: NonZeroU32 = ratio
                    .parse()
                    .with_context(|| format!("{name}: the guide ratio must be an integer >= 1, got {ratio:?}"))?;
                cases.push(make_study_case(ratio.get())?);
            } else if HERO_CASES.contains(&&*name) {
                cases.push(make_hero_case(&name)?);
            } else {
                cases.push(Case::new(&name, SceneFile::open(input)?));
            }
        }
        Ok(cases)
    }

    fn new(name: &str, file: SceneFile) -> Case {
        Case { name: name.into(), file, size: FULL_HD, detail: Detail::Auto, measures_deviation: false }
    }
}

fn make_study_case(ratio: u32) -> Result<Case> {
    let mut case = Case::new(&format!("study-1:{ratio}"), SceneFile::open("study")?);
    case.file.grooms[0].physics.guide_ratio = ratio;
    Ok(Case { detail: Detail::Full, measures_deviation: true, ..case })
}

fn make_hero_case(name: &str) -> Result<Case> {
    let mut case = Case::new(name, SceneFile::parse(include_str!("hero.toml"), "hero")?);
    let SceneFile { camera, grooms, copies, .. } = &mut case.file;
    match name {
        "hero-1:1" => grooms[0].physics.guide_ratio = 1,
        "hero-close" => {
            camera.eye = Some([0.0, -0.04, -0.25]);
            camera.target = Some([0.0, -0.04, 0.0]);
        }
        "hero-4k" => case.size = 2 * FULL_HD,
        "million" => grooms[0].growth.strands = 1_000_000,
        "crowd" => {
            camera.eye = Some([0.0; 3]);
            camera.target = Some([0.0, 0.0, -1.0]);
            *copies = lay_out_crowd(f64::from(camera.fov_y_degrees).to_radians());
        }
        _ => {}
    }
    Ok(case)
}

/// 100 character instances at evenly spaced distances from 2 to 30 m, for a camera at the origin that looks down -Z.
/// Every head is inside the frustum and none is occluded by another instance, so that none is culled.
fn lay_out_crowd(fov_y: f64) -> Vec<CopySettings> {
    use MaterialPreset::{Auburn, Black, Blond, Brown, DarkBrown, Grey, Red};
    /// Half extents of a head with its hair, and the offset of its centre below the eyes, in metres.
    const HEAD: (DVec2, f64) = (DVec2::new(0.11, 0.15), 0.03);
    /// The same for the whole bust.
    const BUST: (DVec2, f64) = (DVec2::new(0.19, 0.26), 0.125);
    /// The increment of the R2 low-discrepancy sequence.
    const R2_STEP: DVec2 = DVec2::new(0.754_877_666_2, 0.569_840_291);

    // 2D positions and extents are on the image plane at unit depth.
    let view_half_extent = (fov_y / 2.0).tan() * FULL_HD.as_dvec2() / f64::from(FULL_HD.y);
    let project_bounds = |(half_extent, offset_below_eyes): (DVec2, f64), position: DVec2, distance: f64| {
        let depth = distance / position.extend(1.0).length();
        (position - DVec2::Y * offset_below_eyes / depth, half_extent / depth)
    };
    let mut candidates =
        (0..).map(|index| ((0.15 + R2_STEP * f64::from(index)).fract() * 2.0 - 1.0) * view_half_extent);
    let mut occupied_bounds: Vec<(DVec2, DVec2)> = Vec::new();
    let make_copy = |index: usize| {
        let distance = 2.0 + 28.0 * index as f64 / 99.0;
        let is_unoccluded = |position: &DVec2| {
            let (centre, half_extent) = project_bounds(HEAD, *position, distance);
            (centre.abs() + half_extent).cmple(view_half_extent).all()
                && occupied_bounds.iter().all(|(other_centre, other_extent)| {
                    (centre - other_centre).abs().cmpgt(half_extent + other_extent).any()
                })
        };
        let position = candidates
            .by_ref()
            .take(100_000)
            .find(is_unoccluded)
            .expect("100,000 candidates include an unoccluded position");
        occupied_bounds.push(project_bounds(BUST, position, distance));
        CopySettings {
            position: (position.extend(-1.0).normalize() * distance).into(),
            turn_degrees: (index * 137 % 360) as f32,
            phase: index as f32 * 0.37,
            material: Some([Brown, Blond, Black, Auburn, DarkBrown, Grey, Red][index % 7].into()),
        }
    };
    (0..100).map(make_copy).collect()
}

/// The options of a parameter sweep, which runs each case with several values of a setting.
#[derive(clap::Args)]
pub struct Sweep {
    /// Run with each of these strand counts
    #[arg(long, value_name = "N,..", value_delimiter = ',')]
    strands: Vec<u32>,
    /// Run with each of these numbers of simulated segments
    #[arg(long, value_name = "N,..", value_delimiter = ',')]
    segments: Vec<u32>,
    /// Run with each of these numbers of drawn segments, for grown hair
    #[arg(long, value_name = "N,..", value_delimiter = ',')]
    drawn_segments: Vec<u32>,
}

impl Sweep {
    /// The Cartesian product of `cases` and the swept values. Each value is appended to the case's name.
    pub fn expand_cases(&self, cases: Vec<Case>) -> Result<Vec<Case>> {
        let cases = sweep_setting(cases, "strands", &self.strands, |groom, count| match groom.file {
            Some(_) => groom.fill = Some(count),
            None => groom.growth.strands = count,
        });
        let cases = sweep_setting(cases, "segments", &self.segments, |groom, count| groom.physics.segments = count);
        let cases =
            sweep_setting(cases, "drawn", &self.drawn_segments, |groom, count| groom.style.shape.segments = count);
        for case in &cases {
            ensure!(
                !case.file.grooms.is_empty(),
                "{} has no [[groom]]; a benchmark case needs at least one",
                case.name
            );
            cowlick::settings::check(&case.file).map_err(|error| anyhow::anyhow!("{}: {error}", case.name))?;
        }
        Ok(cases)
    }
}

fn sweep_setting(
    cases: Vec<Case>,
    label: &str,
    values: &[u32],
    set_value: impl Fn(&mut GroomSettings, u32),
) -> Vec<Case> {
    let make_variant = |case: &Case, value: u32| {
        let mut case = Case { name: format!("{} {label}={value}", case.name), ..case.clone() };
        // Errors must not cite lines of the scene file, which no longer match the settings.
        case.file.origin = Default::default();
        case.file.grooms.iter_mut().for_each(|groom| set_value(groom, value));
        case
    };
    if values.is_empty() {
        return cases;
    }
    values.iter().flat_map(|value| cases.iter().map(|case| make_variant(case, *value))).collect()
}

#[cfg(test)]
mod tests {
    use cowlick::Solver;
    use glam::DVec3;

    use super::*;

    #[test]
    fn workloads_match_the_documentation() {
        let cases = Case::from_names(&[]).unwrap();
        let names = STUDY_RATIOS.iter().map(|ratio| format!("study-1:{ratio}")).chain(HERO_CASES.map(String::from));
        assert!(cases.iter().map(|case| case.name.clone()).eq(names));
        for Case { name, file, size, detail, .. } in &cases {
            let [GroomSettings { growth, style, physics, .. }] = &file.grooms[..] else {
                panic!("{name} must have exactly one groom")
            };
            let is_study = name.starts_with("study");
            let ratio = name.split_once(':').map_or(10, |(_, ratio)| ratio.parse().unwrap());
            assert_eq!(growth.strands, if name == "million" { 1_000_000 } else { 100_000 }, "{name}");
            assert_eq!((style.shape.length, style.width, style.shape.segments), (0.25, Some(8e-5), 15), "{name}");
            assert!(style.shape.hem.is_none() && style.length_variation.amount == 0.0, "{name}");
            assert_eq!(size.y, if name == "hero-4k" { 2160 } else { 1080 });
            assert_eq!((physics.guide_ratio, file.picture.opaque, file.world.wind.len()), (ratio, is_study, 1));
            let expected = if is_study { (Solver::Verlet, 7, Detail::Full) } else { (Solver::Rod, 15, Detail::Auto) };
            assert_eq!((physics.solver, physics.segments, *detail), expected, "{name}");
        }
    }

    #[test]
    fn crowd_instances_are_in_the_frustum_from_2_to_30_m() {
        let file = make_hero_case("crowd").unwrap().file;
        let positions: Vec<DVec3> = file.copies.iter().map(|copy| copy.position.into()).collect();
        assert_eq!(positions.len(), 100);
        assert!((positions[0].length() - 2.0).abs() < 1e-9 && (positions[99].length() - 30.0).abs() < 1e-9);
        let clip_from_world = file.camera.to_camera([DVec3::ZERO; 2], 16.0 / 9.0).clip_from_eye();
        assert!(
            positions
                .iter()
                .all(|position| clip_from_world.project_point3(position.as_vec3()).abs().max_element() < 1.0)
        );
    }
}

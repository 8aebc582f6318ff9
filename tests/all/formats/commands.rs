//! `cowlick info` and `cowlick convert`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use cowlick::groom;
use serde_json::{Value, json};

use super::assert_points;
use super::basic_formats::build_hair_salon_file;

fn run_in_directory(directory: &Path, args: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_cowlick")).args(args.split(' ')).current_dir(directory).output().unwrap()
}

#[test]
fn info_reports_statistics_and_convert_does_not_overwrite_its_input() {
    let directory = tempfile::tempdir().unwrap();
    let run_cowlick = |args: &str| run_in_directory(directory.path(), args);
    fs::write(directory.path().join("a.data"), build_hair_salon_file()).unwrap();

    let info = run_cowlick("info a.data --json");
    let expected = json!({
        "strands": 2, "points": 3, "bounds_min": [0.0, 1.0, 2.0], "bounds_max": [9.0, 9.0, 9.0],
        "width_min": null, "width_max": null, "skipped": 1, "states_units": false,
    });
    assert_eq!(serde_json::from_slice::<Value>(&info.stdout).unwrap(), expected);
    assert!(String::from_utf8_lossy(&info.stderr).contains("skipped 1 of 2 curves"));

    assert!(run_cowlick("convert a.data b.hair --scale 0.5 --up z").status.success());
    let rejected = run_cowlick("convert b.hair ./b.hair --scale 2");
    assert!(!rejected.status.success() && String::from_utf8_lossy(&rejected.stderr).contains("is an input"));
    let converted = groom::read(directory.path().join("b.hair")).unwrap();
    assert_points(&converted.strands.points, &[[0.0, 1.0, -0.5], [1.5, 2.5, -2.0]]);
}

#[test]
fn convert_warns_of_exactly_the_attributes_lost_in_a_round_trip() {
    let directory = tempfile::tempdir().unwrap();
    let mut strands = groom::Strands::default();
    (0..2).for_each(|x| strands.push((0..4).map(|y| glam::vec3(x as f32, y as f32, 0.0))));
    strands.widths = Some(vec![0.1; 8]);
    strands.colours = Some(vec![glam::Vec3::X; 8]);
    strands.pinned = Some(vec![true; 8]);
    strands.root_uvs = Some(vec![glam::Vec2::ONE; 2]);
    strands.guides = Some(vec![true, false]);
    strands.groups = Some(vec![0, 1]);
    for path in ["a.hair", "a.obj", "a.tfx", "a.usdc"].map(|path| directory.path().join(path)) {
        groom::write(&path, &strands).unwrap();
        let round_trip = groom::read(&path).unwrap().strands;
        let missing = [
            ("widths", round_trip.widths.is_none()),
            ("colours", round_trip.colours.is_none()),
            ("root UVs", round_trip.root_uvs.is_none()),
            ("pins", round_trip.pinned.is_none()),
            ("guide flags", round_trip.guides.is_none()),
            ("groups", round_trip.groups.is_none()),
        ];
        let missing = Vec::from_iter(missing.into_iter().filter_map(|(label, is_missing)| is_missing.then_some(label)));
        assert_eq!(groom::list_unsupported_attributes(&path, &strands), missing, "{path:?}");
    }
    let collect_warnings = |args| String::from_utf8(run_in_directory(directory.path(), args).stderr).unwrap();
    assert_eq!(collect_warnings("convert a.tfx b.usda"), "warning: b.usda: this format leaves out the groom's pins\n");
    assert_eq!(collect_warnings("convert a.tfx b.tfx"), "");
}

#[test]
fn an_input_is_not_overwritten_through_a_missing_directory() {
    let directory = tempfile::tempdir().unwrap();
    let run_cowlick = |args: &str| String::from_utf8(run_in_directory(directory.path(), args).stderr).unwrap();
    let input = directory.path().join("a.hair");
    groom::write(&input, &super::make_sample_strands()).unwrap();
    let original = fs::read(&input).unwrap();
    std::os::unix::fs::symlink("a.hair", directory.path().join("link.hair")).unwrap();
    for output in ["new/../a.hair", "new/er/../../a.hair", "new/../link.hair", "a.hair/../a.hair", "a.hair/"] {
        let message = run_cowlick(&format!("convert a.hair {output} --scale 2"));
        assert_eq!(message, format!("error: {output} is an input: give the output another name\n"));
    }
    assert!(run_cowlick("convert a.hair a.hair/new/b.hair").ends_with("/a.hair is not a directory\n"));
    assert_eq!(fs::read(&input).unwrap(), original);

    run_cowlick("convert a.hair new/../b.hair");
    assert!(directory.path().join("b.hair").is_file() && !directory.path().join("new").exists());
}

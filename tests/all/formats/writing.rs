//! Round trips and atomic writes.

use std::fs;
use std::io::Write;

use cowlick::groom::{self, OutputFile, Strands, UsdAnimation};
use glam::{Affine3A, Vec3};

use super::{make_sample_strands, read_from_bytes, write_to_bytes};

#[test]
fn each_format_round_trips_its_supported_attributes() {
    let all_attributes = make_sample_strands();
    let points_only =
        Strands { points: all_attributes.points.clone(), ends: all_attributes.ends.clone(), ..Strands::default() };
    let hair = Strands {
        widths: all_attributes.widths.clone(),
        colours: all_attributes.colours.clone(),
        ..points_only.clone()
    };
    let usd = ["a.usda", "a.usdc", "a.usd", "A.USDZ"].map(|name| (name, &all_attributes));
    for (name, expected) in [("a.obj", &points_only), ("a.hair", &hair)].into_iter().chain(usd) {
        assert_eq!(&read_from_bytes(name, write_to_bytes(name, &all_attributes)).unwrap().strands, expected, "{name}");
        assert_eq!(read_from_bytes(name, write_to_bytes(name, &points_only)).unwrap().strands, points_only, "{name}");
    }
}

#[test]
fn tressfx_output_has_a_supported_point_count_and_keeps_every_vertex() {
    let strands = make_sample_strands();
    let actual = read_from_bytes("a.tfx", write_to_bytes("a.tfx", &strands)).unwrap().strands;
    assert_eq!((&actual.ends[..], &actual.root_uvs), (&[8, 16, 24][..], &strands.root_uvs));
    assert!(strands.points.iter().all(|point| actual.points.contains(point)));
    assert_eq!(actual.pinned.unwrap()[..3], [true, true, false]);

    let mut long = Strands::default();
    long.push((0..127).map(|i| Vec3::X * i as f32));
    let actual = read_from_bytes("a.tfx", write_to_bytes("a.tfx", &long)).unwrap().strands.points;
    assert!(actual.len() == 64 && (0..64).all(|i| (actual[i].x - 2.0 * i as f32).abs() < 1e-4));
}

#[test]
fn an_animation_stores_each_frame_at_its_time_code() {
    let directory = tempfile::tempdir().unwrap();
    let make_frame = |frame: u32| {
        let mut strands = make_sample_strands();
        strands.transform(Affine3A::from_translation(Vec3::Y * frame as f32));
        strands
    };
    for name in ["a.usda", "a.usdc", "a.usdz"] {
        let path = directory.path().join(name);
        let mut animation = UsdAnimation::create(&path, 24.0).unwrap();
        (3..=5).for_each(|frame| animation.push(frame, &make_frame(frame)).unwrap());
        assert!(animation.push(5, &make_frame(5)).is_err() && animation.push(6, &Strands::default()).is_err());
        assert!(!path.exists());
        animation.finish().unwrap();

        assert_eq!(groom::read(&path).unwrap().strands, make_frame(3));
        let stage = openusd::usd::Stage::open(path.to_str().unwrap()).unwrap();
        assert_eq!((stage.start_time_code(), stage.end_time_code(), stage.time_codes_per_second()), (3.0, 5.0, 24.0));
        let get_points = |frame| openusd::sdf::Value::Vec3fVec(bytemuck::cast_vec(make_frame(frame).points));
        let expected: Vec<_> = (3..=5).map(|frame| (f64::from(frame), get_points(frame))).collect();
        assert_eq!(stage.time_samples("/Hair.points").unwrap().unwrap(), expected);
    }
}

#[test]
fn a_failed_write_keeps_the_existing_file_and_leaves_no_temporary_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a.hair");
    fs::write(&path, "existing").unwrap();
    let default_permissions = fs::metadata(&path).unwrap().permissions();
    OutputFile::create(&path).unwrap().write_all(&[0; 1 << 20]).unwrap();
    let mut too_long = Strands::default();
    too_long.push(vec![Vec3::ZERO; 70_000]);
    assert!(groom::write(&path, &too_long).unwrap_err().to_string().contains("65,536"));
    assert_eq!(fs::read(&path).unwrap(), b"existing");
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);

    let new_path = directory.path().join("new/b.hair");
    groom::write(&new_path, &make_sample_strands()).unwrap();
    assert_eq!(fs::metadata(new_path).unwrap().permissions(), default_permissions);
    assert!(OutputFile::create(directory.path()).is_err());
}

//! `.hair`, TressFX, USC-HairSalon and OBJ files, built from their specifications.

use std::fs;

use bytemuck::cast_slice;
use cowlick::groom::{self, Skin};
use glam::{Vec2, Vec3};

use super::{assert_points, read_error_message, read_from_bytes};

pub fn encode_words(integers: &[u32], floats: &[f32]) -> Vec<u8> {
    [cast_slice::<_, u8>(integers), cast_slice(floats)].concat()
}

pub fn build_hair_salon_file() -> Vec<u8> {
    [encode_words(&[2, 1], &[9.0; 3]), encode_words(&[2], &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0])].concat()
}

pub fn build_tfxbone_file(strands: u32) -> Vec<u8> {
    let influences =
        [(1, 0.6), (0, 0.2), (u32::MAX, 0.0), (0, 0.0)].map(|(bone, weight)| encode_words(&[bone], &[weight]));
    let bones =
        [encode_words(&[2, 0, 5], &[]), b"neck\0".into(), encode_words(&[1, 5], &[]), b"head\0".into()].concat();
    let records = (0..strands).flat_map(|strand| [encode_words(&[strand], &[]), influences.concat()].concat());
    [bones, encode_words(&[strands], &[]), records.collect()].concat()
}

fn build_hair_file(counts: [u32; 4], arrays: &[f32]) -> Vec<u8> {
    [b"HAIR".into(), encode_words(&counts, &[0.5, 0.0, 1.0, 1.0, 1.0]), vec![0; 88], encode_words(&[], arrays)].concat()
}

#[test]
fn hair_takes_absent_arrays_from_its_header() {
    let points = [0.0, 0.0, 0.0, 1.0, 2.0, 3.0];
    let transparencies = [0.3; 2];
    let colours = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let file = read_from_bytes(
        "A.HAIR",
        build_hair_file([1, 2, 2 | 8 | 16, 1], &[&points[..], &transparencies, &colours].concat()),
    )
    .unwrap();
    assert_points(&file.strands.points, &[[0.0; 3], [1.0, 2.0, 3.0]]);
    assert_eq!((file.strands.widths.unwrap(), file.strands.colours.unwrap()), (vec![0.5; 2], vec![Vec3::X, Vec3::Y]));
}

#[test]
fn headers_with_excessive_counts_are_rejected() {
    assert!(read_error_message("a.hair", build_hair_file([1, 200_000_000, 2, 1], &[0.0; 6])).contains("truncated"));
    assert!(
        read_error_message("a.hair", build_hair_file([u32::MAX, 2, 2, 1], &[0.0; 6]))
            .contains("more than 20000000 strands")
    );
    assert!(read_error_message("a.hair", build_hair_file([1, 2, 2, 9], &[0.0; 6])).contains("sum to 10,"));
    assert!(read_error_message("a.data", encode_words(&[1, u32::MAX >> 1], &[])).contains("truncated"));
    assert!(
        read_error_message(
            "a.tfx",
            [encode_words(&[], &[4.0]), encode_words(&[1 << 20, 64, 160], &[0.0; 36])].concat()
        )
        .contains("truncated")
    );
    assert!(read_error_message("a.tfx", "").contains("empty"));
    assert!(read_error_message("a.fbx", "x").contains(".abc"));
}

#[test]
fn a_single_point_strand_in_a_hair_salon_file_is_skipped() {
    let file = read_from_bytes("a.data", build_hair_salon_file()).unwrap();
    assert_points(&file.strands.points, &[[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]]);
    assert_eq!((file.statistics.points, file.skipped, file.statistics.width_min), (3, 1, None));
}

#[test]
fn tressfx_has_pins_uvs_and_skin_weights() {
    let directory = tempfile::tempdir().unwrap();
    let header = [encode_words(&[], &[4.0]), encode_words(&[1, 2, 160, 192], &[0.0; 35])].concat();
    let arrays = encode_words(&[], &[0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.5, 0.25]);
    fs::write(directory.path().join("a.tfx"), [header, arrays].concat()).unwrap();
    fs::write(directory.path().join("a.tfxbone"), build_tfxbone_file(1)).unwrap();
    let strands = groom::read(directory.path().join("a.tfx")).unwrap().strands;
    assert_eq!((strands.pinned.unwrap(), strands.root_uvs.unwrap()), (vec![true, false], vec![Vec2::new(0.5, 0.75)]));
    assert_eq!(strands.joint_names, ["neck", "head"]);
    assert_eq!(strands.skins.unwrap(), [Skin { joints: [1, 0, 0, 0], weights: [0.75, 0.25, 0.0, 0.0] }]);

    fs::write(directory.path().join("a.tfxbone"), build_tfxbone_file(3)).unwrap();
    assert!(
        groom::read(directory.path().join("a.tfx")).unwrap().warnings[0]
            .contains("strand count is 3, but that of the .tfx is 1")
    );
}

#[test]
fn obj_edges_chain_in_any_order_and_polylines_are_not_joined() {
    let vertices: String = (1..=8).map(|i| format!("v {i} 0 0\r\n")).collect();
    let text =
        format!("\u{feff}{vertices}l 3 2 # reversed\r\nl 3 4\rf 1 2 3\r\nl 5/1 6/2 \\\r\n 7/3\r\nl 1 2\r\nl -2 -1");
    let strands = read_from_bytes("A.OBJ", text).unwrap().strands;
    let x_coordinates: Vec<Vec<_>> =
        strands.iter().map(|strand| strand.iter().map(|point| point.x as u32).collect()).collect();
    assert_eq!(x_coordinates, [vec![1, 2, 3, 4], vec![5, 6, 7], vec![7, 8]]);

    assert!(read_error_message("a.obj", format!("{vertices}f 1 2 3")).contains("no curves"));
    assert!(read_error_message("a.obj", format!("{vertices}l 1 9")).contains("vertex 9"));
    assert!(read_error_message("a.obj", "v 0 0 0\nv 0,5 1 1").contains("line 2: expected a number, not \"0,5\""));
}

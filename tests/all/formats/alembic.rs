//! Alembic's hierarchy and attributes.

use glam::Vec3;

use super::{HIERARCHY_ABC, assert_points, read_error_message, read_from_bytes};

/// Each of the file's four curves runs from the origin to (1, 2, 3). The first is animated, has indexed widths, and is
/// under every type of xform operation, including a scale of (-2, 2, 2). The second does not inherit transforms, the
/// third is invisible, and the fourth is an instance of the first.
#[test]
fn transforms_instances_and_groom_attributes_are_read() {
    let file = read_from_bytes("GROOM.ABC", HIERARCHY_ABC).unwrap();
    let strands = file.strands;
    // Expected values computed by the Alembic library.
    assert_points(strands.strand(0), &[[-5.890991, -4.685367, 5.796446], [0.739279, -4.105375, 9.217428]]);
    assert_points(strands.strand(1), &[[0.0, 0.0, 7.0], [1.0, 2.0, 10.0]]);
    assert_points(strands.strand(2), &[[10.0, 0.0, 0.0], [11.0, 2.0, 3.0]]);
    assert_eq!((file.statistics.strands, strands.len(), file.skipped, file.states_units), (4, 3, 0, false));
    assert!(file.warnings[0].contains("hidden"));

    let widths: Vec<_> = strands.widths.unwrap().iter().map(|width| (width * 100.0).round()).collect();
    assert_eq!(widths, [6.0, 2.0, 50.0, 50.0, 3.0, 1.0]);
    assert_eq!(strands.guides.unwrap(), [false, true, false]);
    assert_eq!(strands.groups.unwrap(), [0, 4, 0]);
    assert_eq!(strands.colours.unwrap()[2..4], [Vec3::X, Vec3::Y]);
}

#[test]
fn hdf5_and_incomplete_files_have_specific_errors() {
    assert!(read_error_message("old.abc", b"\x89HDF\r\n\x1a\n and so on").contains("set to Ogawa"));
    assert!(read_error_message("incomplete.abc", [b"Ogawa\0", &HIERARCHY_ABC[6..]].concat()).contains("interrupted"));
}

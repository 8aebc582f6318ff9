//! Reading and writing groom files. The files in `data` were written for these tests by the Alembic library 1.8.12 and
//! by Pixar's USD library 26.11.

mod alembic;
mod basic_formats;
#[cfg(feature = "cli")]
mod commands;
mod fuzz;
mod messages;
mod splines;
mod usd;
mod writing;

use std::fs;

use cowlick::groom::{self, FormatError, GroomFile, Strands};
use glam::{Vec2, Vec3, vec3};

const HIERARCHY_ABC: &[u8] = include_bytes!("data/hierarchy.abc");
const BASES_ABC: &[u8] = include_bytes!("data/bases.abc");
const PIXAR_USDC: &[u8] = include_bytes!("data/pixar.usdc");

fn read_from_bytes(name: &str, contents: impl AsRef<[u8]>) -> Result<GroomFile, FormatError> {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join(name), contents).unwrap();
    groom::read(directory.path().join(name))
}

fn read_error_message(name: &str, contents: impl AsRef<[u8]>) -> String {
    read_from_bytes(name, contents).expect_err("expected a read error").to_string()
}

/// A text layer in metres and Y up.
fn make_usda(prims: &str) -> String {
    format!("#usda 1.0\n(metersPerUnit = 1)\n{prims}")
}

fn write_to_bytes(name: &str, strands: &Strands) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    groom::write(directory.path().join(name), strands).unwrap();
    fs::read(directory.path().join(name)).unwrap()
}

/// Three strands of different point counts, with every attribute that a format can store.
fn make_sample_strands() -> Strands {
    let mut strands = Strands::default();
    for (index, count) in [2, 7, 4].into_iter().enumerate() {
        strands.push((0..count).map(|i| vec3(index as f32 + 0.1, i as f32 * -0.03, (i as f32).sin() * 1e-2)));
    }
    let parameters = (0..strands.points.len()).map(|i| i as f32 / 16.0);
    Strands {
        widths: Some(parameters.clone().map(|t| 1e-4 * (1.0 - t)).collect()),
        colours: Some(parameters.map(|t| vec3(t, 0.5, 0.1)).collect()),
        root_uvs: Some(vec![Vec2::new(0.25, 0.75), Vec2::ZERO, Vec2::X]),
        groups: Some(vec![0, 3, 3]),
        guides: Some(vec![false, true, false]),
        ..strands
    }
}

#[track_caller]
fn assert_points(actual: &[Vec3], expected: &[[f32; 3]]) {
    let is_close = actual.iter().zip(expected).all(|(actual, &expected)| actual.abs_diff_eq(expected.into(), 1e-5));
    assert!(is_close && actual.len() == expected.len(), "expected {expected:?}, got {actual:?}");
}

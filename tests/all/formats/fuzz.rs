//! Mutation fuzzing: a corrupted file of any format is either rejected or read into valid strands. Set `PROPTEST_CASES`
//! for a longer run.

use std::fs;

use cowlick::groom::{self, GroomFile};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::basic_formats::{build_hair_salon_file, build_tfxbone_file};
use super::{BASES_ABC, HIERARCHY_ABC, PIXAR_USDC, make_sample_strands, make_usda, write_to_bytes};

const SCENE: &str = r#"class "c" {
    def BasisCurves "a" {
        token basis = "catmullRom"
        token wrap = "periodic"
        int[] curveVertexCounts = [4, 2]
        point3f[] points.timeSamples = { 1: [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 1), (2, 2, 2), (3, 2, 1)] }
        float[] primvars:widths = [0.1, 0.2] (interpolation = "varying")
        int[] primvars:widths:indices = [0, 1, 0, 1, 0, 1]
        color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)]
    }
}
def Xform "x" (instanceable = true
    references = </c>) {
    float3 xformOp:scale = (1, 2, 3)
    token[] xformOpOrder = ["!invert!xformOp:scale"]
}
def PointInstancer "p" {
    rel prototypes = [</p/n>]
    int[] protoIndices = [0, 0]
    def NurbsCurves "n" {
        int[] curveVertexCounts = [3]
        int[] order = [3]
        double[] knots = [0, 0, 0, 1, 1, 1]
        double[] pointWeights = [1, 0.7, 1]
        point3f[] points = [(1, 0, 0), (1, 1, 0), (0, 1, 0)]
    }
}"#;

/// Substrings that identify an untranslated message from a parsing library.
const LIBRARY_MESSAGE_MARKERS: [&str; 8] =
    ["Error", "Unable to", "ailed to", "Punctuation", "Logos", "crate", "EOCD", "utf-8"];

#[derive(Clone, Debug)]
enum Mutation {
    Overwrite(Index, Vec<u8>),
    Insert(Index, &'static str),
    Remove(Index, usize),
    Truncate(Index),
}

fn generate_mutation(is_text: bool) -> BoxedStrategy<Mutation> {
    let tokens =
        &["9", "-", "0", "e38", "e-40", "99999999999", "nan", "inf", "\"", "{", "(", "]", "@", "<", ".", "\n", "é"];
    let numbers = &[0, 1, 2, 255, 1 << 20, 1 << 28, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000, 1 << 31, u32::MAX];
    let bytes = prop_oneof![
        any::<u8>().prop_map(|byte| vec![byte]),
        (0..8_u8).prop_map(|byte| vec![byte]),
        select(numbers).prop_map(|number| number.to_le_bytes().into()),
    ];
    let shift_weight = if is_text { 20 } else { 1 };
    let overwrite_weight = if is_text { 2 } else { 30 };
    prop_oneof![
        overwrite_weight => (any::<Index>(), bytes).prop_map(|(index, bytes)| Mutation::Overwrite(index, bytes)),
        shift_weight => (any::<Index>(), select(tokens)).prop_map(|(index, token)| Mutation::Insert(index, token)),
        shift_weight => (any::<Index>(), 1..4_usize).prop_map(|(index, length)| Mutation::Remove(index, length)),
        1 => any::<Index>().prop_map(Mutation::Truncate),
    ]
    .boxed()
}

fn apply_mutation(mut bytes: Vec<u8>, mutation: &Mutation) -> Vec<u8> {
    let get_range = |index: &Index, length: usize| {
        let start = index.index(bytes.len() + 1);
        start..(start + length).min(bytes.len())
    };
    let (range, replacement) = match mutation {
        Mutation::Overwrite(index, new) => (get_range(index, new.len()), &new[..]),
        Mutation::Insert(index, token) => (get_range(index, 0), token.as_bytes()),
        Mutation::Remove(index, length) => (get_range(index, *length), &[][..]),
        Mutation::Truncate(index) => (get_range(index, bytes.len()), &[][..]),
    };
    bytes.splice(range, replacement.iter().copied());
    bytes
}

fn assert_valid(GroomFile { strands, statistics: stored, .. }: &GroomFile) {
    assert!(!strands.is_empty() && strands.iter().all(|strand| strand.len() >= 2));
    assert!(stored.bounds_min.is_finite() && stored.bounds_max.is_finite());
    assert!(strands.points.iter().chain(strands.colours.iter().flatten()).all(|vector| vector.is_finite()));
    assert!(strands.widths.iter().flatten().all(|width| width.is_finite() && *width >= 0.0));
    assert!(strands.root_uvs.iter().flatten().all(|uv| uv.is_finite()));
    for skin in strands.skins.iter().flatten() {
        assert!(skin.joints.iter().all(|&joint| usize::from(joint) < strands.joint_names.len()));
        assert!((skin.weights.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    }
    let per_point = [strands.widths.as_ref().map(Vec::len), strands.colours.as_ref().map(Vec::len)];
    assert!(per_point.into_iter().flatten().all(|length| length == strands.points.len()));
    let per_strand = [strands.root_uvs.as_ref().map(Vec::len), strands.groups.as_ref().map(Vec::len)];
    assert!(per_strand.into_iter().flatten().all(|length| length == strands.len()));
}

fn fuzz_reader(name: &str, original: &[u8]) {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("a.tfx"), write_to_bytes("a.tfx", &make_sample_strands())).unwrap();
    let write_and_read = |bytes: &[u8]| {
        fs::write(directory.path().join(name), bytes).unwrap();
        groom::read(directory.path().join(name.trim_end_matches("bone")))
    };
    assert_valid(&write_and_read(original).unwrap());
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let mutations = prop::collection::vec(generate_mutation(original.is_ascii()), 1..4);
    let result = TestRunner::new(Config { cases: 4 * config.cases, ..config }).run(&mutations, |mutations| {
        match write_and_read(&mutations.iter().fold(original.to_vec(), apply_mutation)) {
            Ok(file) => assert_valid(&file),
            Err(error) => {
                let message = error.kind.to_string();
                assert!(!message.contains("the USD reader panicked"), "openusd panicked");
                let is_translated = !LIBRARY_MESSAGE_MARKERS.iter().any(|token| message.contains(token));
                assert!(is_translated && !message.contains('\n'), "untranslated library message: {message}");
            }
        }
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{name}: {failure}"));
}

#[test]
fn mutated_basic_formats_are_rejected_or_valid() {
    for name in ["a.hair", "a.tfx", "a.obj"] {
        fuzz_reader(name, &write_to_bytes(name, &make_sample_strands()));
    }
    fuzz_reader("a.obj", b"v 0 0 0\nv 1 0 0\nv 2 1 0\nv 3 1 1\nl 1 2\nl 3 4\nl 2 3\nl -1 1\n");
    fuzz_reader("a.tfxbone", &build_tfxbone_file(3));
    fuzz_reader("a.data", &build_hair_salon_file());
}

#[test]
fn mutated_alembic_is_rejected_or_valid() {
    fuzz_reader("a.abc", HIERARCHY_ABC);
    fuzz_reader("a.abc", BASES_ABC);
}

#[test]
fn mutated_binary_usd_is_rejected_or_valid() {
    fuzz_reader("a.usdc", PIXAR_USDC);
    for name in ["a.usdc", "a.usdz"] {
        fuzz_reader(name, &write_to_bytes(name, &make_sample_strands()));
    }
}

#[test]
fn mutated_text_usd_is_rejected_or_valid() {
    fuzz_reader("a.usda", make_usda(SCENE).as_bytes());
}

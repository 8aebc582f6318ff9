//! The error messages for invalid files.

use std::fs;
use std::io::{Cursor, Write};

use cowlick::groom;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::basic_formats::{build_tfxbone_file, encode_words};
use super::usd::make_line_prim;
use super::{HIERARCHY_ABC, PIXAR_USDC, make_sample_strands, make_usda, read_from_bytes, write_to_bytes};

fn read_error_kind(name: &str, contents: impl AsRef<[u8]>) -> String {
    read_from_bytes(name, contents).expect_err("expected a read error").kind.to_string()
}

/// `statement` is on line 7, and overrides the prim's earlier attributes.
fn read_prim_error(statement: &str) -> String {
    read_error_kind("a.usda", make_usda(&make_line_prim("a", statement)))
}

fn build_package(name: &str, contents: &[u8]) -> Vec<u8> {
    let mut package = ZipWriter::new(Cursor::new(Vec::new()));
    package.start_file(name, SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored)).unwrap();
    package.write_all(contents).unwrap();
    package.finish().unwrap().into_inner()
}

fn replace_bytes(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let start = bytes.windows(old.len()).position(|window| window == old).unwrap();
    [&bytes[..start], new, &bytes[start + old.len()..]].concat()
}

#[test]
fn negative_counts_and_indices_keep_their_sign() {
    let read_with_counts = |counts| {
        read_error_kind("a.usda", make_usda(&make_line_prim("a", "").replace("int[] curveVertexCounts = [2]", counts)))
    };
    let negative = "holds no usable curves: /a has a negative point count (-3) at index 1";
    assert_eq!(read_with_counts("int[] curveVertexCounts = [5, -3]"), negative);
    assert_eq!(read_with_counts("int64[] curveVertexCounts = [5, -3]"), negative);
    assert_eq!(
        read_with_counts("int64[] curveVertexCounts = [4294967298]"),
        "/a.curveVertexCounts contains 4294967298, which is not a valid count or index"
    );
    assert_eq!(read_with_counts(""), "holds no usable curves: ignored /a, because it has no curveVertexCounts");

    let nurbs = make_line_prim("a", "int[] order = [-2]").replace("Basis", "Nurbs");
    assert_eq!(read_error_kind("a.usda", make_usda(&nurbs)), "holds no usable curves: /a has a negative order (-2)");
    let instancer = "def PointInstancer \"p\" {\nrel prototypes = [</a>]\nint[] protoIndices = [-1]\n}";
    assert_eq!(
        read_error_kind("a.usda", make_usda(&(make_line_prim("a", "") + instancer))),
        "/p.protoIndices contains -1, but its prototypes are numbered from 0 to 0"
    );

    let minus_three = (-3_i32).cast_unsigned();
    // A data block of a 16-byte hash and one `u32`: a curve's point count of 2.
    let is_count = |block: &[u8]| block[..8] == 20_u64.to_le_bytes() && block[24..] == 2_u32.to_le_bytes();
    let block = HIERARCHY_ABC.windows(28).find(|block| is_count(block)).unwrap();
    let alembic = replace_bytes(HIERARCHY_ABC, block, &[&block[..24], &minus_three.to_le_bytes()].concat());
    assert!(read_error_kind("a.abc", alembic).ends_with("has a negative point count (-3) at index 0"));
    assert_eq!(read_error_kind("a.data", encode_words(&[minus_three], &[])), "has a negative strand count (-3)");
    assert_eq!(read_error_kind("a.data", encode_words(&[1, minus_three], &[])), "has a negative point count (-3)");

    let directory = tempfile::tempdir().unwrap();
    groom::write(directory.path().join("a.tfx"), &make_sample_strands()).unwrap();
    fs::write(directory.path().join("a.tfxbone"), [&minus_three.to_le_bytes(), &build_tfxbone_file(3)[4..]].concat())
        .unwrap();
    assert!(
        groom::read(directory.path().join("a.tfx")).unwrap().warnings[0].ends_with("has a negative bone count (-3)")
    );
}

#[test]
fn a_wrong_extension_error_names_the_correct_extension() {
    let names = ["a.abc", "a.hair", "a.usda", "a.usdc", "a.usdz", "a.obj", "a.tfx", "a.data"];
    for correct_name in &names[..5] {
        let contents = if *correct_name == "a.abc" {
            HIERARCHY_ABC.into()
        } else {
            write_to_bytes(correct_name, &make_sample_strands())
        };
        for wrong_name in names.iter().filter(|&name| name != correct_name) {
            let message = read_error_kind(wrong_name, &contents);
            let expected_prefix = format!("is named {}, but is ", &wrong_name[1..]);
            let expected_advice = format!("end in {}", &correct_name[1..]);
            assert!(
                message.starts_with(&expected_prefix) && message.contains(&expected_advice),
                "{correct_name} as {wrong_name}: {message}"
            );
        }
    }
    assert_eq!(
        read_error_kind("a.usda", PIXAR_USDC),
        "is named .usda, but is binary USD: rename it to end in .usdc or .usd"
    );
    assert!(
        read_error_kind("a.usd", write_to_bytes("a.usdz", &make_sample_strands()))
            .starts_with("is named .usd, but is a zip archive")
    );
    assert_eq!(
        read_error_kind("a.abc", "version https://git-lfs.github.com/spec/v1\n"),
        "is named .abc, but is a Git LFS pointer: run `git lfs pull`"
    );
    let utf16: Vec<u8> = "\u{feff}#usda 1.0\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_error_kind("a.usda", utf16), "is named .usda, but is UTF-16 text: save it as UTF-8");
}

#[test]
fn a_truncated_file_is_reported_as_truncated() {
    let written = ["a.hair", "a.tfx", "a.usda", "a.usdc", "a.usdz"]
        .map(|name| (name, write_to_bytes(name, &make_sample_strands())));
    for (name, contents) in written.into_iter().chain([("a.abc", HIERARCHY_ABC.into())]) {
        for tenths in 2..10 {
            let message = read_error_kind(name, &contents[..contents.len() * tenths / 10]);
            assert!(message.contains("truncated"), "{name} at {tenths} tenths: {message}");
        }
    }
}

#[test]
fn package_errors_name_the_entry() {
    let text = make_usda(&make_line_prim("a", ""));
    let valid = build_package("b.usda", text.as_bytes());
    let cases = [
        (
            valid[..99].into(),
            "is truncated or corrupt: the zip directory at the end of a .usdz is missing or unreadable",
        ),
        (b"plain text".into(), "is not a USD package: a .usdz must be a zip archive"),
        (build_package("b.png", b"pixels"), "is a package with no USD layer in it"),
        (
            replace_bytes(&valid, b"linear", b"lineal"),
            "b.usda: is corrupt: its data does not match the package's zip directory",
        ),
        (
            build_package("b.usda", text.replace("[2]", "[x]").as_bytes()),
            "b.usda: line 5: expected an integer, not \"x\"",
        ),
        (
            build_package("b.usda", PIXAR_USDC),
            "b.usda: is named .usda, but is binary USD: rename it to end in .usdc or .usd",
        ),
    ];
    for (contents, message) in cases {
        assert_eq!(read_error_kind("a.usdz", contents), message);
    }
}

#[test]
fn syntax_errors_quote_the_file_and_not_the_parser() {
    let cases = [
        ("float[] widths = [1, oops]", "expected a number, not \"oops\""),
        ("half[] widths = [\"wide\"]", "expected a number, not \"wide\""),
        ("float[] widths = [1.2.3]", "expected a value, not \".\""),
        ("float[] widths = [−1]", "expected a number, not \"−1\""),
        ("int[] ids = [1.5]", "expected an integer, not \"1.5\""),
        ("int[] ids = [99999999999]", "99999999999 is too large for the attribute's type"),
        ("float3[] normals = [(1, 2)]", "expected 3 numbers between ( and )"),
        ("float3[] normals = [(1, 2, 3, 4)]", "expected 3 numbers between ( and )"),
        ("float3[] normals = [1, 2, 3]", "expected \"(\", not \"1\""),
        ("matrix4d m = ((1, 0, 0, 0))", "expected a matrix of 4 rows of 4 numbers"),
        ("float[] widths = 1", "`float[]` is an array type, so its value must be a `[...]` list"),
        ("widths = [1]", "expected an attribute's type and then its name, not \"=\""),
        ("token wrap = pinned", "expected text in quotes, not \"pinned\""),
        ("token wrap = \"pinned", "the \" that opens here is never closed: is the file truncated?"),
        ("bool on = maybe", "expected true or false, not \"maybe\""),
        ("float[] widths = [1] $", "unexpected \"$\""),
        ("def Xform b {}", "expected the prim's name in quotes, not \"b\""),
        ("rel r = </a b>", "\"</a b>\" is not a path that can be used here"),
    ];
    for (statement, message) in cases {
        assert_eq!(read_prim_error(statement), format!("line 7: {message}"));
    }
    assert_eq!(read_error_kind("a.obj", "v 0 0 0\nl 1 1.5"), "line 2: expected a vertex index, not \"1.5\"");
}

#[test]
fn misspelt_types_and_names_are_errors() {
    let cases = [
        ("flaot[] widths = [1]", "/a.widths has the type \"flaot[]\", which is not a USD type"),
        ("flaot[] widths.timeSamples = { 1: [1] }", "/a.widths has the type \"flaot[]\", which is not a USD type"),
        ("colour3f[] primvars:Cd = [(1, 0, 0)]", "/a.primvars:Cd has the type \"colour3f[]\", which is not a USD type"),
        ("tokn wrap = \"pinned\"", "/a.wrap has the type \"tokn\", which is not a USD type"),
        ("int wrap = 1", "/a.wrap has the type int, which cannot be read as a name"),
        ("token wrap = \"pined\"", "/a has the wrap \"pined\", not nonperiodic, periodic or pinned"),
        (
            "duoble3 xformOp:translate = (1, 0, 0)\ntoken[] xformOpOrder = [\"xformOp:translate\"]",
            "/a.xformOp:translate has the type \"duoble3\", which is not a USD type",
        ),
    ];
    for (statement, message) in cases {
        assert_eq!(read_prim_error(statement), message);
    }
    let read_with_replacement =
        |old, new| read_error_kind("a.usda", make_usda(&make_line_prim("a", "")).replace(old, new));
    assert_eq!(
        read_with_replacement("point3f", "piont3f"),
        "/a.points has the type \"piont3f[]\", which is not a USD type"
    );
    assert_eq!(read_with_replacement("linear", "liner"), "/a has the type \"liner\", not linear or cubic");
    assert_eq!(read_with_replacement("metersPerUnit = 1", "upAxis = \"z\""), "has the upAxis \"z\", not Y or Z");
    assert!(
        read_with_replacement("BasisCurves", "BasisCurve")
            .ends_with("its type is BasisCurve: did you mean BasisCurves?")
    );

    let file = read_from_bytes(
        "a.usda",
        make_usda(&make_line_prim("a", "string[] primvars:Cd = [\"red\"]\nplugin[] unread = [1]")),
    )
    .unwrap();
    assert_eq!(
        file.warnings,
        [
            "ignored Cd of /a, because it has the type string[], which cannot be read as scalars or vectors of up to 3 components"
        ]
    );
}

#[test]
fn an_invalid_referenced_layer_gets_the_same_message_as_a_root_layer() {
    let directory = tempfile::tempdir().unwrap();
    let root = format!(
        "#usda 1.0\n(subLayers = [@b.usda@])\n{}def \"r\" (references = @c.usda@</a>) {{}}",
        make_line_prim("a", "")
    );
    let invalid = make_usda(&make_line_prim("a", "float[] widths = [oops]"));
    for (name, contents) in [("a.usda", root.as_bytes()), ("b.usda", PIXAR_USDC), ("c.usda", invalid.as_bytes())] {
        fs::write(directory.path().join(name), contents).unwrap();
    }
    let warnings = groom::read(directory.path().join("a.usda")).unwrap().warnings;
    let expected = [
        "b.usda: is named .usda, but is binary USD: rename it to end in .usdc or .usd",
        "c.usda: line 7: expected a number, not \"oops\"",
    ];
    assert!(expected.iter().all(|suffix| warnings.iter().any(|warning| warning.ends_with(suffix))), "{warnings:?}");
}

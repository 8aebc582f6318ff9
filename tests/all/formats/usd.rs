//! USD composition, transforms, units and text syntax.

use std::fs;

use cowlick::groom;
use glam::Vec2;

use super::{PIXAR_USDC, assert_points, make_usda, read_error_message, read_from_bytes};

const LINE_ATTRIBUTES: &str =
    "token type = \"linear\"\nint[] curveVertexCounts = [2]\npoint3f[] points = [(0, 0, 0), (1, 0, 0)]";

pub fn make_line_prim(name: &str, extra_attributes: &str) -> String {
    format!("def BasisCurves \"{name}\" {{\n{LINE_ATTRIBUTES}\n{extra_attributes}\n}}\n")
}

#[test]
fn a_binary_layer_is_composed_and_read_at_its_first_frame_in_metres_and_y_up() {
    for name in ["a.usdc", "a.USD"] {
        let file = read_from_bytes(name, PIXAR_USDC).unwrap();
        assert_points(file.strands.strand(15), &[[1.15, 0.0, -0.05], [1.15, 0.01, -0.05]]);
        assert_eq!((file.statistics.points, file.statistics.width_max, file.states_units), (32, Some(0.005), true));
    }
}

#[test]
fn the_last_xform_op_applies_first_and_a_reflection_keeps_widths_positive() {
    let parent = r#"double3 xformOp:translate:pivot = (1, 0, 0)
        float3 xformOp:rotateZYX = (90, 0, 90)
        float3 xformOp:scale = (-2, 2, 2)
        token[] xformOpOrder = ["xformOp:translate:pivot", "xformOp:rotateZYX", "xformOp:scale", "!invert!xformOp:translate:pivot"]"#;
    let reset =
        "quatf xformOp:orient = (0, 0, 1, 0)\ntoken[] xformOpOrder = [\"!resetXformStack!\", \"xformOp:orient\"]";
    let children = make_line_prim("a", "float[] widths = [0.5]") + &make_line_prim("b", reset);
    let strands =
        read_from_bytes("a.usda", make_usda(&format!("def Xform \"x\" {{\n{parent}\n{children}}}"))).unwrap().strands;
    assert_points(&strands.points, &[[1.0, 0.0, 2.0], [1.0, 0.0, 0.0], [0.0; 3], [-1.0, 0.0, 0.0]]);
    assert_eq!(strands.widths.unwrap(), [1.0; 4]);
}

#[test]
fn references_instances_and_point_instancers_repeat_their_curves() {
    let directory = tempfile::tempdir().unwrap();
    let [root, referenced] = ["root.usda", "髪 1.usda"].map(|name| directory.path().join(name));
    fs::write(&referenced, make_usda(&format!("def \"t\" {{\n{}}}", make_line_prim("a", "")))).unwrap();
    let make_instance = |y: u32| {
        format!(
            "def Xform \"i{y}\" (instanceable = true\nreferences = @.\\髪 1.usda@</t>) {{\n\
             double xformOp:translateY = {y}\ntoken[] xformOpOrder = [\"xformOp:translateY\"]\n}}\n"
        )
    };
    let instancer = format!(
        "def PointInstancer \"p\" {{\nrel prototypes = [</p/a>]\nint[] protoIndices = [0, 0]\nint64[] invisibleIds = [0]\n\
         point3f[] positions = [(0, 8, 0), (0, 9, 0)]\nfloat3[] scales = [(1, 1, 1), (3, 3, 3)]\n{}}}\n",
        make_line_prim("a", "")
    );
    let missing = "def \"m\" (references = @gone.usda@) {}";
    fs::write(&root, make_usda(&(make_instance(1) + &make_instance(2) + &instancer + missing))).unwrap();
    let file = groom::read(&root).unwrap();
    let tips: Vec<_> = file.strands.iter().map(|strand| strand[1]).collect();
    assert_points(&tips, &[[1.0, 1.0, 0.0], [1.0, 2.0, 0.0], [3.0, 9.0, 0.0]]);
    assert!(file.sources.contains(&referenced.canonicalize().unwrap()));
    assert!(file.warnings.iter().any(|warning| warning.contains("gone.usda")), "{:?}", file.warnings);
}

#[test]
fn invisible_and_proxy_curves_are_ignored_unless_no_curve_is_visible() {
    let proxy = make_line_prim("proxy", "token purpose = \"proxy\"");
    let invisible = format!("def Scope \"s\" {{\ntoken visibility = \"invisible\"\n{}}}\n", make_line_prim("a", ""));
    let unused = format!("class \"c\" {{\n{0}}}\ndef \"off\" (active = false) {{\n{0}}}\n", make_line_prim("a", ""));
    let file =
        read_from_bytes("a.usda", make_usda(&(make_line_prim("a", "") + &proxy + &invisible + &unused))).unwrap();
    assert_eq!((file.statistics.strands, file.strands.len(), file.skipped), (3, 1, 0));
    assert_eq!(read_from_bytes("a.usda", make_usda(&proxy)).unwrap().strands.len(), 1);
}

#[test]
fn indexed_primvars_override_the_widths_attribute() {
    let primvars = "float[] widths = [9]\nfloat[] primvars:widths = [1, 2]\nint[] primvars:widths:indices = [1, 0]\n\
        texCoord2f[] primvars:st = [(0.5, 0.25)]";
    let strands = read_from_bytes("a.usda", make_usda(&make_line_prim("a", primvars))).unwrap().strands;
    assert_eq!((strands.widths.unwrap(), strands.root_uvs.unwrap()), (vec![2.0, 1.0], vec![Vec2::new(0.5, 0.75)]));

    let file =
        read_from_bytes("a.usda", make_usda(&make_line_prim("a", &primvars.replace("[1, 0]", "[1, 7]")))).unwrap();
    assert!(file.strands.widths.is_none() && file.warnings[0].contains("index 7"));
}

#[test]
fn text_with_a_bom_crlf_comments_and_unicode_is_parsed() {
    let extra_attributes = "uint[] ids = [1]\nfloat[] \u{a0}widths = [.5, 2.] // it's \"wide\n/* ( */ float2[] primvars:UVマップ = [(-.5, 1.e2)]\n\
        uniform pathExpression collection:c:membershipExpression = \"//a\"\nopaque collection:c\n\
        asset map.timeSamples = { 1: @a.png@ }\n\
        string note = \"a \\\" .5 (\"";
    let text = format!("\u{feff}{}", make_usda(&make_line_prim("頭", extra_attributes)).replace('\n', " \r\n"));
    assert_eq!(read_from_bytes("A.USDA", text).unwrap().strands.widths.unwrap(), [0.5, 2.0]);
    assert!(
        read_error_message("a.usda", make_usda(&make_line_prim("a", "float[] widths = [1, oops]"))).contains("line 7")
    );
}

#[test]
fn unusable_curves_are_skipped_and_counted() {
    let mixed = r#"def BasisCurves "mixed" {
        token type = "linear"
        int[] curveVertexCounts = [1, 0, 2, 2, 3]
        point3f[] points = [(0, 0, 0), (1, 1, 1), (1, 1, 1), (nan, 0, 0), (0, 0, 0), (0, 0, 0), (0, 0, 0), (0, 2, 0)]
    }
    def BasisCurves "miscounted" {
        int[] curveVertexCounts = [4]
    }"#;
    let file = read_from_bytes("a.usda", make_usda(mixed)).unwrap();
    assert_points(&file.strands.points, &[[0.0; 3], [0.0; 3], [0.0, 2.0, 0.0]]);
    assert_eq!((file.statistics.strands, file.skipped, file.warnings.len()), (6, 5, 2));
    assert!(read_error_message("a.usda", make_usda("def Mesh \"scalp\" {}")).contains("Hair option"));
}

#[test]
fn in_place_conversion_matches_the_general_path() {
    let scopes = ["[-1]", "[1, 2, 3, 4, 5]", "[1, 2, 3, 4, 5, 6, -7, 8]", "[1, 2, 3, 4, 5, 6, 7, 8, 9]"];
    for widths in scopes {
        let make_set = |name: &str| {
            format!(
                r#"def BasisCurves "{name}" {{
                    token type = "linear"
                    int[] curveVertexCounts = [1, 2, 0, 2, 3]
                    point3f[] points = [(0, 0, 0), (1, 1, 1), (2, 1, 1), (nan, 0, 0), (0, 0, 0), (3, 0, 0), (4, 0, 0), (0, 2, 0)]
                    float[] widths = {widths}
                    color3f[] primvars:Cd = [(0, 0, 0), (1, -1, 0), (2, 0, 0), (3, 0, 0), (4, 0, 0)]
                    int[] primvars:groom_group_id = [0, 1, 2, 3, 4]
                    float3 xformOp:scale = (1, 2, 4)
                    token[] xformOpOrder = ["xformOp:scale"]
                }}
                "#
            )
        };
        let mut doubled = read_from_bytes("a.usda", make_usda(&make_set("a"))).unwrap().strands;
        assert_eq!(doubled.groups, Some(vec![1, 4]));
        doubled.append(doubled.clone());
        assert_eq!(doubled, read_from_bytes("a.usda", make_usda(&(make_set("a") + &make_set("b")))).unwrap().strands);
    }
}

#[test]
fn nesting_and_instancing_over_the_limits_are_rejected() {
    let make_nested =
        |levels| make_usda(&("def \"a\" {\n".repeat(levels) + &make_line_prim("a", "") + &"}\n".repeat(levels)));
    assert_eq!(read_from_bytes("a.usda", make_nested(100)).unwrap().strands.len(), 1);
    assert!(read_error_message("a.usda", make_nested(100_000)).contains("nesting"));

    // Each level has ten instances of the previous one.
    let make_level = |level: u32| {
        let make_instance = |i| format!("def \"i{i}\" (instanceable = true\nreferences = </l{}>) {{}}\n", level - 1);
        format!("class \"l{level}\" {{\n{}}}\n", (0..10).map(make_instance).collect::<String>())
    };
    let levels: String = (1..=12).map(make_level).collect();
    let text = make_usda(&format!(
        "class \"l0\" {{\n{}}}\n{levels}def \"a\" (references = </l12>) {{}}",
        make_line_prim("a", "")
    ));
    assert!(read_error_message("a.usda", &text).contains("limit"));
    assert!(read_error_message("a.usda", text.replace("instanceable = true", "")).contains("limit"));
    let make_double_arc = |i: u32| format!("def \"a{i}\" (references = </a{0}>\ninherits = </a{0}>) {{}}\n", i + 1);
    assert!(
        read_error_message("a.usda", make_usda(&(0..40).map(make_double_arc).collect::<String>()))
            .contains("references contributing to one prim")
    );

    let cycle = "def PointInstancer \"p\" {\nrel prototypes = [</p>]\n}";
    assert!(read_error_message("a.usda", make_usda(cycle)).contains("nesting"));
}

/// Writes a chain of `file_count` layers, each made by `make_layer` from the next one's asset path, then a last layer
/// with one curve. Reads the first, and returns its strand count.
fn read_layer_chain(file_count: usize, make_layer: impl Fn(&str) -> String) -> Result<usize, String> {
    let directory = tempfile::tempdir().unwrap();
    let write_layer =
        |index: usize, text: String| fs::write(directory.path().join(format!("{index}.usda")), text).unwrap();
    (0..file_count)
        .for_each(|index| write_layer(index, format!("#usda 1.0\n{}", make_layer(&format!("@{}.usda@", index + 1)))));
    write_layer(
        file_count,
        format!("#usda 1.0\n(defaultPrim = \"p\")\ndef \"p\" {{\n{}}}\ndef \"q\" {{}}", make_line_prim("a", "")),
    );
    groom::read(directory.path().join("0.usda")).map(|file| file.strands.len()).map_err(|error| error.to_string())
}

#[test]
fn exponential_references_variants_and_sublayers_are_rejected_before_composition() {
    let make_ten_references =
        |arc: &str| (0..10).map(|i| format!("def \"c{i}\" (references = {arc}) {{}}\n")).collect::<String>();
    let make_prim =
        |metadata: &str, body: &str| format!("(defaultPrim = \"p\")\ndef \"p\" ({metadata}) {{\n{body}}}\n");
    let direct = |next: &str| make_prim("", &make_ten_references(next));
    let in_variant = |next: &str| {
        let set = format!("variantSet \"v\" = {{\n\"x\" {{\n{0}}}\n\"y\" {{\n{0}}}\n}}\n", make_ten_references(next));
        make_prim("variants = { string v = \"y\" }\nprepend variantSets = \"v\"", &set)
    };
    let ancestral = |next: &str| {
        make_prim("", &make_ten_references("</q/a>"))
            + &format!("class \"q\" (references = </r>) {{}}\nclass \"r\" {{\ndef \"a\" (references = {next}) {{}}\n}}")
    };
    let layers: [&dyn Fn(&str) -> String; 3] = [&direct, &in_variant, &ancestral];
    for layer in layers {
        assert_eq!(read_layer_chain(2, layer), Ok(100));
        assert!(read_layer_chain(12, layer).unwrap_err().contains("more than 1000000 objects"));
    }

    let double_reference = |next: &str| {
        ["p", "q"].map(|name| format!("def \"{name}\" (references = [{next}</p>, {next}</q>]) {{}}\n")).concat()
    };
    assert_eq!(read_layer_chain(3, double_reference), Ok(2));
    assert!(read_layer_chain(40, double_reference).unwrap_err().contains("references contributing to one prim"));
    let sublayers = |next: &str| format!("(subLayers = [{next}, {}])", next.replacen('@', "@./", 1));
    assert_eq!(read_layer_chain(3, sublayers), Ok(1));
    assert!(read_layer_chain(40, sublayers).unwrap_err().contains("sublayers"));
}

#[test]
fn instances_of_a_large_prototype_and_circular_references_are_within_the_limits() {
    let children: String = (0..1100).map(|i| format!("def \"p{i}\" {{}}\n")).collect();
    let instances: String = (0..1000).map(|i| format!("def \"i{i}\" (references = </c>) {{}}\n")).collect();
    let text = format!("class \"c\" (instanceable = true) {{\n{children}{}}}\n{instances}", make_line_prim("a", ""));
    assert_eq!(read_from_bytes("a.usda", make_usda(&text)).unwrap().strands.len(), 1000);

    let cycle =
        format!("def \"x\" (references = </y>) {{\n{}}}\ndef \"y\" (references = </x>) {{}}", make_line_prim("a", ""));
    assert_eq!(read_from_bytes("a.usda", make_usda(&cycle)).unwrap().strands.len(), 2);
}

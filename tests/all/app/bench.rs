//! The output of `bench` for reduced cases. These tests set no limit on any time.

use serde_json::{Value, json};

use super::{HEAD_SCENE, TestDirectory};

const REDUCED_ARGS: &str = "--size 64x36 --frames 1 --raster compute";

fn run_bench(directory: &TestDirectory, args: &str) -> Vec<Value> {
    let mut report: Value = serde_json::from_str(&directory.run(&format!("bench {args} --json")).0).unwrap();
    assert!(report["device"].is_string());
    serde_json::from_value(report["cases"].take()).unwrap()
}

fn to_f64(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn deviation_grows_with_the_guide_ratio() {
    let cases =
        run_bench(&TestDirectory::new(), &format!("study-1:1 study-1:2 study-1:50 --strands 500 {REDUCED_ARGS}"));
    let get_column = |pointer| Value::from_iter(cases.iter().map(|case| case.pointer(pointer).unwrap().clone()));
    assert_eq!(
        get_column("/name"),
        json!(["study-1:1 strands=500", "study-1:2 strands=500", "study-1:50 strands=500"])
    );
    assert_eq!((get_column("/strands"), get_column("/guides")), (json!([500, 500, 500]), json!([500, 250, 10])));
    let [ratio_1_mm, ratio_2_mm, ratio_50_mm] = [0, 1, 2].map(|index| to_f64(&get_column("/deviation/mean_mm")[index]));
    assert!(
        ratio_1_mm == 0.0 && ratio_2_mm > 0.0 && ratio_50_mm > ratio_2_mm,
        "{ratio_1_mm} {ratio_2_mm} {ratio_50_mm}"
    );
}

#[test]
fn pass_times_sum_to_the_frame_time_and_the_chart_escapes_case_names() {
    let directory = TestDirectory::new();
    directory.write("<a>&b.toml", HEAD_SCENE);
    let cases = run_bench(&directory, "<a>&b.toml --size 64x36 --frames 1 --svg chart.svg --pictures .");
    assert_eq!(Value::from_iter(cases.iter().map(|case| case["raster"].clone())), json!(["mesh", "compute"]));
    for case in &cases {
        let [sim_ms, draw_ms, frame_ms] = ["sim_ms", "draw_ms", "frame_ms"].map(|key| to_f64(&case[key]));
        let passes = case["passes"].as_object().unwrap();
        let sum: f64 = passes.values().map(|pass| to_f64(&pass["median_ms"])).sum();
        assert!(
            sim_ms > 0.0
                && draw_ms > 0.0
                && ((sim_ms + draw_ms) / frame_ms - 1.0).abs() < 1e-4
                && (sum / frame_ms - 1.0).abs() < 1e-4,
            "{case}"
        );
        assert!(passes.keys().all(|name| !name.starts_with("stage")));
        assert!(
            to_f64(&case["memory_mb"]) > 0.0
                && to_f64(&case["extent"]["area"]) > 0.0
                && case["error"]["colour"].is_number()
        );
    }
    assert_eq!(image::image_dimensions(directory.get_path("-a--b-toml-mesh.png")).unwrap(), (64, 36));
    assert!(String::from_utf8(directory.read("chart.svg")).unwrap().contains("&lt;a&gt;&amp;b.toml, mesh"));
}

#[test]
fn lod_colour_error_is_bounded_at_50_m() {
    let directory = TestDirectory::new();
    let scene_text = include_str!("../../../src/bin/cowlick/bench/hero.toml")
        .replace("eye = [0.54, -0.03, 0.84]", "eye = [27, -0.06, 42]")
        .replace("fov_y_degrees = 30", "fov_y_degrees = 1.82")
        .replace("[character]", "[character]\nvisible = false");
    directory.write("far.toml", &scene_text);
    let case = &run_bench(&directory, "far.toml --size 64x64 --frames 1 --raster compute")[0];
    assert!(to_f64(&case["extent"]["height"]) < 0.3 && to_f64(&case["error"]["colour"]) < 0.25, "{case}");
}

//! `render`, `simulate`, `devices` and `completions`.

use cowlick::gpu::Headless;
use cowlick::groom;
use cowlick::offline::{OfflineError, RenderSettings, render_frame};
use cowlick::scene::Scene;
use glam::{UVec2, Vec3};
use image::Rgba32FImage;

use super::{HEAD_SCENE, TestDirectory};

fn read_image(directory: &TestDirectory, name: &str) -> Rgba32FImage {
    image::open(directory.get_path(name)).unwrap().into_rgba32f()
}

#[test]
fn a_range_split_over_processes_gives_the_same_bytes() {
    let directory = TestDirectory::new();
    directory.write("a.toml", HEAD_SCENE);
    directory.run("render a.toml --size 48x40 --frames 0..5 -o full/##.exr");
    directory.run("render a.toml --size 48x40 --frames 3..4 -o split/##.exr");
    directory.run("render a.toml --size 48x40 --frames 5 -o split/05.exr");
    for frame in 3..=5 {
        assert!(
            directory.read(&format!("full/0{frame}.exr")) == directory.read(&format!("split/0{frame}.exr")),
            "{frame}"
        );
    }
    assert!(directory.read("full/04.exr") != directory.read("full/05.exr"));
    let count_files = |name| directory.get_path(name).read_dir().unwrap().count();
    assert_eq!((count_files("full"), count_files("split")), (6, 3));
}

#[test]
fn render_frame_returns_the_pixels_that_the_program_writes() {
    let directory = TestDirectory::new();
    let scene_path = directory.write("a.toml", HEAD_SCENE);
    // At 4 frames per second, each frame has two substeps.
    directory.run("render a.toml --size 48x40 --frames 1 --fps 4 -o a.exr");
    directory.run("render a.toml --size 48x40 --frames 1 --fps 4 -o a.png");

    let mut device = Headless::new(true).unwrap();
    let mut render = |size| {
        let scene = Scene::open(device.gpu(), &scene_path).unwrap();
        render_frame(&mut device, scene, &RenderSettings::new(size), 1, 4.0)
    };
    let pixels = render(UVec2::new(48, 40)).unwrap();
    assert!(pixels.linear.into_flattened() == read_image(&directory, "a.exr").into_raw());
    assert!(pixels.display.into_flattened() == image::open(directory.get_path("a.png")).unwrap().into_bytes());
    let error = render(UVec2::new(48, 0)).unwrap_err();
    assert!(matches!(&error, OfflineError::InvalidArgument(message) if message.ends_with("got [48, 0]")), "{error}");
}

#[test]
fn exr_is_linear_and_png_is_exposed() {
    let directory = TestDirectory::new();
    let sky = "[environment]\nradiance = 8\ncolour = [1, 0.5, 0.25]\n";
    directory.write("bright.toml", sky);
    directory.write("dim.toml", format!("{sky}[picture]\nexposure = -6"));
    directory.write("clear.toml", format!("{sky}visible = false"));
    let render_pixel = |scene: &str, output: &str| {
        directory.run(&format!("render {scene}.toml --size 5x3 -o {output}"));
        assert_eq!(read_image(&directory, output).dimensions(), (5, 3));
        read_image(&directory, output)[(4, 2)].0
    };
    assert_eq!(render_pixel("dim", "a.EXR"), [8.0, 4.0, 2.0, 1.0]);
    assert_eq!(render_pixel("clear", "a.exr"), [0.0; 4]);
    assert!(render_pixel("bright", "a.png")[0] > 0.9 && render_pixel("dim", "a.png")[0] < 0.6);
}

#[test]
fn a_standalone_groom_is_framed_and_its_size_is_reported() {
    let directory = TestDirectory::new();
    directory.write_groom("big.hair", 40.0);
    let (_, stderr) = directory.run("render big.hair --size 64x48 -o a.exr");
    assert!(stderr.contains("assuming 0.01 m per unit and Y up, so it is 0.400 m across"), "{stderr}");

    directory.write("a.toml", "[environment]\nvisible = false\n[[groom]]\nfile = 'big.hair'\nscale = 0.01");
    directory.run("render a.toml --size 64x48 -o a.exr");
    let image = read_image(&directory, "a.exr");
    let rows: Vec<u32> = image.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0.2).map(|(_, y, _)| y).collect();
    assert!((1..8).contains(&rows[0]) && (40..47).contains(&rows[rows.len() - 1]), "{rows:?}");
}

#[test]
fn simulate_writes_the_input_strands_in_world_space() {
    let directory = TestDirectory::new();
    let input = directory.write_groom("a.hair", 20.0);
    let settings = "file = 'a.hair'\nscale = 0.01\nup = 'z'\nphysics = { hold_style = false, fibre_radius = 4e-5 }";
    directory.write("a.toml", format!("[[groom]]\n{settings}\n[[copy]]\n[[copy]]\nposition = [5, 0, 0]"));
    directory.run("simulate a.toml --frames 0..1 --fps 2 -o ##.hair");
    let [rest, fallen] = ["00.hair", "01.hair"].map(|name| groom::read(directory.get_path(name)).unwrap().strands);

    let y_up = input.points.iter().map(|point| 0.01 * Vec3::new(point.x, point.z, -point.y));
    let expected: Vec<Vec3> = y_up.clone().chain(y_up.map(|point| point + 5.0 * Vec3::X)).collect();
    assert_eq!((&rest.ends[..20], rest.points.len(), &fallen.ends), (&input.ends[..], expected.len(), &rest.ends));
    assert!(rest.points.iter().zip(expected).all(|(actual, expected)| actual.distance(expected) < 1e-4));
    for (before, after) in rest.iter().zip(fallen.iter()) {
        assert!(before[0].distance(after[0]) < 1e-5, "a root moved");
        assert!(after.last().unwrap().y < before.last().unwrap().y - 0.05, "a horizontal strand did not fall");
    }

    directory.run("simulate a.toml --frames 0..2 -o all.usda");
    let text = String::from_utf8(directory.read("all.usda")).unwrap();
    assert!(text.contains("points.timeSamples") && text.contains("endTimeCode = 2"));
}

#[test]
fn simulate_warns_once_of_unsupported_attributes() {
    let directory = TestDirectory::new();
    directory.write_groom("a.hair", 0.2);
    directory.write("a.toml", "[[groom]]\nfile = 'a.hair'");
    let collect_warnings = |output: &str| {
        let (_, stderr) = directory.run(&format!("simulate a.toml --frames 0..1 -o {output}"));
        Vec::from_iter(stderr.lines().filter(|line| line.starts_with("warning")).map(String::from))
    };
    assert_eq!(collect_warnings("##.obj"), ["warning: ##.obj: this format leaves out the groom's widths"]);
    assert!(collect_warnings("##.hair").is_empty());
}

#[test]
fn an_error_is_one_line_and_modifies_no_file() {
    let directory = TestDirectory::new();
    directory.write_groom("01.hair", 0.2);
    directory.write("a.toml", "[[groom]]\nfile = '01.hair'");
    image::RgbImage::new(4, 2).save(directory.get_path("sky.png")).unwrap();
    directory.write("sky.toml", "[environment]\nfile = 'sky.png'");
    let before = [directory.read("01.hair"), directory.read("sky.png")];
    for (args, expected) in [
        ("simulate a.toml --frames 0..3 -o ##.hair", "01.hair is an input"),
        ("render sky.toml -o ./sky.png", "sky.png is an input"),
        ("render sky.toml -o new/../sky.png", "sky.png is an input"),
        ("render a.toml --frames 0..3 -o a.png", "a.png needs #### in its name"),
        ("render a.toml -o a.jpg", "must end in .png or .exr"),
        ("simulate sky.toml -o a.hair", "has no [[groom]]"),
        ("render a.toml --size 8x8 -o sky.png/a.png", "cannot write sky.png/a.png"),
        ("render a.toml -o a.png --device abacus", "no usable GPU"),
    ] {
        let message = directory.run_expecting_error(args);
        assert!(message.contains(expected), "{args}: {message}");
    }
    assert!([directory.read("01.hair"), directory.read("sky.png")] == before);
    assert_eq!(directory.get_path("").read_dir().unwrap().count(), 4);
}

#[test]
fn a_missing_driver_gives_a_one_line_error_with_install_advice() {
    let directory = TestDirectory::new();
    for args in [&["devices"][..], &["render", "-o", "a.png"], &["bench"]] {
        let mut cowlick = directory.create_command(env!("CARGO_BIN_EXE_cowlick"));
        let output =
            cowlick.args(args).env("VK_DRIVER_FILES", "none.json").env_remove("VK_ADD_DRIVER_FILES").output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && message.lines().count() == 1 && message.contains("install"),
            "{message}"
        );
    }
}

#[test]
fn devices_and_completions_go_to_standard_output() {
    let directory = TestDirectory::new();
    let (devices, _) = directory.run("devices");
    assert!(devices.starts_with("0  ") && devices.contains("  ready"), "{devices}");
    assert!(directory.run("completions bash").0.contains("--frames"));
}

#[test]
fn a_failed_write_is_reported_once_and_preserves_the_existing_file() {
    let directory = TestDirectory::new();
    directory.write("a.toml", HEAD_SCENE);
    directory.run("simulate a.toml -o a.hair");
    for (command, name) in [("convert a.hair", "b.obj"), ("convert a.hair", "b.usdz")] {
        directory.write(name, "existing");
        // With SIGXFSZ ignored, a write past the file size limit returns an error, as on a full disk.
        let line = format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" {command} {name}");
        let output =
            directory.create_command("sh").args(["-c", &line, env!("CARGO_BIN_EXE_cowlick")]).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.ends_with(&format!("{name}: File too large (os error 27)\n")), "{message}");
        assert!(message.starts_with("error: ") && output.status.code() == Some(1), "{message}");
        assert_eq!(directory.read(name), b"existing");
    }
    assert_eq!(directory.get_path("").read_dir().unwrap().count(), 4);
}

#[test]
fn a_standalone_groom_is_exported_with_its_own_widths_in_detected_or_explicit_units() {
    let directory = TestDirectory::new();
    let input = directory.write_groom("a.obj", 40.0);
    let simulate = |options: &str| {
        let (_, stderr) = directory.run(&format!("simulate a.obj -o a.usdc{options}"));
        (groom::read(directory.get_path("a.usdc")).unwrap().strands, stderr)
    };
    let (detected, stderr) = simulate("");
    assert!(detected.widths.is_none() && detected.points[2].distance(0.01 * input.points[2]) < 1e-4);
    assert!(stderr.contains("the output is in metres") && !stderr.contains("wide"), "{stderr}");
    let (explicit, stderr) = simulate(" --scale 0.001 --up z");
    assert!(explicit.points[2].distance(0.04 * Vec3::Z) < 1e-5 && !stderr.contains("assuming"), "{stderr}");
    assert!(directory.run_expecting_error("render bob --scale 2 -o a.png").contains("are for a groom file"));
}

#[test]
fn a_z_up_usd_file_is_rotated_to_y_up_only_once() {
    let directory = TestDirectory::new();
    directory.write("a.toml", "[[groom]]\nfile = 'a.usda'\nup = 'z'");
    for axis in ["Y", "Z"] {
        let curve = "uniform token type = \"linear\"\nint[] curveVertexCounts = [2]\n\
            point3f[] points = [(0, 0, 0), (0, 0, 0.5)]";
        let header = format!("#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = \"{axis}\"\n)");
        directory.write("a.usda", format!("{header}\ndef BasisCurves \"a\" {{\n{curve}\n}}\n"));
        for command in ["convert a.usda a.hair --up z", "simulate a.toml -o a.hair"] {
            directory.run(command);
            let tip = groom::read(directory.get_path("a.hair")).unwrap().strands.points[1];
            assert!(tip.distance(0.5 * Vec3::Y) < 1e-4, "{command} with {axis}: {tip}");
        }
    }
}

#[test]
fn info_lists_the_animations_joints_and_attributes_of_a_character() {
    let directory = TestDirectory::new();
    directory.write_character("a.gltf", &["Wave"]);
    let (text, _) = directory.run("info a.gltf");
    for row in ["size       [0.1000, 0.1000, 0.0000]", "animations [\"Wave\"]", "attributes [\"COLOR_0\"]"] {
        assert!(text.contains(row), "{text}");
    }
    let statistics: serde_json::Value = serde_json::from_str(&directory.run("info a.gltf --json").0).unwrap();
    assert_eq!(statistics["joints"], serde_json::json!(["Wave"]));

    directory.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    let (text, warning) = directory.run("info a.obj");
    assert!(text.contains("3 vertices, 1 triangles, without UVs") && warning.contains("holds no curves"), "{text}");
    assert!(directory.run_expecting_error("info a.obj --json").contains("holds no curves"));
}

//! Runs every scene and every cowlick command in the README and docs/, with few strands, frames and pixels.
//! Small stubs replace the input files that they name.

use std::fs;
use std::path::Path;

use cowlick::scene::SceneFile;
use serde_json::{Value, json};

use super::TestDirectory;

const REPOSITORY_ROOT: &str = env!("CARGO_MANIFEST_DIR");
const STRAND_COUNT: u32 = 100;

/// The page and text of every fenced code block in one of `languages`.
fn collect_code_blocks(languages: &[&str]) -> Vec<(String, String)> {
    let pages = fs::read_dir(format!("{REPOSITORY_ROOT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let mut blocks = Vec::new();
    for page in pages.chain([Path::new(REPOSITORY_ROOT).join("README.md")]) {
        for block in fs::read_to_string(&page).unwrap().split("```").skip(1).step_by(2) {
            let (language, text) = block.split_once('\n').unwrap();
            blocks.extend(languages.contains(&language.trim()).then(|| (page.display().to_string(), text.into())));
        }
    }
    assert!(!blocks.is_empty());
    blocks
}

impl TestDirectory {
    /// Writes a small file in the format of `name`'s extension, unless it exists. A character gets `node_names`.
    fn write_stub(&self, name: &str, node_names: &[&str]) {
        let path = self.get_path(name);
        match path.extension().and_then(|extension| extension.to_str()).filter(|_| !path.exists()) {
            Some("toml") => drop(self.write(name, super::HEAD_SCENE)),
            Some("abc") => drop(self.write(name, include_bytes!("../formats/data/bases.abc"))),
            Some("hair" | "tfx" | "usd" | "usda" | "usdc" | "usdz") => drop(self.write_groom(name, 0.2)),
            Some("data") => drop(self.write(name, bytemuck::cast_slice(&[1, 2, 0, 0, 0, 0, 0.2_f32.to_bits(), 0]))),
            Some("obj") => {
                drop(self.write(name, "v 0 0 0\nv .1 0 0\nv 0 .1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\nl 1 2"))
            }
            Some("glb" | "gltf") => self.write_character(name, node_names),
            Some(extension @ ("png" | "jpg" | "hdr" | "exr")) => {
                let grey = image::DynamicImage::from(image::Rgb32FImage::from_pixel(8, 4, [0.8; 3].into()));
                self.write(name, "");
                if matches!(extension, "hdr" | "exr") { grey.save(path) } else { grey.into_rgb8().save(path) }.unwrap();
            }
            _ => {}
        }
    }

    /// Writes a glTF file with a one-triangle node and an animation for each of `names`.
    pub(super) fn write_character(&self, name: &str, names: &[&str]) {
        let floats = [0.0, 0.0, 0.0, 0.1, 0.0, 0.0, 0.0, 0.1, 0.0, 0.0, 1.0, 2.0_f32];
        fs::write(self.write(name, "").with_file_name("floats.bin"), bytemuck::cast_slice(&floats)).unwrap();
        let make_accessor = |kind, offset, min: &[f32], max: &[f32]| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 3, "type": kind, "min": min, "max": max});
        let make_animation = |name| {
            let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
            json!({"name": name, "samplers": [{"input": 2, "output": 0}], "channels": [channel]})
        };
        let gltf = json!({
            "asset": {"version": "2.0"},
            "buffers": [{"uri": "floats.bin", "byteLength": 48}],
            "bufferViews": [{"buffer": 0, "byteLength": 48}],
            "accessors": [
                make_accessor("VEC3", 0, &[0.0; 3], &[0.1, 0.1, 0.0]),
                make_accessor("VEC2", 0, &[0.0; 2], &[0.0, 0.1]),
                make_accessor("SCALAR", 36, &[0.0], &[2.0]),
            ],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "COLOR_0": 0}}]}],
            "nodes": Value::from_iter(names.iter().map(|name| json!({"name": name, "mesh": 0}))),
            "scenes": [{"nodes": Value::from_iter(0..names.len())}],
            "animations": Value::from_iter(names.iter().map(make_animation)),
        });
        self.write(name, gltf.to_string());
    }

    fn save_reduced_scene(&self, mut scene: SceneFile, name: &str) {
        for groom in &mut scene.grooms {
            groom.growth.strands = STRAND_COUNT;
            groom.fill = groom.fill.and(Some(STRAND_COUNT));
            groom.physics.pre_roll = groom.physics.pre_roll.min(0.05);
        }
        scene.save(self.get_path(name)).unwrap();
    }
}

#[test]
fn every_scene_in_the_manual_and_every_built_in_one_renders() {
    let directory = TestDirectory::new();
    let render = |scene| {
        directory.save_reduced_scene(scene, "reduced.toml");
        directory.run("render reduced.toml --size 32x18 --frames 1 --raster compute -o reduced.png");
    };
    for (page, text) in collect_code_blocks(&["toml"]).into_iter().filter(|(_, text)| !text.contains("[dependencies")) {
        println!("{page}:\n{text}");
        let inputs = TestDirectory::new();
        let quoted: Vec<&str> = text.split('"').skip(1).step_by(2).collect();
        quoted.iter().for_each(|name| inputs.write_stub(name, &quoted));
        // A page may show one of a groom's tables by itself.
        let is_fragment = text.contains("[groom.") && !text.contains("[[groom]]");
        let text = if is_fragment { format!("character = {{}}\n[[groom]]\n{text}") } else { text.clone() };
        render(
            SceneFile::parse(&text, inputs.get_path("scene.toml")).unwrap_or_else(|error| panic!("{page}: {error}")),
        );
    }
    SceneFile::built_in_names().for_each(|name| render(SceneFile::open(name).unwrap()));
}

#[test]
fn every_command_in_the_manual_runs() {
    let mut command_count = 0;
    for (page, text) in collect_code_blocks(&["sh", "bash"]) {
        let directory = TestDirectory::new();
        for line in text.replace("\\\n", " ").lines().filter_map(|line| reduce_command(line, &directory)) {
            let output = directory
                .create_command("bash")
                .args(["-o", "pipefail", "-c", &line])
                .env("HOME", directory.get_path(""))
                .output()
                .unwrap();
            assert!(output.status.success(), "{page}: {line}\n{}", String::from_utf8_lossy(&output.stderr));
            command_count += 1;
        }
    }
    assert!(command_count >= 10, "expected at least 10 commands, got {command_count}");
}

/// Rewrites a line that calls cowlick to run quickly, and stubs its input.
/// `view` is only parsed: other tests drive the window.
fn reduce_command(line: &str, directory: &TestDirectory) -> Option<String> {
    let mut arguments: Vec<String> = line.split(" # ").next()?.split_whitespace().map(String::from).collect();
    let program_index = arguments.iter().position(|argument| argument == "cowlick" || argument == "scripts/run")?;
    if program_index > 0 && arguments[0] != "parallel" {
        return None;
    }
    let command = arguments.get(program_index + 1)?.clone();
    arguments[program_index] = env!("CARGO_BIN_EXE_cowlick").into();
    arguments.pop_if(|argument| argument == "&");

    let input_index = program_index + 2;
    if matches!(&*command, "render" | "simulate") {
        if arguments[input_index].starts_with('-') {
            arguments.insert(input_index, "default".into());
        }
        if SceneFile::built_in_names().any(|name| name == arguments[input_index]) {
            directory.save_reduced_scene(SceneFile::open(&arguments[input_index]).unwrap(), "built-in.toml");
            arguments[input_index] = "built-in.toml".into();
        }
    }
    arguments.get(input_index).into_iter().for_each(|name| directory.write_stub(name, &["head"]));
    for index in input_index..arguments.len() {
        let is_range = arguments[index].split_once("..").is_some_and(|(first, _)| first.parse::<u32>().is_ok());
        arguments[index] = match &*arguments[index - 1] {
            _ if is_range => "0..1".into(),
            "--frames" if arguments[index].parse::<u32>().is_ok() => "1".into(),
            "--size" => "32x18".into(),
            "--strands" => STRAND_COUNT.to_string(),
            _ => continue,
        };
    }
    let strand_count = STRAND_COUNT.to_string();
    let options = match &*command {
        "render" => vec![["--size", "32x18"]],
        "bench" => vec![["--size", "32x18"], ["--frames", "1"], ["--strands", &strand_count], ["--raster", "compute"]],
        _ => Vec::new(),
    };
    for option in options {
        if !arguments.iter().any(|argument| argument == option[0]) {
            arguments.splice(input_index..input_index, option.map(String::from));
        }
    }
    arguments.extend((command == "view").then(|| "--help".into()));
    Some(arguments.join(" "))
}

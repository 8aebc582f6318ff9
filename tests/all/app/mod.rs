//! Scene files, and the program as a user runs it.

mod bench;
mod loading;
mod manual;
mod program;
mod reference;
mod scene_files;
mod viewer;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use cowlick::groom::{self, Strands};
use glam::Vec3;
use tempfile::TempDir;

/// A scene with a small animated head of hair.
const HEAD_SCENE: &str = r#"
[[world.wind]]
speed = 4
[character]
built_in = "bust"
animations = ["shake"]
collision = "capsules"
[[groom]]
growth = { strands = 300, maps.density.attribute = "scalp" }
style.width = 0.002
physics.guide_ratio = 10
"#;

/// A temporary working directory.
struct TestDirectory(TempDir);

impl TestDirectory {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.get_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.get_path(name)).unwrap()
    }

    /// Writes a row of twenty hanging strands with 3 to 7 points, `size` in height and width, and returns them.
    fn write_groom(&self, name: &str, size: f32) -> Strands {
        let mut strands = Strands::default();
        for index in 0..20 {
            let x = (index * 7 % 20) as f32 / 19.0;
            let segments = 2 + index % 5;
            strands.push((0..=segments).map(|point| size * Vec3::new(x, -point as f32 / segments as f32, 0.1 * x)));
        }
        strands.widths = Some(vec![0.03 * size; strands.points.len()]);
        groom::write(self.get_path(name), &strands).unwrap();
        strands
    }

    /// A command that runs in this directory, with Vulkan validation enabled.
    fn create_command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("COWLICK_VALIDATE", "1");
        command
    }

    fn run_unchecked(&self, args: &str) -> Output {
        self.create_command(env!("CARGO_BIN_EXE_cowlick")).args(args.split(' ')).output().unwrap()
    }

    /// Runs cowlick, and returns its standard output and error.
    fn run(&self, args: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.run_unchecked(args);
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "cowlick {args}: {stderr}");
        (stdout, stderr)
    }

    /// Runs cowlick, which must fail with a one-line error message, and returns the message.
    fn run_expecting_error(&self, args: &str) -> String {
        let Output { status, stdout, stderr } = self.run_unchecked(args);
        let message = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(1) && stdout.is_empty() && message.lines().count() == 1, "{args}: {message}");
        message
    }
}

//! File name patterns in which `####` is the frame number.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Replaces each run of `#` with `frame`, zero-padded to the run's length, except in directories that exist.
pub fn expand_frame_path(pattern: &Path, frame: u32) -> PathBuf {
    let existing = pattern.ancestors().skip(1).find(|directory| directory.is_dir()).unwrap_or(Path::new(""));
    let remaining = pattern.components().skip(existing.components().count());
    remaining.fold(existing.into(), |path: PathBuf, name| path.join(expand_component(name.as_os_str(), frame)))
}

fn expand_component(name: &OsStr, frame: u32) -> OsString {
    if !name.as_encoded_bytes().contains(&b'#') {
        return name.into();
    }
    let characters: Vec<char> = name.to_string_lossy().chars().collect();
    let expand_run =
        |run: &[char]| if run[0] == '#' { format!("{frame:0digits$}", digits = run.len()) } else { run[0].into() };
    characters.chunk_by(|a, b| [*a, *b] == ['#'; 2]).map(expand_run).collect::<String>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_placeholder_is_expanded_except_in_an_existing_directory() {
        let expand = |pattern: &str, frame| expand_frame_path(Path::new(pattern), frame);
        assert_eq!(expand("a##/b-##-####.png", 7), Path::new("a07/b-07-0007.png"));
        assert_eq!(expand("##.exr", 123), Path::new("123.exr"));
        assert_eq!(expand("./g#.png", 7), Path::new("./g7.png"));
        assert_eq!(expand("f####/a.png", 7), Path::new("f0007/a.png"));
        let directory = tempfile::Builder::new().prefix("take#").tempdir().unwrap();
        assert_eq!(expand_frame_path(&directory.path().join("#/a.png"), 7), directory.path().join("7/a.png"));
    }
}

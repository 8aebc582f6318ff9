//! The scene file under edit, with its undo history.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cowlick::scene::{CameraSettings, SceneFile};
use serde::Deserialize;
use serde_json::Value;

const MAX_UNDO_STEPS: usize = 200;

/// One state of the document: its settings and their source.
#[derive(Clone, Default, PartialEq)]
pub struct Revision {
    pub file: SceneFile,
    /// The settings as they were opened or last saved.
    pub saved_file: SceneFile,
    pub name: String,
    /// The scene file. `None` for a built-in scene or a standalone groom.
    pub path: Option<PathBuf>,
}

impl Revision {
    pub fn new(file: SceneFile, source: &Path) -> Revision {
        let name = source.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Revision { saved_file: file.clone(), path: file.origin.path().map(PathBuf::from), file, name }
    }
}

#[derive(Default)]
pub struct Document {
    /// Saved with the settings, but a change to it is not an edit: it causes no load, undo step or save prompt.
    pub camera: CameraSettings,
    revision: Revision,
    /// `revision.file` as JSON, which the inspector edits.
    json: Value,
    undo_stack: Vec<Revision>,
    redo_stack: Vec<Revision>,
    /// Whether the next edit joins the last undo step, as during a drag.
    is_in_gesture: bool,
}

impl Document {
    pub fn revision(&self) -> &Revision {
        &self.revision
    }

    pub fn is_modified(&self) -> bool {
        self.revision.file != self.revision.saved_file
    }

    /// All settings as JSON. Call [`Document::commit_json`] after changing any.
    pub fn json_mut(&mut self) -> &mut Value {
        self.json["camera"] = serde_json::json!(self.camera);
        &mut self.json
    }

    /// Makes the JSON the current revision. If it does not deserialise, it is reverted.
    pub fn commit_json(&mut self) -> Result<()> {
        let mut file =
            SceneFile::deserialize(&self.json).inspect_err(|_| self.json = serde_json::json!(self.revision.file))?;
        self.camera = std::mem::replace(&mut file.camera, self.revision.file.camera.clone());
        // `style.shape` is invalid for strands that are loaded from a file.
        for groom in file.grooms.iter_mut().filter(|groom| groom.file.is_some()) {
            groom.style.shape = Default::default();
        }
        if file != self.revision.file {
            let edited = Revision { file, ..self.revision.clone() };
            if self.is_in_gesture {
                _ = self.swap_revision(edited)
            } else {
                self.push_revision(edited)
            }
            self.is_in_gesture = true;
        }
        Ok(())
    }

    pub fn end_gesture(&mut self) {
        self.is_in_gesture = false;
    }

    /// Makes `revision` current, as one undo step.
    pub fn push_revision(&mut self, revision: Revision) {
        let previous = self.swap_revision(revision);
        if previous != self.revision && previous != Revision::default() {
            self.undo_stack.push(previous);
            self.undo_stack.drain(..self.undo_stack.len().saturating_sub(MAX_UNDO_STEPS));
            self.redo_stack.clear();
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.undo_stack.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo_stack.is_empty()
    }

    pub fn undo(&mut self) {
        let replaced = self.undo_stack.pop().map(|revision| self.swap_revision(revision));
        self.redo_stack.extend(replaced);
    }

    pub fn redo(&mut self) {
        let replaced = self.redo_stack.pop().map(|revision| self.swap_revision(revision));
        self.undo_stack.extend(replaced);
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        let file = SceneFile { camera: self.camera.clone(), origin: Default::default(), ..self.revision.file.clone() };
        file.save(path)?;
        let saved = Revision { path: Some(path.into()), ..Revision::new(file, path) };
        let previous = self.swap_revision(saved.clone());
        // Update this scene's history too, so that undoing an edit does not revert the path or the saved state.
        let history = self.undo_stack.iter_mut().chain(&mut self.redo_stack);
        for revision in history.filter(|revision| revision.name == previous.name && revision.path == previous.path) {
            let file = SceneFile { camera: self.camera.clone(), ..revision.file.clone() };
            *revision = Revision { file, ..saved.clone() };
        }
        Ok(())
    }

    /// Returns the previous revision. `camera` changes only if the two revisions' cameras differ.
    fn swap_revision(&mut self, revision: Revision) -> Revision {
        if revision.file.camera != self.revision.file.camera {
            self.camera = revision.file.camera.clone();
        }
        self.json = serde_json::json!(revision.file);
        self.is_in_gesture = false;
        std::mem::replace(&mut self.revision, revision)
    }
}

//! Loads scenes on a worker thread, so that file I/O and groom growth never block the UI.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use cowlick::gpu::Gpu;
use cowlick::scene::{Assets, SceneFile};

use super::open::open_file;
use super::watcher::FileWatcher;
use crate::viewer::document::{Document, Revision};
use cowlick::offline::run_in_zone;

#[derive(Clone, PartialEq)]
pub enum LoadReason {
    /// The command line names this scene or groom.
    Startup(PathBuf),
    /// The user has dropped or selected this file.
    Open(PathBuf),
    /// This file has changed on disk.
    FileChanged(PathBuf),
    Edit,
}

pub struct LoadedScene {
    pub reason: LoadReason,
    /// The scene, followed by the same scene at `Loader::comparison_ratio` if that is set.
    pub assets: Vec<Assets>,
    /// Whether it replaces the previous scene rather than modifying it.
    pub is_new_scene: bool,
    revision: Revision,
}

struct LoadJob {
    thread: JoinHandle<Result<LoadedScene>>,
    reason: LoadReason,
    start_time: Instant,
}

pub struct Loader {
    /// The guide ratio of the second scene view, if there is one.
    pub comparison_ratio: Option<u32>,
    gpu: Gpu,
    queue: VecDeque<LoadReason>,
    job: Option<LoadJob>,
    /// The settings that last loaded or failed to load, so that a failed load is not retried.
    attempted_file: SceneFile,
    /// `comparison_ratio` at the start of the last load of an edit.
    attempted_ratio: Option<u32>,
    latest_assets: Vec<Assets>,
    watcher: FileWatcher,
}

impl Loader {
    pub fn new(gpu: &Gpu, input: PathBuf) -> Self {
        Self {
            comparison_ratio: None,
            gpu: gpu.clone(),
            queue: [LoadReason::Startup(input)].into(),
            job: None,
            attempted_file: SceneFile::default(),
            attempted_ratio: None,
            latest_assets: Vec::new(),
            watcher: FileWatcher::default(),
        }
    }

    pub fn queue_open(&mut self, path: PathBuf) {
        self.queue.push_back(LoadReason::Open(path));
    }

    /// The reason and elapsed time of the running load.
    pub fn get_progress(&self) -> Option<(&LoadReason, Duration)> {
        self.job.as_ref().map(|job| (&job.reason, job.start_time.elapsed()))
    }

    /// Whether every requested load has completed or failed.
    pub fn is_idle(&self, document: &Document) -> bool {
        self.job.is_none() && self.queue.is_empty() && !self.has_pending_edit(document)
    }

    /// Prevents the viewer's own write to `path` from triggering a reload.
    pub fn ignore_own_write(&mut self, path: &Path) {
        self.watcher.mark_unchanged(path);
    }

    /// Returns the result of a finished load, or starts the next load. Edits made during a load are coalesced.
    pub fn poll(&mut self, document: &mut Document) -> Option<Result<LoadedScene>> {
        if let Some(job) = self.job.take_if(|job| job.thread.is_finished()) {
            let result = job.thread.join().unwrap_or_else(|_| Err(anyhow!("the loader thread panicked")));
            return Some(result.inspect(|loaded| self.finish_job(loaded, document)));
        }
        if self.job.is_none() {
            let changed = self.watcher.poll_changes(|| list_dependencies(document.revision(), &self.latest_assets));
            self.queue.extend(changed.into_iter().map(LoadReason::FileChanged));
            let reason =
                self.queue.pop_front().or_else(|| self.has_pending_edit(document).then_some(LoadReason::Edit))?;
            self.start_job(reason, document.revision().clone());
        }
        None
    }

    fn has_pending_edit(&self, document: &Document) -> bool {
        self.attempted_file != document.revision().file || self.attempted_ratio != self.comparison_ratio
    }

    fn start_job(&mut self, reason: LoadReason, current: Revision) {
        match &reason {
            LoadReason::Edit => {
                self.attempted_file = current.file.clone();
                self.attempted_ratio = self.comparison_ratio;
            }
            LoadReason::Startup(path) | LoadReason::Open(path) => self.watcher.mark_unchanged(path),
            LoadReason::FileChanged(_) => {}
        }
        let thread = thread::spawn({
            let gpu = self.gpu.clone();
            let reason = reason.clone();
            let comparison_ratio = self.comparison_ratio;
            let previous_assets = self.latest_assets.clone();
            move || run_in_zone("load", || load_scene(&gpu, reason, current, comparison_ratio, &previous_assets))
        });
        self.job = Some(LoadJob { thread, reason, start_time: Instant::now() });
    }

    fn finish_job(&mut self, loaded: &LoadedScene, document: &mut Document) {
        let has_new_revision = match &loaded.reason {
            LoadReason::Startup(_) | LoadReason::Open(_) => true,
            LoadReason::FileChanged(path) => loaded.revision.path.as_ref() == Some(path),
            LoadReason::Edit => false,
        };
        if has_new_revision {
            document.push_revision(loaded.revision.clone());
        }
        self.attempted_file = loaded.revision.file.clone();
        if matches!(loaded.reason, LoadReason::Startup(_) | LoadReason::Open(_)) && loaded.is_new_scene {
            document.camera = loaded.revision.file.camera.clone();
        }
        self.latest_assets.clone_from(&loaded.assets);
        for path in list_dependencies(document.revision(), &self.latest_assets) {
            self.watcher.watch_file(&path);
        }
        if loaded.assets[0].is_stale() {
            self.queue.push_back(LoadReason::Edit);
        }
    }
}

/// The files that `assets` were read from, and those that the revision references, which may have failed to load.
fn list_dependencies(Revision { file, path, .. }: &Revision, assets: &[Assets]) -> Vec<PathBuf> {
    let groom_paths = file.grooms.iter().flat_map(|groom| groom.growth.maps.files().chain(groom.file.as_deref()));
    let character_path = file.character.as_ref().and_then(|character| character.file.as_deref());
    let environment_path = file.environment.as_ref().and_then(|environment| environment.file.as_deref());
    let referenced = groom_paths.chain(character_path).chain(environment_path).chain(path.as_deref());
    referenced.map(PathBuf::from).chain(assets.first().into_iter().flat_map(Assets::list_source_files)).collect()
}

fn load_scene(
    gpu: &Gpu,
    reason: LoadReason,
    current: Revision,
    comparison_ratio: Option<u32>,
    previous_assets: &[Assets],
) -> Result<LoadedScene> {
    let (revision, is_new_scene) = match &reason {
        LoadReason::Startup(input) => (Revision::new(SceneFile::open(input)?, input), true),
        LoadReason::Open(path) => open_file(path, current)?,
        LoadReason::FileChanged(path) if current.path.as_ref() == Some(path) => {
            (Revision::new(SceneFile::open(path)?, path), false)
        }
        LoadReason::FileChanged(_) | LoadReason::Edit => (current, false),
    };
    let mut assets = vec![Assets::load(gpu, revision.file.clone(), previous_assets.first())?];
    if let Some(ratio) = comparison_ratio {
        let mut file = revision.file.clone();
        file.grooms.iter_mut().for_each(|groom| groom.physics.guide_ratio = ratio);
        assets.push(Assets::load(gpu, file, previous_assets.get(1).or(assets.first()))?);
    }
    Ok(LoadedScene { reason, assets, is_new_scene, revision })
}

//! Scene loading, overlapped with pipeline compilation.

use super::profile::run_in_zone;
use super::scene_renderer::SceneRenderer;
use crate::Hair;
use crate::gpu::Gpu;
use crate::scene::{Assets, Scene, SceneError, SceneFile};

/// Loads a scene while the pipelines compile. [`Assets::diagnostics`] lists what was assumed or skipped.
///
/// # Errors
/// As [`Assets::load`].
pub fn load_scene(gpu: &Gpu, file: SceneFile) -> Result<Scene, SceneError> {
    run_while_compiling(gpu, || run_in_zone("load", || Assets::load(gpu, file, None))).map(Scene::new)
}

/// Runs `work` while other threads compile the pipelines that every frame uses.
pub fn run_while_compiling<R>(gpu: &Gpu, work: impl FnOnce() -> R) -> R {
    std::thread::scope(|scope| {
        // On a CPU device, speculative compilation would only take cores from `work`.
        if !gpu.support().is_cpu() {
            // Errors are dropped: a pipeline that fails here fails again in the frame that needs it.
            scope.spawn(|| Hair::compile_pipelines(gpu));
            scope.spawn(|| SceneRenderer::compile_pipelines(gpu));
        }
        work()
    })
}

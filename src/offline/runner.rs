//! Records the frames of a scene, for offline rendering, benchmarks and the viewer alike.

use std::time::{Duration, Instant};

use glam::{UVec2, Vec3};

use super::frame_time::FrameTime;
use super::profile::run_in_zone;
use super::scene_renderer::{Background, OutputImages, SceneRenderer};
use crate::gpu::{Gpu, ImageView, Readback, Recorder};
use crate::scene::Scene;
use crate::{Groom, Hair, Lights, Result, View, choose_detail};

/// A scene with the renderers that simulate and draw it.
///
/// Its methods only record; the caller submits. They fail as the [`Hair`] methods that they call do.
pub struct SceneRunner {
    /// The scene, which may be edited between frames.
    pub scene: Scene,
    /// CPU time spent recording the hair's passes. It accumulates until the caller resets it.
    pub record_time: Duration,
    /// If set, hair is drawn into this image instead of the output images. Characters still occlude it.
    pub hair_target: Option<ImageView>,
    hair: Hair,
    renderer: SceneRenderer,
    /// The scene's lights with this frame's shadow maps.
    lights: Lights,
}

impl SceneRunner {
    /// Creates the renderers for `scene`, which was loaded on `gpu`.
    pub fn new(gpu: &Gpu, scene: Scene) -> Result<Self> {
        Ok(Self {
            scene,
            record_time: Duration::ZERO,
            hair_target: None,
            hair: Hair::new(gpu)?,
            renderer: SceneRenderer::default(),
            lights: Lights::default(),
        })
    }

    /// Records a frame with one view. For several views, call [`advance`](Self::advance) and [`light`](Self::light)
    /// once, then [`draw`](Self::draw) for each.
    pub fn record_frame(
        &mut self,
        recorder: &mut Recorder,
        time: FrameTime,
        view: &View,
        size: UVec2,
    ) -> Result<&OutputImages> {
        self.advance(recorder, time, &[(*view, size)])?;
        self.light(recorder)?;
        self.draw(recorder, view, size)
    }

    /// Poses the characters and simulates the hair, at the level of detail that `views` need. Each view comes with its
    /// size in pixels. With no views the level is unchanged, which for a new scene is full detail.
    pub fn advance(&mut self, recorder: &mut Recorder, frame_time: FrameTime, views: &[(View, UVec2)]) -> Result<()> {
        run_in_zone("pose", || self.scene.pose(frame_time.time));
        let Scene { instances, world, .. } = &mut self.scene;
        record_timed("simulate", &mut self.record_time, || {
            if !views.is_empty() {
                choose_detail(instances, views);
            }
            self.hair.simulate(recorder, instances, world, frame_time.step)
        })
    }

    /// Renders the characters' shadow maps, then lights the hair.
    pub fn light(&mut self, recorder: &mut Recorder) -> Result<()> {
        let scene = &self.scene;
        let character = scene.visible_character();
        self.lights.clone_from(&scene.lights);
        run_in_zone("shadow maps", || {
            self.renderer.cast_shadows(recorder, character, &scene.instances, &mut self.lights)
        })?;
        record_timed("light", &mut self.record_time, || self.hair.light(recorder, &scene.instances, &self.lights))
    }

    /// Draws the background, characters and hair, then tone maps. The next call reuses the returned images.
    pub fn draw(&mut self, recorder: &mut Recorder, view: &View, size: UVec2) -> Result<&OutputImages> {
        let instances = &self.scene.instances;
        let file = self.scene.file();
        let background = match &file.environment {
            _ if file.picture.backdrop || file.has_studio_rig() => Background::Studio,
            Some(environment) if environment.visible => Background::Environment,
            _ => Background::Transparent,
        };
        let mut target = run_in_zone("stage", || {
            self.renderer.draw(recorder, &mut self.hair, instances, &self.lights, &view.camera, size, background)
        })?;
        target.colour = self.hair_target.unwrap_or(target.colour);
        record_timed("draw", &mut self.record_time, || self.hair.draw(recorder, instances, view, &target))?;
        self.renderer.tone_map(recorder, file.picture.exposure)
    }

    /// Writes every point of every groom, as [`Hair::export`] does. `buffers` has one buffer per part, in the order of
    /// [`grooms`](Self::grooms); parts beyond its end are skipped.
    pub fn export(&self, recorder: &mut Recorder, buffers: &[Readback<Vec3>]) -> Result<()> {
        let instances = self.scene.instances.iter();
        let parts = instances.flat_map(|instance| (0..instance.parts.len()).map(move |index| (instance, index)));
        for ((instance, part_index), points) in parts.zip(buffers) {
            self.hair.export(recorder, instance, part_index, points.buffer())?;
        }
        Ok(())
    }

    /// The length of each buffer that [`export`](Self::export) takes.
    pub fn point_counts(&self) -> Vec<usize> {
        self.grooms().map(|groom| groom.strand_count() as usize * groom.point_count() as usize).collect()
    }

    /// The groom of each part of each instance.
    pub fn grooms(&self) -> impl Iterator<Item = &Groom> {
        self.scene.instances.iter().flat_map(|instance| &instance.parts).map(|part| &*part.groom)
    }
}

/// Runs `record` in a Tracy zone, and adds its CPU time to `total`.
fn record_timed(zone_name: &str, total: &mut Duration, record: impl FnOnce() -> Result<()>) -> Result<()> {
    let start = Instant::now();
    run_in_zone(zone_name, record)?;
    *total += start.elapsed();
    Ok(())
}

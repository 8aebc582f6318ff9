//! Runs benchmark cases.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use ash::vk;
use cowlick::gpu::Headless;
use cowlick::groom::OutputFile;
use cowlick::scene::{Assets, Scene, SceneFile};
use cowlick::{Detail, Raster, View, choose_detail};
use glam::{UVec2, Vec3, Vec4};
use half::f16;

use super::cases::Case;
use super::error_metrics::{Deviation, HairExtent, ImageError};
use super::pass_times::{PassCategory, PassTimeCollector};
use super::report::Measurement;
use super::statistics::TimeStatistics;
use crate::profile::mark_frame;
use cowlick::offline::{FrameTime, SceneRunner};
use cowlick::offline::{ImageFormat, download_image};

const FRAMES_PER_SECOND: f64 = 60.0;
/// How long frame 0 is rendered repeatedly, so that the GPU clocks ramp up.
const WARM_UP_DURATION: Duration = Duration::from_millis(300);
/// The frames at which interpolated strands are compared with simulated ones.
const DEVIATION_FRAMES: [u32; 4] = [30, 60, 90, 120];

/// A device, and the data that is cached between cases.
pub struct BenchmarkRunner {
    frame_count: u32,
    measures_error: bool,
    /// Where each case's last frame is written.
    image_directory: Option<PathBuf>,
    cached_assets: Option<Assets>,
    /// The last scene that was simulated at a guide ratio of 1, and its points.
    cached_reference: Option<(SceneFile, Vec<Vec3>)>,
    device: Headless,
}

impl BenchmarkRunner {
    /// Times `frame_count` frames of each case. `measures_error` adds the error of LOD and guide interpolation.
    pub fn new(
        device: Headless,
        frame_count: u32,
        measures_error: bool,
        image_directory: Option<PathBuf>,
    ) -> BenchmarkRunner {
        BenchmarkRunner {
            frame_count,
            measures_error,
            image_directory,
            cached_assets: None,
            cached_reference: None,
            device,
        }
    }

    /// Measures a case on each of the rasterisers.
    pub fn measure_case(&mut self, case: &Case, rasters: &[Raster]) -> Result<Vec<Measurement>> {
        let deviation =
            (self.measures_error && case.measures_deviation).then(|| self.measure_deviation(&case.file)).transpose()?;
        rasters.iter().map(|raster| Ok(Measurement { deviation, ..self.measure_rasteriser(case, *raster)? })).collect()
    }

    /// Creates a new renderer, so that every run starts from the rest state.
    fn load_scene(&mut self, file: &SceneFile) -> Result<SceneRunner> {
        let assets = Assets::load(self.device.gpu(), file.clone(), self.cached_assets.as_ref())?;
        let is_new = |diagnostic: &&String| {
            self.cached_assets.as_ref().is_none_or(|cached| !cached.diagnostics().contains(diagnostic))
        };
        assets.diagnostics().iter().filter(is_new).for_each(|diagnostic| eprintln!("note: {diagnostic}"));
        self.cached_assets = Some(assets.clone());
        Ok(SceneRunner::new(self.device.gpu(), Scene::new(assets))?)
    }

    fn measure_rasteriser(&mut self, case: &Case, raster: Raster) -> Result<Measurement> {
        let mut scene_runner = self.load_scene(&case.file)?;
        let size = case.size;
        let view = View { raster: Some(raster), detail: case.detail, ..scene_runner.scene.view(size) };
        // Returns the CPU recording time, in milliseconds.
        let mut submit_frame = |device: &mut Headless, frame| {
            device.submit(|recorder| {
                scene_runner
                    .record_frame(recorder, FrameTime::from_frame(frame, FRAMES_PER_SECOND), &view, size)
                    .map(drop)
            })?;
            mark_frame();
            anyhow::Ok(std::mem::take(&mut scene_runner.record_time).as_secs_f32() * 1e3)
        };

        // The first frame compiles the pipelines while the GPU is idle, so it does not count as warm-up.
        submit_frame(&mut self.device, 0)?;
        self.device.wait()?;
        let warm_up_start = Instant::now();
        while warm_up_start.elapsed() < WARM_UP_DURATION {
            submit_frame(&mut self.device, 0)?;
        }
        let untimed_frame_count = self.frame_count.div_ceil(4);
        let mut pass_times = PassTimeCollector::after_frame(self.device.gpu().frame() + u64::from(untimed_frame_count));
        let mut record_times_ms = Vec::new();
        for frame in 1..=untimed_frame_count + self.frame_count {
            record_times_ms.push(submit_frame(&mut self.device, frame)?);
            pass_times.collect_frame(self.device.gpu());
        }
        pass_times.collect_frames_in_flight(&mut self.device)?;
        let is_hair = |name: &str| PassCategory::from_name(name).is_hair();
        let summarise_category =
            |category| pass_times.summarise_total(|name| PassCategory::from_name(name) == category);
        let memory = self.device.gpu().memory().into_iter().filter(|(name, _)| is_hair(name));
        let buffers_mb: BTreeMap<_, _> = memory.map(|(name, bytes)| (name, bytes as f64 / 1e6)).collect();

        let frame_statistics = pass_times.summarise_total(is_hair);
        let mut measurement = Measurement {
            name: case.name.clone(),
            raster: format!("{raster:?}").to_lowercase(),
            size: size.into(),
            strands: scene_runner.grooms().map(|groom| u64::from(groom.strand_count())).sum(),
            guides: scene_runner.grooms().map(|groom| u64::from(groom.guide_count())).sum(),
            frames: self.frame_count,
            sim_ms: summarise_category(PassCategory::Simulation).median_ms,
            draw_ms: summarise_category(PassCategory::Drawing).median_ms,
            frame_ms: frame_statistics.median_ms,
            frame_p95_ms: frame_statistics.p95_ms,
            record_ms: TimeStatistics::from_times(record_times_ms.split_off(untimed_frame_count as usize)).median_ms,
            memory_mb: buffers_mb.values().sum(),
            buffers_mb,
            passes: pass_times.summarise_passes(is_hair),
            extent: None,
            error: None,
            deviation: None,
        };
        if let Some(directory) = &self.image_directory {
            let name = format!("{} {}", case.name, measurement.raster).replace(|c: char| !c.is_alphanumeric(), "-");
            self.save_image(&mut scene_runner, &view, size, &directory.join(name + ".png"))?;
        }
        if self.measures_error {
            let image = self.render_hair_only(&mut scene_runner, &view, size)?;
            measurement.extent = Some(HairExtent::from_image(&image, size));
            if view.detail == Detail::Auto {
                let reference =
                    self.render_hair_only(&mut scene_runner, &View { detail: Detail::Full, ..view }, size)?;
                measurement.error = Some(ImageError::from_images(&image, &reference, size));
            }
        }
        Ok(measurement)
    }

    fn save_image(&mut self, scene_runner: &mut SceneRunner, view: &View, size: UVec2, path: &Path) -> Result<()> {
        OutputFile::ensure_not_an_input(path, scene_runner.scene.assets().list_source_files())?;
        let pixels = self.device.gpu().readback("read-back", ImageFormat::Png.count_words(size))?;
        self.device.run(|recorder| {
            scene_runner.light(recorder)?;
            let image = scene_runner.draw(recorder, view, size)?;
            anyhow::Ok(download_image(recorder, &image.display, &pixels)?)
        })?;
        Ok(ImageFormat::Png.write(path, size, &pixels.read())?)
    }

    /// Lights and draws the current hair into a cleared image, so that no character or background dilutes the error.
    fn render_hair_only(&mut self, scene_runner: &mut SceneRunner, view: &View, size: UVec2) -> Result<Vec<Vec4>> {
        let texels = self.device.gpu().readback::<[f16; 4]>("read-back", size.element_product() as usize)?;
        let format = vk::Format::R16G16B16A16_SFLOAT;
        let image = self.device.gpu().image("stage hair", size, format, vk::ImageUsageFlags::STORAGE)?;
        scene_runner.hair_target = Some(image.view());
        choose_detail(&mut scene_runner.scene.instances, &[(*view, size)]);
        self.device.run(|recorder| {
            recorder.pass("stage clear", |pass| {
                pass.clear(&image, [0.0; 4]);
                Ok(())
            })?;
            scene_runner.light(recorder)?;
            scene_runner.draw(recorder, view, size)?;
            anyhow::Ok(download_image(recorder, &image, &texels)?)
        })?;
        scene_runner.hair_target = None;
        Ok(texels.read().into_iter().map(|texel| Vec4::from(texel.map(f16::to_f32))).collect())
    }

    fn measure_deviation(&mut self, file: &SceneFile) -> Result<Deviation> {
        let mut reference_file = file.clone();
        reference_file.grooms.iter_mut().for_each(|groom| groom.physics.guide_ratio = 1);
        let reference = match self.cached_reference.take().filter(|(cached_file, _)| *cached_file == reference_file) {
            Some((_, points)) => points,
            None => self.simulate_points(&reference_file)?,
        };
        let deviation = Deviation::from_points(&self.simulate_points(file)?, &reference);
        self.cached_reference = Some((reference_file, reference));
        Ok(deviation)
    }

    /// Every point of every strand, at each of the [`DEVIATION_FRAMES`].
    fn simulate_points(&mut self, file: &SceneFile) -> Result<Vec<Vec3>> {
        let mut scene_runner = self.load_scene(file)?;
        let buffers = scene_runner.point_counts().into_iter().map(|len| self.device.gpu().readback("read-back", len));
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        let mut points = Vec::new();
        for frame in 0..=DEVIATION_FRAMES[DEVIATION_FRAMES.len() - 1] {
            self.device.submit(|recorder| {
                scene_runner.advance(recorder, FrameTime::from_frame(frame, FRAMES_PER_SECOND), &[])
            })?;
            if DEVIATION_FRAMES.contains(&frame) {
                self.device.run(|recorder| scene_runner.export(recorder, &buffers))?;
                points.extend(buffers.iter().flat_map(|buffer| buffer.read()));
            }
        }
        Ok(points)
    }
}

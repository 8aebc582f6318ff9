//! Hair, and the frame that a host records for it.

use std::sync::Arc;

use cowlick::ash::vk;
use cowlick::glam::{UVec2, Vec3, Vec4};
use cowlick::gpu::{Gpu, Image, Readback, Recorder};
use cowlick::groom::{Layout, Strands};
use cowlick::*;
use half::f16;

use super::host::Host;
use crate::drawing::fixture::{IMAGE_SIZE, PIXEL_SIZE, make_clump};

pub const COLOUR_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

pub struct HairFixture {
    pub instances: Vec<Instance>,
    pub hair: Hair,
    pub lights: Lights,
    pub seconds: f32,
    pub gpu: Gpu,
}

/// A rendered image, which can be read once its frame has finished.
pub struct ImageReadback(Readback<[f16; 4]>);

impl ImageReadback {
    pub fn read(&self) -> Vec<Vec4> {
        self.0.read().into_iter().map(|texel| Vec4::from(texel.map(f16::to_f32))).collect()
    }
}

fn create_part(gpu: &Gpu, strands: Strands) -> Result<Part> {
    let physics = Physics { guide_ratio: 10, ..Physics::default() };
    let layout = Arc::new(Layout::from_strands(strands, None, &physics.guides()).unwrap());
    Ok(Part::new(Arc::new(Groom::new(gpu, layout, &Style::default(), None)?), physics, MaterialPreset::Blond.into()))
}

pub fn create_clump_instance(gpu: &Gpu, strand_count: usize) -> Result<Instance> {
    Ok(Instance::new(vec![create_part(gpu, make_clump(strand_count, PIXEL_SIZE))?]))
}

pub fn create_storage_image(gpu: &Gpu, format: vk::Format) -> Result<Image> {
    gpu.image("host image", UVec2::splat(IMAGE_SIZE), format, vk::ImageUsageFlags::STORAGE)
}

pub fn sum_coverage(image: &[Vec4]) -> f32 {
    image.iter().map(|pixel| pixel.w).sum()
}

impl HairFixture {
    /// A clump of blond hair, lit by a sun.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let sun = Source::Sun { toward: Vec3::new(0.5, 0.4, 0.8), irradiance: Vec3::splat(2.0), angular_radius: 0.0 };
        let lights = Lights { lights: vec![sun.into()], ..Lights::default() };
        Ok(Self {
            instances: vec![create_clump_instance(gpu, 40)?],
            hair: Hair::new(gpu)?,
            lights,
            seconds: 1.0 / 60.0,
            gpu: gpu.clone(),
        })
    }

    /// Submits one step and its views. Their images are dropped at once, with the frame still in flight.
    pub fn submit_frame(&mut self, host: &mut Host, views: &[View]) -> Result<Vec<ImageReadback>> {
        let gpu = self.gpu.clone();
        host.run_frame(&gpu, |[simulation, drawing]| {
            // SAFETY: `Host::run_frame` provides a recording command buffer, and submits it once.
            let mut recorder = unsafe { gpu.record(simulation) };
            self.hair.simulate(&mut recorder, &mut self.instances, &World::default(), self.seconds)?;
            drop(recorder);
            // SAFETY: `Host::run_frame` provides a recording command buffer, and submits it once.
            let recorder = &mut unsafe { gpu.record(drawing) };
            self.hair.light(recorder, &self.instances, &self.lights)?;
            views.iter().map(|view| self.draw(recorder, view)).collect()
        })
    }

    /// Submits one step and its views, and waits for their images.
    pub fn render_images(&mut self, host: &mut Host, views: &[View]) -> Result<Vec<Vec<Vec4>>> {
        let images = self.submit_frame(host, views);
        host.wait_for_all_frames();
        Ok(images?.iter().map(ImageReadback::read).collect())
    }

    pub fn draw(&mut self, recorder: &mut Recorder, view: &View) -> Result<ImageReadback> {
        let colour = create_storage_image(&self.gpu, COLOUR_FORMAT)?;
        let texels = self.gpu.readback("host readback", (IMAGE_SIZE * IMAGE_SIZE) as usize)?;
        recorder.pass("host clear", |pass| {
            pass.clear(&colour, [0.0; 4]);
            Ok(())
        })?;
        self.hair.draw(recorder, &self.instances, view, &Target::new(colour.view()))?;
        recorder.pass("host copy", |pass| {
            pass.copy_image(&colour, texels.buffer());
            Ok(())
        })?;
        Ok(ImageReadback(texels))
    }
}

//! Draws strands on a validated device and reads every output back.

use std::sync::Arc;

use cowlick::ash::vk;
use cowlick::glam::{DVec3, UVec2, Vec2, Vec3, Vec4};
use cowlick::gpu::{Headless, Image, Recorder};
use cowlick::groom::{Guides, Layout, Strands};
use cowlick::style::Style;
use cowlick::*;
use half::f16;

pub const RASTERS: [Raster; 2] = [Raster::Mesh, Raster::Compute];
pub const IMAGE_SIZE: u32 = 64;
/// Metres that one pixel spans at the origin, seen by [`make_camera`].
pub const PIXEL_SIZE: f32 = 0.001;
pub const DISTANCE: f32 = 1.0;

/// Looks at the origin down -Z.
pub fn make_camera() -> Camera {
    make_camera_at(DVec3::Z * f64::from(DISTANCE))
}

pub fn make_camera_at(eye: DVec3) -> Camera {
    Camera::look_at(eye, DVec3::ZERO, 2.0 * (PIXEL_SIZE * IMAGE_SIZE as f32 / 2.0 / DISTANCE).atan(), 1.0, 0.01)
}

pub fn make_view(raster: Raster) -> View {
    View { raster: Some(raster), ..View::new(make_camera()) }
}

pub fn make_strands(lines: impl IntoIterator<Item = Vec<Vec3>>, width: f32) -> Strands {
    let mut strands = Strands::default();
    lines.into_iter().for_each(|line| strands.push(line));
    Strands { widths: Some(vec![width; strands.points.len()]), ..strands }
}

pub fn make_line(from: Vec3, to: Vec3, segments: usize) -> Vec<Vec3> {
    (0..=segments).map(|point| from.lerp(to, point as f32 / segments as f32)).collect()
}

/// A hanging clump of wavy strands, 4 cm across.
pub fn make_clump(count: usize, width: f32) -> Strands {
    let strand = |index: usize| {
        let angle = index as f32 * 2.399_963;
        let radius = 0.018 * ((index as f32 + 0.5) / count as f32).sqrt();
        let phase = (index * 7919 % 100) as f32 / 80.0;
        let point = |t: f32| {
            let wave = 0.002 * Vec3::new((9.0 * t + phase).sin(), 0.0, (7.0 * t + 3.0 * phase).cos());
            Vec3::new(radius * angle.cos(), 0.025 - 0.05 * t, radius * angle.sin()) + wave
        };
        (0..=12).map(|step| point(step as f32 / 12.0)).collect()
    };
    make_strands((0..count).map(strand), width)
}

/// Unshadowed, with no highlight.
pub fn make_matt_material(colour: [f32; 3]) -> Material {
    Material {
        model: ShadingModel::KajiyaKay,
        colour: Some(colour),
        specular_colour: [0.0; 3],
        shadows: false,
        ..Material::default()
    }
}

#[derive(PartialEq)]
pub struct RenderedImage {
    pub size: usize,
    pub colour: Vec<Vec4>,
    pub coverage: Vec<f32>,
    pub depth: Vec<f32>,
    pub motion: Vec<Vec2>,
}

impl RenderedImage {
    /// The area of hair in pixels.
    pub fn sum_coverage(&self) -> f32 {
        self.colour.iter().map(|pixel| pixel.w).sum()
    }

    pub fn sum_radiance(&self) -> f32 {
        self.colour.iter().map(|pixel| pixel.truncate().element_sum()).sum()
    }

    pub fn get_centre_index(&self) -> usize {
        self.size / 2 * (self.size + 1)
    }

    /// The mean colour of each square of `factor` pixels.
    pub fn downsample(&self, factor: usize) -> Vec<Vec3> {
        let size = self.size / factor;
        let mut pixels = vec![Vec3::ZERO; size * size];
        for (index, pixel) in self.colour.iter().enumerate() {
            pixels[index / self.size / factor * size + index % self.size / factor] +=
                pixel.truncate() / factor.pow(2) as f32;
        }
        pixels
    }
}

/// The L1 difference, relative to the sum of `b`.
pub fn compute_relative_difference(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (*a - *b).abs().element_sum()).sum::<f32>() / b.iter().sum::<Vec3>().element_sum()
}

#[track_caller]
pub fn assert_relative_error(actual: f32, expected: f32, tolerance: f32, label: impl std::fmt::Debug) {
    assert!((actual - expected).abs() <= tolerance * expected.abs(), "{label:?}: expected {expected}, got {actual}");
}

pub struct DrawFixture {
    pub instances: Vec<Instance>,
    pub lights: Lights,
    pub hair: Hair,
    pub size: u32,
    /// A constant depth for the host's whole scene.
    pub scene_depth: Option<f32>,
    /// Whether the target has depth, motion and coverage images too.
    pub writes_all_outputs: bool,
    pub device: Headless,
}

impl DrawFixture {
    pub fn new() -> Self {
        let device = Headless::new(true).unwrap();
        let sun = Source::Sun { toward: Vec3::new(0.4, 0.3, 1.0), irradiance: Vec3::splat(3.0), angular_radius: 0.0 };
        Self {
            instances: Vec::new(),
            lights: Lights { lights: vec![sun.into()], ..Lights::default() },
            hair: Hair::new(device.gpu()).unwrap(),
            size: IMAGE_SIZE,
            scene_depth: None,
            writes_all_outputs: false,
            device,
        }
    }

    pub fn make_part(&self, strands: Strands, material: Material) -> Part {
        let layout = Layout::from_strands(strands, None, &Guides::default()).unwrap();
        let groom = Groom::new(self.device.gpu(), Arc::new(layout), &Style::default(), None).unwrap();
        Part::new(Arc::new(groom), Physics { solver: Solver::None, ..Physics::default() }, material)
    }

    pub fn set_strands(&mut self, strands: Strands) {
        self.instances = vec![Instance::new(vec![self.make_part(strands, make_matt_material([0.5; 3]))])];
    }

    pub fn draw(&mut self, view: &View) -> RenderedImage {
        use vk::Format;
        let gpu = self.device.gpu().clone();
        let size = UVec2::splat(self.size);
        let count = size.element_product() as usize;
        let image = |format| gpu.image("test", size, format, vk::ImageUsageFlags::STORAGE).unwrap();
        let [colour, motion] = [Format::R16G16B16A16_SFLOAT, Format::R16G16_SFLOAT].map(image);
        let [depth, coverage] = [Format::R32_SFLOAT; 2].map(image);
        let scene_depth = self
            .scene_depth
            .map(|depth| gpu.image_from("test", size, Format::D32_SFLOAT, &vec![depth; count]).unwrap());
        let output = |image: &Image| self.writes_all_outputs.then(|| image.view());
        let target = Target {
            colour: colour.view(),
            scene_depth: scene_depth.as_ref().map(Image::view),
            depth: output(&depth),
            motion: output(&motion),
            coverage: output(&coverage),
        };

        let (colours, motions) =
            (gpu.readback::<[f16; 4]>("test", count).unwrap(), gpu.readback::<[f16; 2]>("test", count).unwrap());
        let [depths, coverages] = [(); 2].map(|()| gpu.readback::<f32>("test", count).unwrap());
        let frame = |recorder: &mut Recorder| {
            recorder.pass("clear", |pass| {
                [&colour, &motion, &depth, &coverage].into_iter().for_each(|image| pass.clear(image, [0.0; 4]));
                Ok(())
            })?;
            self.hair.simulate(recorder, &mut self.instances, &World::default(), 1.0 / 60.0)?;
            self.hair.light(recorder, &self.instances, &self.lights)?;
            self.hair.draw(recorder, &self.instances, view, &target)?;
            recorder.pass("read", |pass| {
                pass.copy_image(&colour, colours.buffer());
                pass.copy_image(&motion, motions.buffer());
                pass.copy_image(&depth, depths.buffer());
                pass.copy_image(&coverage, coverages.buffer());
                Ok(())
            })
        };
        self.device.run(frame).unwrap();
        RenderedImage {
            size: self.size as usize,
            colour: colours.read().into_iter().map(|pixel| pixel.map(f32::from).into()).collect(),
            motion: motions.read().into_iter().map(|pixel| pixel.map(f32::from).into()).collect(),
            depth: depths.read(),
            coverage: coverages.read(),
        }
    }
}

//! Real-time strand hair on Vulkan 1.3: grooms, elastic rods and physical scattering, embedded in your renderer.
//!
//! The library borrows the host's device and allocator as a [`gpu::Gpu`], and records into the host's command buffers
//! through a [`gpu::Recorder`]. A [`Groom`] is strands that never change. An [`Instance`] is one character, whose
//! [`Part`]s give grooms their [`Physics`] and [`Material`]. [`Hair`] simulates, lights and draws instances.
//! `docs/integration.md` is the guide for engines.
//!
//! Units are metres and seconds, and colours are linear RGB.
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use cowlick::ash::vk;
//! use cowlick::glam::{DVec3, UVec2, Vec3};
//! use cowlick::groom::{self, Layout};
//! use cowlick::*;
//!
//! # fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
//! // An engine would lend its own device with `Gpu::new`.
//! let mut device = gpu::Headless::new(false)?;
//! let gpu = device.gpu().clone();
//!
//! let physics = Physics::default();
//! let layout = Layout::from_strands(groom::read("bob.abc")?.strands, None, &physics.guides())?;
//! let groom = Groom::new(&gpu, Arc::new(layout), &Style::default(), None)?;
//! let mut instances = [Instance::new(vec![Part::new(Arc::new(groom), physics, MaterialPreset::Auburn.into())])];
//!
//! let sun = Source::Sun { toward: Vec3::ONE, irradiance: Vec3::splat(3.0), angular_radius: 0.005 };
//! let lights = Lights { lights: vec![sun.into()], ..Lights::default() };
//! let view = View::new(Camera::look_at(DVec3::Z, DVec3::ZERO, 0.5, 1.0, 0.01));
//! let format = vk::Format::R16G16B16A16_SFLOAT;
//! let usage = vk::ImageUsageFlags::STORAGE;
//! let colour = gpu.image("colour", UVec2::splat(1024), format, usage)?;
//!
//! let mut hair = Hair::new(&gpu)?;
//! device.run(|recorder| {
//!     recorder.pass("background", |pass| Ok(pass.clear(&colour, [0.0; 4])))?;
//!     hair.simulate(recorder, &mut instances, &World::default(), 1.0 / 60.0)?;
//!     hair.light(recorder, &instances, &lights)?;
//!     hair.draw(recorder, &instances, &view, &Target::new(colour.view()))
//! })?;
//! # Ok(())
//! # }
//! ```
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `formats` | Groom files: `groom::read` and `groom::write` |
//! | `scene` | The `scene` module: scene files, characters and the built-in scenes; and `formats` |
//! | `offline` | The `offline` module: headless rendering to memory and to files. Turns on `scene` |
//! | `tracy` | A CPU zone and a GPU zone for each pass |
//! | `hot-reload` | `gpu::ShaderReloader`, which recompiles edited GLSL at run time, for development |
//! | `cli` | The `cowlick` program, and `offline` |
//!
//! `cli` and `tracy` are on by default; an engine turns the defaults off.

pub mod gpu;
pub mod groom;
#[cfg(feature = "offline")]
pub mod offline;
pub mod probe;
#[cfg(feature = "scene")]
pub mod scene;
pub mod settings;
pub mod style;

mod error;
#[cfg(feature = "formats")]
mod formats;
mod geometry;
mod hair;
mod job_table;
mod lighting;
mod model;
mod render;
mod shaders;
mod sim;

pub use error::{Error, Result};
pub use hair::Hair;
pub use model::camera::Camera;
pub use model::collider::Collider;
pub use model::environment::{Environment, EnvironmentMap};
pub use model::instance::{Instance, Part};
pub use model::light_source::Source;
pub use model::lights::{Light, Lights, MAX_LIGHTS, ShadowMap};
pub use model::material::{Material, MaterialPreset, ShadingModel};
pub use model::physics::{Physics, PhysicsPreset, Solver};
pub use model::pose::{HostVertices, Pose};
pub use model::surface::{PosedSurface, Surface};
pub use model::view::{DebugView, Detail, MAX_IMAGE_SIZE, Raster, Target, View, choose_detail};
pub use model::world::{Obstacle, Wind, WindKind, World};
pub use style::{Groom, Style};
pub use {ash, glam, gpu_allocator};

#[cfg(all(doctest, feature = "offline"))]
#[doc = include_str!("../docs/integration.md")]
struct IntegrationGuide;

//! The library as an engine uses it.

mod driver;
#[cfg(feature = "scene")]
mod example;
mod failures;
mod fixture;
mod frames;
mod host;
#[cfg(feature = "hot-reload")]
pub mod hot_reload;
mod inputs;
mod motion;
mod package;
mod pipelines;
mod resources;

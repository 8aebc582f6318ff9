//! Both rasterisers against closed forms and against each other.

mod coverage;
mod detail;
pub mod fixture;
mod host;
mod independence;
mod occlusion;

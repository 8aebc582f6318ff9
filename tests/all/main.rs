//! The integration tests, in one binary so that they link once.

mod app;
mod characters;
mod drawing;
mod embedding;
mod formats;
mod grooming;
mod layering;
mod light;
mod sim;
mod snapshots;

//! What a host fills in: instances, materials, physics, lights and views. Nothing here records a pass.

pub(crate) mod camera;
pub(crate) mod collider;
pub(crate) mod environment;
pub(crate) mod groom;
pub(crate) mod instance;
pub(crate) mod light_source;
pub(crate) mod lights;
pub(crate) mod material;
pub(crate) mod material_presets;
pub(crate) mod physics;
pub(crate) mod pose;
pub(crate) mod state;
pub(crate) mod surface;
pub(crate) mod view;
pub(crate) mod world;

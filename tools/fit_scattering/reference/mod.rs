//! Ground truth for hair shading: the fitting tool trains on it, and the tests compare the shaders with it.

pub mod experiment;
pub mod fibre;
pub mod grooms;
pub mod paths;
pub mod rays;

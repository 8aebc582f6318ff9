//! The SPIR-V and mirror structs that build.rs generates from `shaders-glsl/viewer`.

use cowlick::gpu::{Address, Shader};

include!(concat!(env!("OUT_DIR"), "/program.rs"));

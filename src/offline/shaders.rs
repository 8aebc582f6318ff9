//! The scene renderer's SPIR-V, and the Rust bindings of the structs and constants in its GLSL header.

use crate::gpu::{Address, Shader};

include!(concat!(env!("OUT_DIR"), "/offline.rs"));

//! The compiled shaders, and the Rust mirrors of the structs and constants in their headers.
#![allow(dead_code, reason = "some constants and structs of a header are used only by GLSL")]

use crate::gpu::{Address, Shader};

include!(concat!(env!("OUT_DIR"), "/library.rs"));

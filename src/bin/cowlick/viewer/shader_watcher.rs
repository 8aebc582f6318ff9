//! Shader hot reload in the viewer: applies saved GLSL, and shows compile errors.

use std::path::PathBuf;

use cowlick::gpu::{Gpu, ShaderReloader};

use super::status::StatusMessages;
use crate::device::DeviceArgs;

pub struct ShaderWatcher {
    /// `None` without `--shaders`.
    source: Option<(ShaderReloader, PathBuf)>,
    /// The last error shown. It is reported once, so that it can be dismissed.
    error: Option<String>,
}

impl ShaderWatcher {
    pub fn new(args: &DeviceArgs) -> Self {
        Self { source: args.create_shader_reloader().zip(args.shaders.clone()), error: None }
    }

    /// Call it between frames. After an error the last good pipelines stay in use.
    pub fn poll(&mut self, gpu: &Gpu, status: &mut StatusMessages) {
        let Some((reloader, directory)) = &mut self.source else { return };
        let result = reloader.reload(gpu);
        let previous_error = std::mem::replace(&mut self.error, result.as_ref().err().map(ToString::to_string));
        match result {
            Err(error) if self.error != previous_error => status.report_error(error.into()),
            Ok(shader_count) if shader_count > 0 || previous_error.is_some() => {
                status.error.take_if(|displayed_error| previous_error.as_ref() == Some(displayed_error));
                status.report_file_operation("reloaded", directory);
            }
            _ => {}
        }
    }
}

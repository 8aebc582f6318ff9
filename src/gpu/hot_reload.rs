//! Shader hot reload: recompiles edited GLSL at run time and replaces the pipelines that use it.

#[path = "../../build/glsl.rs"]
mod glsl;
#[path = "../../build/headers.rs"]
mod headers;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::SystemTime;
use std::{fs, io};

use rayon::prelude::*;

use self::glsl::{CompiledShader, Sources};
use super::Gpu;
use super::device::SharedState;
use super::memory::Resource;

/// A shader as the build script compiled it.
struct BuiltShader {
    name: &'static str,
    spirv: &'static [u8],
    /// Names in `BUILT_SOURCES`.
    dependencies: &'static [&'static str],
}

// Defines `BUILT_SOURCES`, the name and text of each GLSL file at build time, and `BUILT_SHADERS`.
include!(concat!(env!("OUT_DIR"), "/hot_reload_manifest.rs"));

/// The modification time and byte length of each source file, by name.
type FileVersions = BTreeMap<String, (SystemTime, u64)>;

/// Why [`ShaderReloader::reload`] kept the previous pipelines.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ShaderReloadError {
    /// The shader directory or one of its files could not be read.
    #[error("cannot read the shader directory {directory}: {message}")]
    Io {
        /// The shader directory.
        directory: PathBuf,
        /// The I/O error.
        message: String,
    },
    /// The named header generates different Rust from that in the running binary.
    #[error("the structs or constants of {0} changed, so their Rust mirrors no longer match; rebuild the program")]
    HeaderChanged(String),
    /// The GLSL compiler's diagnostics, with file names and line numbers.
    #[error("{0}")]
    Compile(String),
    /// The driver failed to create a pipeline from the new SPIR-V.
    #[error("cannot create a pipeline from the edited shaders: {0}")]
    Pipeline(String),
}

/// Replaces cowlick's embedded shaders with those compiled from a directory of GLSL. For development only.
pub struct ShaderReloader {
    directory: PathBuf,
    /// The last successful compilation of each shader, initially the build script's.
    compiled: BTreeMap<&'static str, CompiledShader>,
    last_attempt: Option<ReloadAttempt>,
}

/// The inputs and the outcome of a reload, which is not repeated until an input changes.
struct ReloadAttempt {
    file_versions: FileVersions,
    gpu: Weak<SharedState>,
    error: Option<ShaderReloadError>,
}

impl ShaderReloader {
    /// The `shaders-glsl` directory that this library was built from.
    pub const SOURCE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders-glsl");

    /// A reloader for `directory`: [`ShaderReloader::SOURCE_DIRECTORY`] or a copy of it. Reads no file yet.
    ///
    /// # Safety
    /// Whenever [`ShaderReloader::reload`] is called, each shader in `directory` that compiles meets the contract of
    /// [`Shader::new`](crate::gpu::Shader::new) for the arguments that cowlick passes to it.
    pub unsafe fn new(directory: impl Into<PathBuf>) -> Self {
        let sources = get_built_sources();
        let compiled = BUILT_SHADERS.iter().map(|shader| {
            let dependencies = shader.dependencies.iter().map(|&name| (name.into(), sources[name].clone())).collect();
            (shader.name, CompiledShader { spirv: shader.spirv.into(), dependencies })
        });
        Self { directory: directory.into(), compiled: compiled.collect(), last_attempt: None }
    }

    /// Recompiles the shaders whose files differ from those last compiled, at first by the build, and replaces `gpu`'s
    /// pipelines for those whose SPIR-V changed. Returns the number of such shaders.
    ///
    /// While no file changes it only reads modification times, so it can be polled between frames. Replaced pipelines
    /// are destroyed after the frames in flight finish. Results that are computed once, such as a styled groom, are not
    /// recomputed.
    ///
    /// # Errors
    /// On any error no pipeline is replaced, and later calls return the same error until a file changes.
    pub fn reload(&mut self, gpu: &Gpu) -> Result<usize, ShaderReloadError> {
        // Read before the contents, so that a write between the two triggers another reload.
        let file_versions = self.read_file_versions().map_err(|error| self.make_io_error(&error))?;
        let weak_gpu = Arc::downgrade(&gpu.0);
        if let Some(attempt) = &self.last_attempt
            && attempt.file_versions == file_versions
            && attempt.gpu.ptr_eq(&weak_gpu)
        {
            return attempt.error.clone().map_or(Ok(0), Err);
        }
        let sources = glsl::read_sources(&self.directory).map_err(|error| self.make_io_error(&error))?;
        let result = check_headers(&sources)
            .and_then(|()| self.compile_edited_shaders(&sources))
            .and_then(|()| self.replace_pipelines(gpu));
        self.last_attempt = Some(ReloadAttempt { file_versions, gpu: weak_gpu, error: result.clone().err() });
        result
    }

    fn read_file_versions(&self) -> io::Result<FileVersions> {
        let read_version = |(name, path)| {
            let metadata = fs::metadata(path)?;
            Ok((name, (metadata.modified()?, metadata.len())))
        };
        glsl::list_source_files(&self.directory)?.into_iter().map(read_version).collect()
    }

    fn make_io_error(&self, error: &io::Error) -> ShaderReloadError {
        ShaderReloadError::Io { directory: self.directory.clone(), message: error.to_string() }
    }

    fn compile_edited_shaders(&mut self, sources: &Sources) -> Result<(), ShaderReloadError> {
        let compiler = shaderc::Compiler::new().map_err(|error| ShaderReloadError::Compile(error.to_string()))?;
        // A set, because an error in an include file is reported for every shader that includes it.
        let diagnostics: BTreeSet<String> = self
            .compiled
            .par_iter_mut()
            .filter(|(_, shader)| shader.dependencies.iter().any(|(name, text)| sources.get(name) != Some(text)))
            .filter_map(|(name, shader)| glsl::compile_shader(&compiler, sources, name).map(|new| *shader = new).err())
            .collect();
        if diagnostics.is_empty() {
            Ok(())
        } else {
            Err(ShaderReloadError::Compile(Vec::from_iter(diagnostics).join("\n")))
        }
    }

    fn replace_pipelines(&self, gpu: &Gpu) -> Result<usize, ShaderReloadError> {
        let pipelines = &gpu.0.pipelines;
        let changed: BTreeMap<_, _> = BUILT_SHADERS
            .iter()
            .map(|built| (built, &self.compiled[built.name].spirv))
            .filter(|(built, spirv)| !pipelines.is_current_spirv(built.name, built.spirv, spirv))
            .map(|(built, spirv)| (built.name, spirv.clone()))
            .collect();
        let changed_count = changed.len();
        let replaced =
            pipelines.replace_shaders(changed).map_err(|error| ShaderReloadError::Pipeline(error.to_string()))?;
        gpu.0.dropped.lock().extend(replaced.into_iter().map(|pipeline| Resource { pipeline, ..Resource::default() }));
        Ok(changed_count)
    }
}

fn get_built_sources() -> Sources {
    BUILT_SOURCES.iter().map(|&(name, text)| (name.into(), text.into())).collect()
}

/// Fails if a header generates different Rust from that of the build. A missing header counts as empty.
fn check_headers(sources: &Sources) -> Result<(), ShaderReloadError> {
    let built_sources = get_built_sources();
    for name in sources.keys().chain(built_sources.keys()).filter(|name| name.ends_with(".h")) {
        let generate_rust =
            |sources: &Sources| headers::generate_rust(name, sources.get(name).map_or("", String::as_str));
        if generate_rust(sources) != generate_rust(&built_sources) {
            return Err(ShaderReloadError::HeaderChanged(name.clone()));
        }
    }
    Ok(())
}

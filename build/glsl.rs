//! Reads a directory of GLSL and compiles it to SPIR-V. The build script and shader hot reload share this file.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

/// The text of GLSL files by name: the path from the shader directory, with `/` as the separator.
pub type Sources = BTreeMap<String, String>;

/// The output of [`compile_shader`].
pub struct CompiledShader {
    pub spirv: Vec<u8>,
    /// The shader's own file and every file that it includes.
    pub dependencies: Sources,
}

/// The stage of a file as a shaderc kind and a `vk::ShaderStageFlags` name. `None` if it has no entry point.
pub fn get_stage(name: &str) -> Option<(ShaderKind, &'static str)> {
    Some(match name.rsplit_once('.')?.1 {
        "comp" => (ShaderKind::Compute, "COMPUTE"),
        "task" => (ShaderKind::Task, "TASK_EXT"),
        "mesh" => (ShaderKind::Mesh, "MESH_EXT"),
        "vert" => (ShaderKind::Vertex, "VERTEX"),
        "frag" => (ShaderKind::Fragment, "FRAGMENT"),
        _ => return None,
    })
}

/// The path of each shader, include file and header under `directory`, by name. Skips editors' lock and backup files.
pub fn list_source_files(directory: &Path) -> io::Result<BTreeMap<String, PathBuf>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let path = entry.path();
        if name.starts_with('.') {
            continue;
        } else if path.is_dir() {
            files.extend(list_source_files(&path)?.into_iter().map(|(child, path)| (format!("{name}/{child}"), path)));
        } else if name.ends_with(".h") || name.ends_with(".glsl") || get_stage(&name).is_some() {
            files.insert(name, path);
        }
    }
    Ok(files)
}

/// Reads every file that [`list_source_files`] lists.
pub fn read_sources(directory: &Path) -> io::Result<Sources> {
    let read_source = |(name, path)| match fs::read_to_string(path) {
        Ok(text) => Ok((name, text)),
        Err(error) => Err(io::Error::new(error.kind(), format!("{name}: {error}"))),
    };
    list_source_files(directory)?.into_iter().map(read_source).collect()
}

/// Compiles the file `name` of `sources`. The error is the compiler's diagnostics; warnings count as errors.
pub fn compile_shader(compiler: &Compiler, sources: &Sources, name: &str) -> Result<CompiledShader, String> {
    let (kind, _) = get_stage(name).ok_or_else(|| format!("{name}: the extension is not a shader stage"))?;
    let dependencies = RefCell::new(Sources::new());
    // Each file is included once, so none needs an include guard.
    let include_once = |name: &str| -> Result<String, String> {
        let text = sources.get(name).ok_or_else(|| format!("{name} is not in the shader directory"))?;
        let is_first = dependencies.borrow_mut().insert(name.to_owned(), text.clone()).is_none();
        Ok(if is_first { text.clone() } else { String::new() })
    };
    let mut options = CompileOptions::new().map_err(|error| error.to_string())?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
    options.set_warnings_as_errors();
    options.set_include_callback(|name, _, _, _| {
        Ok(ResolvedInclude { resolved_name: name.to_owned(), content: include_once(name)? })
    });
    let artifact = compiler.compile_into_spirv(&include_once(name)?, kind, name, "main", Some(&options));
    let spirv = artifact.map_err(|error| error.to_string())?.as_binary_u8().to_vec();
    Ok(CompiledShader { spirv, dependencies: dependencies.take() })
}

//! Compiles all GLSL to SPIR-V, and generates the Rust mirrors of the structs and constants in its headers.

#[path = "build/glsl.rs"]
mod glsl;
#[path = "build/headers.rs"]
mod headers;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

const SHADER_DIRECTORY: &str = "shaders-glsl";

/// The generated Rust for one top-level directory of [`SHADER_DIRECTORY`].
#[derive(Default)]
struct DirectoryBindings {
    items: String,
    /// The names of the statics that embed its compute shaders.
    compute_shaders: Vec<String>,
    /// A `BuiltShader` expression for each shader, for `src/gpu/hot_reload.rs`.
    manifest_entries: Vec<String>,
}

fn main() {
    println!("cargo::rerun-if-changed={SHADER_DIRECTORY}");
    if let Err(error) = generate_bindings() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

/// Writes the `.spv` files, `library.rs`, `offline.rs`, `program.rs` for the viewer, and `hot_reload_manifest.rs`.
fn generate_bindings() -> Result<(), Box<dyn Error>> {
    let output_directory = PathBuf::from(env::var("OUT_DIR")?);
    let sources = glsl::read_sources(Path::new(SHADER_DIRECTORY))?;
    let mut library = String::new();
    let mut offline = String::new();
    let mut program = String::new();
    let mut manifest_entries = Vec::new();
    for (directory, bindings) in compile_sources(&sources, &output_directory)? {
        let rust = match directory {
            "offline" => &mut offline,
            "viewer" => &mut program,
            // Examples embed the SPIR-V files themselves.
            "examples" => continue,
            _ => &mut library,
        };
        *rust += &bindings.items;
        if !bindings.compute_shaders.is_empty() {
            *rust += &format!(
                "/// Every compute shader in `{SHADER_DIRECTORY}/{directory}`.\n\
                 #[allow(dead_code, reason = \"not every directory is compiled ahead of use\")]\n\
                 pub static {}_COMPUTE_SHADERS: &[&Shader] = &[{}];\n",
                directory.to_uppercase(),
                bindings.compute_shaders.join(", ")
            );
        }
        manifest_entries.extend(bindings.manifest_entries);
    }
    let manifest = format!(
        "static BUILT_SOURCES: &[(&str, &str)] = &{:?};\nstatic BUILT_SHADERS: &[BuiltShader] = &[{}];\n",
        Vec::from_iter(&sources),
        manifest_entries.join(",\n")
    );
    fs::write(output_directory.join("library.rs"), library)?;
    fs::write(output_directory.join("offline.rs"), offline)?;
    fs::write(output_directory.join("program.rs"), program)?;
    fs::write(output_directory.join("hot_reload_manifest.rs"), manifest)?;
    Ok(())
}

/// Writes each shader's SPIR-V to `output_directory`, and returns the bindings by top-level directory.
fn compile_sources<'a>(
    sources: &'a glsl::Sources,
    output_directory: &Path,
) -> Result<BTreeMap<&'a str, DirectoryBindings>, Box<dyn Error>> {
    let compiler = shaderc::Compiler::new()?;
    let mut directories = BTreeMap::<_, DirectoryBindings>::new();
    for (name, text) in sources {
        let (directory, _) =
            name.split_once('/').ok_or_else(|| format!("{name} must be in a subdirectory of {SHADER_DIRECTORY}"))?;
        let bindings = directories.entry(directory).or_default();
        if name.ends_with(".h") {
            bindings.items += &headers::generate_rust(name, text).map_err(|error| format!("{name}: {error}"))?;
        } else if let Some((kind, stage_flag)) = glsl::get_stage(name) {
            let shader = glsl::compile_shader(&compiler, sources, name)?;
            // `sim/verlet.comp` becomes `SIM_VERLET`, and `render/ribbons.mesh` becomes `RENDER_RIBBONS_MESH`.
            let identifier = name.trim_end_matches(".comp").replace(['/', '.'], "_").to_uppercase();
            fs::write(output_directory.join(format!("{identifier}.spv")), &shader.spirv)?;
            let spirv = format!("include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{identifier}.spv\"))");
            bindings.items += &format!(
                "pub static {identifier}: &Shader = &{{\n\
                 // SAFETY: shaderc compiled it for this stage, its path is unique, and its pass sizes its buffers.\n\
                 unsafe {{ Shader::new({name:?}, ash::vk::ShaderStageFlags::{stage_flag}, {spirv}) }}\n}};\n"
            );
            bindings.manifest_entries.push(format!(
                "BuiltShader {{ name: {name:?}, spirv: {spirv}, dependencies: &{:?} }}",
                Vec::from_iter(shader.dependencies.keys())
            ));
            if kind == shaderc::ShaderKind::Compute {
                bindings.compute_shaders.push(identifier);
            }
        }
    }
    Ok(directories)
}

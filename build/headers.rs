//! Generates the Rust mirrors of a GLSL header's structs and constants.
//! The build script and shader hot reload share this file.
//!
//! Scalar layout is `repr(C)`, and deriving `Pod` rejects any struct with implicit padding.

const SHARED_MARKER: &str = "// also in Rust";

/// Translates `struct`s with one field per line, and one-line `const`s. Skips everything else.
///
/// In `tuning/` only the lines that end in [`SHARED_MARKER`] count, so that hot reload can change the other constants.
pub fn generate_rust(name: &str, glsl: &str) -> Result<String, String> {
    let mut rust = String::new();
    let mut in_struct = false;
    for line in glsl.lines().filter(|line| !name.starts_with("tuning/") || line.ends_with(SHARED_MARKER)) {
        let code = line.split("//").next().unwrap_or_default().trim().trim_end_matches(';');
        match code.split_whitespace().collect::<Vec<_>>()[..] {
            ["struct", name, "{"] => {
                rust += "#[repr(C)]\n#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]\n";
                rust += &format!("pub struct {name} {{\n");
                in_struct = true;
            }
            ["}"] if in_struct => {
                rust += "}\n";
                in_struct = false;
            }
            [glsl_type, name] if in_struct => {
                rust += &match name.trim_end_matches(']').split_once('[') {
                    Some((name, count)) => {
                        let cast = if count.parse::<usize>().is_ok() { "" } else { " as usize" };
                        format!("    pub {name}: [{}; {count}{cast}],\n", to_rust_type(glsl_type))
                    }
                    None => format!("    pub {name}: {},\n", to_rust_type(glsl_type)),
                };
            }
            [_, ..] if in_struct => return Err(format!("expected one struct field per line, got `{code}`")),
            ["const", glsl_type, name, "=", ref value @ ..] => {
                rust += &format!("pub const {name}: {} = {};\n", to_rust_type(glsl_type), value.join(" "));
            }
            _ => {}
        }
    }
    Ok(rust)
}

/// glam's `Vec4` and `Mat4` are aligned to 16 bytes, which scalar layout is not, so they become arrays.
fn to_rust_type(glsl: &str) -> &str {
    match glsl {
        "float" => "f32",
        "int" => "i32",
        "uint" => "u32",
        "uint64_t" => "u64",
        "vec2" => "glam::Vec2",
        "vec3" => "glam::Vec3",
        "vec4" => "[f32; 4]",
        "ivec2" => "glam::IVec2",
        "ivec3" => "glam::IVec3",
        "uvec2" => "glam::UVec2",
        "uvec3" => "glam::UVec3",
        "uvec4" => "glam::UVec4",
        "mat3" => "glam::Mat3",
        "mat4x3" => "[f32; 12]",
        "mat4" => "[f32; 16]",
        reference if reference.ends_with("Ref") || reference.ends_with("Mut") => "Address",
        other => other,
    }
}

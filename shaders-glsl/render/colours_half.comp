#version 460
// For devices with 16-bit arithmetic, which halves the networks' instructions.

#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define HALF_FLOATS
#include "render/colours.glsl"

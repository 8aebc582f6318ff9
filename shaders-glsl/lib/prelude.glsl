// Included first by every shader: extensions, and buffers by device address.

#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

// Declares NameRef, which reads, and NameMut, which also writes. Both are an `Address` in Rust.
// The alignment, in bytes, lets the driver merge neighbouring loads.
#define BUFFER(Name, Type, alignment)                                                                \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) restrict readonly buffer    \
        Name##Ref { Type at[]; };                                                                    \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) buffer Name##Mut { Type at[]; }

#define PUSH(Type) layout(push_constant, scalar) uniform Push { Type push; }

#define IS_NULL(reference) (uint64_t(reference) == 0)

BUFFER(Float, float, 4);
BUFFER(Uint, uint, 4);
BUFFER(Int, int, 4);
BUFFER(Uint64, uint64_t, 8);
BUFFER(Vec2, vec2, 8);
BUFFER(Vec3, vec3, 4);
BUFFER(Vec4, vec4, 16);
BUFFER(Uvec2, uvec2, 8);
BUFFER(Uvec4, uvec4, 16);

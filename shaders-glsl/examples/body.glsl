// Push constants for both stages of the `embed` example's body pipeline.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require

layout(buffer_reference, scalar, buffer_reference_align = 4) readonly buffer Vectors { vec3 at[]; };

layout(push_constant, scalar) uniform Push {
    mat4 clip_from_body;
    Vectors positions;
    Vectors normals;
    vec3 toward_sun;
    vec3 sun_irradiance;
    vec3 sky_radiance;
};

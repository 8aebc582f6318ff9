// Inputs of the scene renderer's passes. Render space has the world's axes, and its origin at the first instance.

// Lights shaded per dispatch: as many as one call of `Hair::coloured_shadow` covers.
const uint LIGHTS_PER_DISPATCH = 3;
// Workgroup width and height of the full-screen passes, in pixels.
const uint TILE_SIZE = 8;
// Width and height of the octahedral map of the environment's irradiance.
const uint IRRADIANCE_MAP_SIZE = 9;
const uint IRRADIANCE_MAP_TEXELS = IRRADIANCE_MAP_SIZE * IRRADIANCE_MAP_SIZE;

const uint BACKGROUND_TRANSPARENT = 0;
const uint BACKGROUND_STUDIO = 1;
const uint BACKGROUND_UNIFORM = 2;
const uint BACKGROUND_MAP = 3;

// One instance's skinned vertices, from `Instance::posed`.
struct CharacterInstance {
    Vec3Ref positions;
    Vec3Ref normals;
    vec3 origin;  // in render space
    uint padding;
};
BUFFER(CharacterInstance, CharacterInstance, 16);

struct VertexAttributes {
    vec2 uv;
    vec3 colour;
    float sky_visibility;  // ambient occlusion: the fraction of the sky that the character itself does not occlude
};
BUFFER(VertexAttributes, VertexAttributes, 8);

struct CharacterPush {
    mat4 clip_from_render;
    CharacterInstanceRef instances;
    VertexAttributesRef attributes;
    vec3 colour;
    float roughness;
    float alpha_cutoff;
    uint uses_vertex_colour;
};

// Positions are relative to the eye.
struct SurfaceLight {
    mat4 shadow_from_eye;  // zero if there is no shadow map
    vec3 position;         // for a sun, the direction toward it
    float radius;          // metres, or radians for a sun
    vec3 intensity;        // for a sun, its irradiance
    uint is_sun;
    vec3 axis;             // of a spot light's cone
    float cos_inner;
    float cos_outer;
};

struct ShadeConstants {
    mat4 eye_from_clip;
    mat3 environment_from_world;
    vec3 environment_scale;
    vec3 irradiance_map[IRRADIANCE_MAP_TEXELS];  // not multiplied by environment_scale
    SurfaceLight lights[LIGHTS_PER_DISPATCH];
    uint light_count;
    uint background;
    uint is_first_dispatch;  // later dispatches only add their lights
};
BUFFER(ShadeConstants, ShadeConstants, 4);

struct ShadePush {
    ShadeConstantsRef constants;
};

struct ResolvePush {
    float pixel_angle;  // radians that a pixel subtends
    float exposure;     // linear factor
};

// The lights and lighting buffers of one frame.

#include "lighting/density.h"
#include "lighting/opacity_map.h"
#include "sim/shape.h"

const uint MAX_LIGHTS = 8;

// The dimensions of the fibre table.
const uint FIBRE_AZIMUTH_COUNT = 64;
const uint FIBRE_INCLINATION_COUNT = 16;
const uint FIBRE_ROUGHNESS_COUNT = 16;

const uint LIGHTING_GROUP_SIZE = 128;
const uint SHADOW_TILE_SIZE = 8;       // texels along the edge of a workgroup
const uint SHADOW_MASK_TILE_SIZE = 16; // pixels along the edge of a workgroup
const uint GATHER_BRICKS_PER_GROUP = 32;

const uint SKY_WIDTH = 64;
const uint SKY_HEIGHT = 32;

// One light, in one island's hair space.
struct LightData {
    vec3 position; // for a sun, the unit direction toward it
    uint is_sun;
    vec3 intensity; // for a sun, irradiance
    float radius;   // m, or rad for a sun
    vec3 cone_axis; // a spot light fades as dot(cone_axis, to_light) + cone_offset falls from 1 to 0
    float cone_offset;
};
BUFFER(LightData, LightData, 16);

struct SkyData {
    Uvec2Ref texels; // half-float RGB, equirectangular and prefiltered; null for a uniform sky
    mat3 map_from_world;
    vec3 gain;
};

// The projection from hair space to the deep shadow map of one light and one island. See deep_shadow.glsl.
struct ShadowProjection {
    vec3 right;  // scaled to texels
    float near;  // m along a ray, where the stored distance is zero
    vec3 up;     // scaled to texels
    float range; // m
    vec3 forward;
    uint resolution; // texels along an edge
    vec2 centre;     // texels, where `forward` meets the map
    uint first_texel;
    float cell_size; // m, of the density grid
};
BUFFER(ShadowProjection, ShadowProjection, 16);

// The strand shadows of one light and one island. See strand_shadow.glsl.
struct StrandShadowMap {
    StrandOpacityMap map;
    Uint64Mut colours; // for each deep shadow texel, four 32-bit sums: weight, then fibre transmittance times weight
    float scale;       // texels along the edge of a deep shadow texel
    float weight;      // from 0, where shadows come from the grid alone, to 1
};
BUFFER(StrandShadowMap, StrandShadowMap, 8);

// The constants of one island in the lighting passes.
struct LightingIsland {
    PosedShapeRef shapes;
    SurfaceDataRef surface;
    uint shape_count;
    uint first_texel;
    uint shadow_resolution; // texels along an edge of each of its deep shadow maps
    float opacity;          // the fraction of light that one fibre absorbs or scatters back
    vec3 origin;            // m, relative to the first island's
    float log_resolution;   // ln of its grid's resolution over the finest
    uint direction_count;   // gather rays per brick
    vec3 fibre_transmittance; // of one chord, in its largest part
};
BUFFER(LightingIsland, LightingIsland, 16);

// A volume has one entry per brick of the pool, of eight half floats unless stated otherwise.
// A bent normal here is not normalised: it is the mean of direction times visibility.
struct LightingData {
    LightDataRef lights; // light_count per island
    Uvec4Ref fibre_table;
    DensityGridRef grids; // null if no hair is shadowed, as are all the addresses below
    LightingIslandRef islands;
    ShadowProjectionMut shadow_projections; // indexed like `lights`
    Uvec4Mut shadow_texels; // per light, two entries for each of texel_count
    StrandShadowMapRef strand_shadows; // indexed like `lights`
    // Four half floats: fibre transmittance times optical depth; the fraction of the sky that colliders block.
    Uvec2Mut colour_volume;
    // Mean tangent, optical depth; sky visibility, bent normal.
    Uvec4Mut medium_volume;
    // Mean sky radiance, sky transmittance; sky visibility and bent normal for the host's surfaces.
    Uvec4Mut ambient_volume;
    // Per light: in-scattered radiance and its first moment; mean direct transmittance, other islands' optical depth.
    Uvec4Mut light_volumes;
    // For the sky and then each light, two half floats per step of a gather ray: optical depth (sky) or scattered
    // light, and transmittance.
    UintMut gather_volumes;
    FloatMut collider_distances; // one float: the signed distance in bricks, negative inside
    SkyData sky;
    uint light_count;
    uint island_count;
    uint brick_count;
    uint texel_count;
};
BUFFER(LightingData, LightingData, 16);

struct HostShadowMap {
    mat4 clip_from_hair;
    mat4 hair_from_clip;
};
BUFFER(HostShadowMap, HostShadowMap, 16);

struct LightingPush {
    JobTable jobs; // one per island
    LightingDataRef lighting;
    HostShadowMapRef host_maps; // one per island; null if the light has no host shadow map
    uint light;
    float host_far_depth;
};

struct StrandShadowPush {
    JobTable jobs; // one per part
    LightingDataRef lighting;
    PartDataRef parts;
    uint finds_fronts;
    uint padding;
};

struct ShadowMaskPush {
    mat4 eye_from_clip;
    LightingDataRef lighting;
    Vec3Ref origins; // of the islands, relative to the eye
    uint first_light;
    float far_depth;
    uint coloured_image_count; // 0 for one image with a light in each channel
    uint padding;
};

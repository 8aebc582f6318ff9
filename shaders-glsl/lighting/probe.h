// Evaluates the shading at given points, for tests and tools. src/probe.rs documents the fields.

#include "lighting/lighting.h"
#include "lighting/scattering.h"

struct ProbeData {
    vec3 position;
    vec3 tangent;
    vec3 to_eye;
    uint strand;
    float t;
    uint part;
};
BUFFER(ProbeData, ProbeData, 4);

// One source at one probe. See `NetworkInputs` and `Transport` in scattering.glsl.
struct ProbeResultData {
    vec4 features[FEATURE_VECTOR_COUNT];
    float optical_depth;
    float visibility;
    float scattering_estimate;
    float grid_weight;
    float sky_occlusion;
    float transmitted_albedo;
    vec2 direct_transmittance;
    vec3 multiple_scattering;
    vec3 single_scattering;
    vec3 radiance;
};
BUFFER(ProbeResultData, ProbeResultData, 4);

struct ProbePush {
    LightingDataRef lighting;
    PartDataRef parts;
    ProbeDataRef probes;
    ProbeResultDataMut results; // per probe: each light, then the sky
    uint probe_count;
    uint padding;
};

// Definitions shared by the rod solver's kernels.
//
// A step solves (1 + w) x'' - w x''_previous = acceleration for the positions x, where x'' is the second difference
// over the step and w is HOUBOLT_WEIGHT. w = 0 is backward Euler; w = 1 is Houbolt's method, which hardly damps but
// bounces. Forces are expressed as the displacement that they give a node of unit mass in one step.

#include "sim/job.glsl"

const float HOUBOLT_WEIGHT = 0.5;

// Spring stiffnesses, as multiples of a node's inertia. Softer friction lets hair creep, and 8000 is unstable.
const float MAX_FRICTION_STIFFNESS = 1200.0;
const float PIN_STIFFNESS = 2000.0;

// The factor from an acceleration to a force.
float get_force_scale() { return square(instance.step_seconds) / (1.0 + HOUBOLT_WEIGHT); }

// The tip has half a segment's mass.
float get_node_mass(uint node) { return node == part.segment_count ? 0.5 : 1.0; }

// The joint between a segment and the previous one, or the skin. Lengths are in units of the mean segment length.
struct Hinge {
    vec3 preload;    // the torque at rest over the stiffness, in radians
    float stiffness; // in bending
};

uvec2 pack_hinge(Hinge hinge) {
    return uvec2(packSnorm2x16(hinge.preload.xy), packSnorm2x16(vec2(hinge.preload.z, log2(hinge.stiffness) / 24.0)));
}

Hinge unpack_hinge(uvec2 bits) {
    vec2 last_pair = unpackSnorm2x16(bits.y);
    return Hinge(vec3(unpackSnorm2x16(bits.x), last_pair.x), exp2(24.0 * last_pair.y));
}

// Scratch memory holds one record per node of each simulated guide, split into planes so that accesses coalesce. The
// last plane aliases part.motion, which is not written until the frame's steps are done.
#define SCRATCH(plane, item, node) \
    (plane < SCRATCH_PLANE_COUNT ? part.scratch : part.motion) \
        .at[(plane % SCRATCH_PLANE_COUNT * part.segment_count + (node) - 1) * count_lod_guides(part.lod_level) + (item)]

// The external load on a node, linearised as a spring around its predicted position.
struct Load {
    vec3 edge; // initial guess of the segment that ends at the node
    vec3 predicted;
    vec3 force; // at the predicted position
    float stiffness;
    vec3 normal;            // of the contact
    float normal_stiffness; // added along the normal
    float clearance;        // m: displacement against the normal at which the hard constraint applies
};

// Clearances are stored in millimetres, which suit the range of half floats.
const float MILLIMETRES_PER_METRE = 1000.0;

void store_load(uint item, uint node, Load load) {
    // Friction stiffness cancels along the normal, so the sum is stored: it would be lost in half floats.
    vec2 stiffnesses = vec2(load.stiffness, load.stiffness + load.normal_stiffness);
    SCRATCH(0, item, node) = uvec4(floatBitsToUint(load.edge), packHalf2x16(stiffnesses));
    SCRATCH(1, item, node) = uvec4(floatBitsToUint(load.predicted), packHalf2x16(load.normal.xy));
    SCRATCH(2, item, node) =
        uvec4(floatBitsToUint(load.force), packHalf2x16(vec2(load.normal.z, load.clearance * MILLIMETRES_PER_METRE)));
}

Load unpack_load(uvec4 a, uvec4 b, uvec4 c) {
    vec2 stiffnesses = unpackHalf2x16(a.w), last_pair = unpackHalf2x16(c.w);
    return Load(uintBitsToFloat(a.xyz), uintBitsToFloat(b.xyz), uintBitsToFloat(c.xyz), stiffnesses.x,
                normalize_or(vec3(unpackHalf2x16(b.w), last_pair.x), vec3(0.0)), stiffnesses.y - stiffnesses.x,
                last_pair.y / MILLIMETRES_PER_METRE);
}

// [v]×, for which [v]× u = v × u.
mat3 make_cross_matrix(vec3 v) { return mat3(0.0, v.z, -v.y, -v.z, 0.0, v.x, v.y, -v.x, 0.0); }

// The result is exactly symmetric, so that rounding errors do not accumulate along a sweep.
mat3 invert_symmetric(mat3 m) {
    vec3 diagonal = vec3(m[1].y * m[2].z - m[2].y * m[2].y, m[0].x * m[2].z - m[2].x * m[2].x,
                         m[0].x * m[1].y - m[1].x * m[1].x);
    vec3 off_diagonal =
        vec3(m[1].x * m[2].x - m[0].x * m[2].y, m[1].x * m[2].y - m[1].y * m[2].x, m[2].x * m[2].y - m[2].z * m[1].x);
    float inverse_determinant = 1.0 / (m[0].x * diagonal.x + m[1].x * off_diagonal.z + m[2].x * off_diagonal.y);
    diagonal *= inverse_determinant;
    off_diagonal *= inverse_determinant;
    return mat3(diagonal.x, off_diagonal.z, off_diagonal.y, off_diagonal.z, diagonal.y, off_diagonal.x, off_diagonal.y,
                off_diagonal.x, diagonal.z);
}

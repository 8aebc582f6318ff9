// A guide node's deviation from rigid motion, in bind space, packed into the 16 bytes that rendering reads.
//
// The first three words are the displacement as floats. Their low bytes hold the node's proximity, which adds a
// relative error of 1/30,000 to the displacement and saves a load. The last word is the rotation.

#include "sim/shape.glsl"

const vec3 NODE_ROTATION_STEPS = vec3(1023.0, 1023.0, 511.0);

uvec4 pack_node(vec3 displacement, vec4 rotation, uint proximity) {
    uvec3 bits = floatBitsToUint(displacement) & ~0xffu | uvec3(proximity, proximity >> 8, proximity >> 16) & 0xffu;
    uvec3 steps = uvec3(ivec3(round(quat_match_hemisphere(rotation, QUAT_IDENTITY).xyz * NODE_ROTATION_STEPS)))
                  & uvec3(0x7ff, 0x7ff, 0x3ff);
    return uvec4(bits, steps.x | steps.y << 11 | steps.z << 22);
}

vec3 unpack_node_displacement(uvec4 node) { return uintBitsToFloat(node.xyz); }

uint unpack_node_shapes(uvec4 node) { return node.x & 0xff | (node.y & 0xff) << 8; }

float unpack_node_clearance(uvec4 node) { return float(node.z & 0xff) * CLEARANCE_STEP; }

vec4 unpack_node_rotation(uvec4 node) {
    int bits = int(node.w);
    vec3 axis = vec3(bitfieldExtract(bits, 0, 11), bitfieldExtract(bits, 11, 11), bits >> 22) / NODE_ROTATION_STEPS;
    return vec4(axis, sqrt(max(1.0 - dot(axis, axis), 0.0)));
}

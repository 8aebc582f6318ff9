// Signed distances to collision shapes, in each shape's bind space.

#include "lib/field.glsl"
#include "sim/rotation.glsl"

// A node's proximity is three bytes: the indices of the two nearest shapes, each plus one, and the clearance to the
// first, in units of CLEARANCE_STEP metres.
const float CLEARANCE_STEP = 0.000125;
const uint PROXIMITY_SHAPE_MASK = 0xffff;

// Whether the skin nearest to `point` moves with `joint`. Points far from the skin belong to no joint.
bool is_in_joint_region(SurfaceDataRef surface, uint joint, vec3 point) {
    vec3 block = (point - surface.at[0].field.origin) / (surface.at[0].field.cell_size * float(SDF_BLOCK_SIZE));
    uvec3 block_counts = surface.at[0].block_counts;
    if (!(min3(block) >= 0.0 && min3(vec3(block_counts) - block) > 0.0)) return false;
    uvec3 coords = uvec3(block);
    uint joints = surface.at[0].block_joints.at[(coords.z * block_counts.y + coords.y) * block_counts.x + coords.x];
    return (joints & 0xffff) == joint + 1 || joints >> 16 == joint + 1;
}

// Writes the outward normal to sdf.xyz and the signed distance to sdf.w. `point` is relative to the shape's centre.
// Returns false outside an SDF region.
bool sample_shape_sdf(ColliderData shape, SurfaceDataRef surface, vec3 point, out vec4 sdf) {
    if (shape.kind == SHAPE_SDF_REGION) {
        sdf = vec4(0.0);
        if (!is_in_joint_region(surface, shape.joint, point + shape.centre)) return false;
        sdf = sample_field(surface.at[0].field, point + shape.centre);
        return true;
    }
    float axis_t = dot(point, shape.half_axis) / max(dot(shape.half_axis, shape.half_axis), 1e-30);
    vec3 from_axis = point - shape.half_axis * clamp(axis_t, -1.0, 1.0);
    sdf = vec4(normalize_or(from_axis, vec3(0.0, 1.0, 0.0)), length(from_axis) - shape.radius);
    return true;
}

// The minimum distance of a point from a shape: `margin`, or its rest distance if that is less. All in bind space.
float compute_min_distance(ColliderData shape, SurfaceDataRef surface, vec3 rest, float margin) {
    vec4 sdf;
    if (shape.kind == SHAPE_OBSTACLE || !sample_shape_sdf(shape, surface, rest - shape.centre, sdf)) return margin;
    return min(margin, sdf.w);
}

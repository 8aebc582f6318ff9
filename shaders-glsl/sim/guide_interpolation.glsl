// Guide interpolation: deforms points of the rest pose by their guides.
//
// A point is displaced as its guides' nodes are, and its offset from them rotates with them. Both are relative to the
// part's rigid motion, so the rest pose is exact at any guide ratio.

#include "sim/motion.h"
#include "sim/node.glsl"
#include "sim/shape.glsl"
#include "sim/skin.glsl"

// Minimum distance of rendered points from the body, in metres.
const float STRAND_CONTACT_MARGIN = 0.0002;
// Clearance that a guide may lose between two nodes, in metres.
const float SPAN_CLEARANCE_MARGIN = 0.0015;
// A guide's weight halves when it has diverged this far from the strand's main guide, in metres, beyond their rest
// distance. Hair then separates into clumps instead of being interpolated through a shoulder.
const float GUIDE_DIVERGENCE_DISTANCE = 0.006;

// The guides and root correction that all points of a strand share.
struct GuideBinding {
    uvec3 guides;
    vec3 root_offset; // in hair space: the correction that puts the root exactly on the skin
};

// The blended motion of the guides at one curve parameter, in bind space.
struct GuideBlend {
    vec3 rest;
    vec3 displacement;
    vec4 rotation;
    uint shapes;     // IDs of the shapes near the main guide
    vec3 centre;     // position on the main guide
    float clearance; // m: distance from centre to those shapes
};

// Centripetal Catmull-Rom weights of four nodes. A guide's segments have equal length, so the knots are uniform and
// nothing is divided by a distance. A missing neighbour at either end is extrapolated from the end segment.
vec4 compute_guide_spline_weights(float t, bool is_first, bool is_last) {
    float before = -0.5 * t * square(1.0 - t);
    float after = -0.5 * t * t * (1.0 - t);
    float next = t * t * (3.0 - 2.0 * t);
    vec4 weights = vec4(before, 1.0 - next - after, next - before, after);
    if (is_first) weights += before * vec4(-1.0, 2.0, -1.0, 0.0);
    if (is_last) weights += after * vec4(0.0, -1.0, 2.0, -1.0);
    return weights;
}

GuideBlend blend_guides(GroomData groom, Motion motion, uvec3 guides, float guide_t, bool is_smooth) {
    uint segment_count = groom.guide_segments;
    uint span = min(uint(guide_t * float(segment_count)), segment_count - 1);
    float t = guide_t * float(segment_count) - float(span);
    uint previous_offset = min(span, 1u), next_offset = min(segment_count - span, 2u);
    vec4 weights = compute_guide_spline_weights(t, previous_offset == 0, next_offset == 1);

    GuideBlend blend;
    vec3 rest_sum = vec3(0.0), displacement_sum = vec3(0.0);
    float total_weight = float(guides.x & 0xff);
    [[unroll]] for (int i = 0; i < 3; i++) {
        float weight = float(guides[i] & 0xff);
        if (i > 0 && weight == 0.0) continue;
        uint node = (guides[i] >> 8) * (segment_count + 1) + span;
        uvec4 near = motion.nodes.at[node], far = motion.nodes.at[node + 1];
        vec3 displacement = mix(unpack_node_displacement(near), unpack_node_displacement(far), t);
        if (is_smooth) {
            displacement = weights.x * unpack_node_displacement(motion.nodes.at[node - previous_offset])
                           + weights.y * unpack_node_displacement(near) + weights.z * unpack_node_displacement(far)
                           + weights.w * unpack_node_displacement(motion.nodes.at[node + next_offset]);
        }
        vec3 rest = mix(groom.guide_points.at[node], groom.guide_points.at[node + 1], t);
        if (i == 0) {
            blend = GuideBlend(rest, displacement, quat_nlerp(unpack_node_rotation(near), unpack_node_rotation(far), t),
                               unpack_node_shapes(t < 0.5 ? near : far), rest + displacement,
                               min(unpack_node_clearance(near), unpack_node_clearance(far)) - SPAN_CLEARANCE_MARGIN);
            continue;
        }
        rest -= blend.rest;
        displacement -= blend.displacement;
        float divergence = dot(displacement, displacement)
                           / (4.0 * dot(rest, rest) + square(GUIDE_DIVERGENCE_DISTANCE / motion.scale));
        weight /= 1.0 + divergence * divergence;
        rest_sum += weight * rest;
        displacement_sum += weight * displacement;
        total_weight += weight;
    }
    blend.rest += rest_sum / total_weight;
    blend.displacement += displacement_sum / total_weight;
    return blend;
}

vec3 apply_guide_blend(GuideBlend blend, vec3 rest) {
    return blend.rest + blend.displacement + rotate(blend.rotation, rest - blend.rest);
}

vec3 deform_to_hair_space(Motion motion, GuideBlend blend, vec3 rest) {
    return motion.hair_from_bind * vec4(apply_guide_blend(blend, rest), 1.0);
}

GuideBinding load_guide_binding(GroomData groom, Motion motion, uint strand) {
    GuideBinding binding = GuideBinding(groom.strands.at[strand].guides, vec3(0.0));
    if (IS_NULL(motion.skinned_vertices)) return binding;
    vec3 root = groom.strands.at[strand].root;
    SurfacePointData surface_point = groom.surface_points.at[strand];
    uvec3 triangle = motion.surface.at[0].triangles.at[surface_point.triangle];
    vec3 surface_offset = root - load_rest_corners(motion.surface, triangle) * get_barycentrics(surface_point);
    GuideBlend blend = blend_guides(groom, motion, binding.guides, 0.0, false);
    vec3 posed = load_corners(motion.skinned_vertices, triangle) * get_barycentrics(surface_point)
                 + mat3(motion.hair_from_bind) * rotate(blend.rotation, surface_offset);
    binding.root_offset = posed - deform_to_hair_space(motion, blend, root);
    return binding;
}

// As deform_point, but linear between nodes and without collision, so the point may lie slightly inside the body. It
// also rotates `direction` with the guides.
vec3 deform_point_linear(GroomData groom, Motion motion, GuideBinding binding, vec3 rest, float guide_t,
                         inout vec3 direction) {
    if (!IS_NULL(motion.nodes)) {
        GuideBlend blend = blend_guides(groom, motion, binding.guides, guide_t, false);
        rest = apply_guide_blend(blend, rest);
        direction = rotate(blend.rotation, direction);
    }
    direction = mat3(motion.hair_from_bind) * direction;
    return motion.hair_from_bind * vec4(rest, 1.0) + binding.root_offset;
}

// The deformed position of a strand's point, in hair space. `rest` is its position in bind space, and guide_t its curve
// parameter on the guides.
vec3 deform_point(GroomData groom, Motion motion, GuideBinding binding, vec3 rest, float guide_t) {
    if (IS_NULL(motion.nodes)) return motion.hair_from_bind * vec4(rest, 1.0);
    GuideBlend blend = blend_guides(groom, motion, binding.guides, guide_t, true);
    vec3 point = deform_to_hair_space(motion, blend, rest) + binding.root_offset;
    bool is_clear =
        guide_t == 0.0 || distance(apply_guide_blend(blend, rest), blend.centre) * motion.scale < blend.clearance;
    [[dont_unroll]] for (uint shapes = is_clear ? 0 : blend.shapes; shapes != 0; shapes >>= 8) {
        uint index = (shapes & 0xff) - 1;
        ColliderData shape = motion.shapes.at[index].shape;
        Similarity transform = motion.shapes.at[index].now;
        float margin = STRAND_CONTACT_MARGIN / abs(transform.scale);
        vec3 local = apply_inverse_similarity(transform, point);
        // Early out: most hair near the scalp has hardly moved.
        if (distance(local + shape.centre, rest) < margin && shape.kind != SHAPE_OBSTACLE) continue;
        vec4 sdf;
        if (!sample_shape_sdf(shape, motion.surface, local, sdf) || sdf.w >= margin) continue;
        float depth = compute_min_distance(shape, motion.surface, rest, margin) - sdf.w;
        point += rotate(transform.rotation, sdf.xyz) * (max(depth, 0.0) * transform.scale);
    }
    return point;
}

// The deformed position of a guide node, in hair space.
vec3 deform_guide_node(GroomData groom, Motion motion, uint guide, uint node) {
    uint index = guide * (groom.guide_segments + 1) + node;
    vec3 displacement = IS_NULL(motion.nodes) ? vec3(0.0) : unpack_node_displacement(motion.nodes.at[index]);
    return motion.hair_from_bind * vec4(groom.guide_points.at[index] + displacement, 1.0);
}

#version 460
// The second half of a Discrete Elastic Rod step, with one thread per guide: one Newton iteration on the segment
// rotations.
//
// The rotations are the only unknowns, so segments are inextensible. The Newton system is banded in each segment's
// rotation and its near node's position, and is solved directly, as in the articulated-body algorithm (Featherstone
// 1983): a sweep from the tip eliminates one segment at a time, and a sweep from the root back-substitutes. Lengths are
// in units of the guide's mean segment length, which keeps every term within float range.

#include "lib/prelude.glsl"
#include "sim/contact.glsl"
#include "sim/rod.glsl"

layout(local_size_x = SIM_GROUP_SIZE) in;

// A fibre has almost no inertia about its axis. This regularises the system of the softest fibre.
const float AXIAL_INERTIA = 1e-3;
// Maximum correction to a segment's rotation in one step, in radians.
const float MAX_CORRECTION = 1.0;
// Keeps the smallest corrections within the range of a half float.
const float CORRECTION_SCALE = 1024.0;
const uint LOAD_BATCH_SIZE = 8;

// The minimum energy of the rod beyond a node, as a quadratic in the node's displacement (x) and the rotation (r) of
// the segment before it.
struct SchurComplement {
    mat3 xx;
    mat3 xr;
    mat3 rr;
    vec3 x;
    vec3 r;
};

// A hinge rotates by -(bias + displacement_gain * its node's displacement + rotation_gain * the previous rotation).
struct HingeResponse {
    vec3 bias;
    mat3 displacement_gain;
    mat3 rotation_gain; // symmetric
    vec3 normal;
    float clearance; // as in Load, but measured from the initial guess
};

// A response affects only the correction, which vanishes at the solution, so half floats suffice.
void store_response(uint item, uint node, HingeResponse response) {
    mat3 p = response.displacement_gain, q = response.rotation_gain;
    vec3 bias = clamp(response.bias * CORRECTION_SCALE, -6e4, 6e4);
    SCRATCH(0, item, node) =
        uvec4(packHalf2x16(p[0].xy), packHalf2x16(p[1].xy), packHalf2x16(p[2].xy), packHalf2x16(bias.xy));
    SCRATCH(1, item, node) = uvec4(packHalf2x16(vec2(p[0].z, p[1].z)), packHalf2x16(vec2(p[2].z, bias.z)),
                                   packHalf2x16(q[0].xy), packHalf2x16(q[1].yz));
    SCRATCH(2, item, node) = uvec4(packHalf2x16(q[2].xz), packHalf2x16(response.normal.xy),
                                   floatBitsToUint(vec2(response.normal.z, response.clearance)));
}

HingeResponse unpack_response(uvec4 a, uvec4 b, uvec4 c) {
    vec4 last = vec4(unpackHalf2x16(b.x), unpackHalf2x16(b.y));
    vec2 q0 = unpackHalf2x16(b.z), q1 = unpackHalf2x16(b.w), q2 = unpackHalf2x16(c.x);
    return HingeResponse(vec3(unpackHalf2x16(a.w), last.w) / CORRECTION_SCALE,
                  mat3(unpackHalf2x16(a.x), last.x, unpackHalf2x16(a.y), last.y, unpackHalf2x16(a.z), last.z),
                  mat3(q0, q2.x, q0.y, q1, q2.x, q1.y, q2.y),
                  vec3(unpackHalf2x16(c.y), uintBitsToFloat(c.z)), uintBitsToFloat(c.w));
}

// The gradient of a hinge's bending and twisting energy, and in w a bound on its Hessian. The strain is 4 tan(angle /
// 4) about the axis that takes one material frame to the next, relative to rest.
vec4 compute_hinge_torque(Hinge hinge, vec4 near, vec4 far, vec3 tangent) {
    far = quat_match_hemisphere(far, near);
    vec4 relative = quat_multiply(far, quat_conjugate(near));
    vec3 quarter_tangent = relative.xyz / (1.0 + relative.w);
    vec3 strain = 4.0 * quarter_tangent;
    strain += tangent * ((part.twist_ratio - 1.0) * dot(strain, tangent));
    float squared = dot(quarter_tangent, quarter_tangent);
    vec3 torque = strain + rotate(normalize(near + far), hinge.preload);
    return hinge.stiffness * (1.0 + squared) * vec4(torque, max(part.twist_ratio, 1.0) * (1.0 + 3.0 * squared));
}

mat3 cross_columns(vec3 v, mat3 m) { return mat3(cross(v, m[0]), cross(v, m[1]), cross(v, m[2])); }

// Eliminates a segment and its hinge, so that `schur` starts one node nearer to the root.
void eliminate_segment(inout SchurComplement schur, vec3 edge, vec4 torque, inout HingeResponse response) {
    // The far node's displacement is that of the near node plus rotation × edge.
    mat3 rx = cross_columns(edge, schur.xx) + transpose(schur.xr);
    mat3 rr = schur.rr + cross_columns(edge, transpose(rx)) + transpose(cross_columns(edge, schur.xr));
    vec3 r = schur.r + cross(edge, schur.x);
    // Upper bounds on the geometric stiffness from tension and torque. An overestimate acts only as slight inertia.
    float stiffness = torque.w;
    rr += mat3(length(schur.x) * length(edge) + 0.5 * dot(torque.xyz, torque.xyz) / stiffness + AXIAL_INERTIA);

    mat3 compliance = invert_symmetric(rr + mat3(stiffness));
    response.bias = compliance * (r + torque.xyz);
    response.displacement_gain = compliance * rx;
    response.rotation_gain = compliance * rr;
    mat3 q = response.rotation_gain;
    schur.x -= response.bias * rx;
    schur.r = r - rr * response.bias;
    schur.xx -= transpose(rx) * response.displacement_gain;
    schur.xr = stiffness * transpose(response.displacement_gain);
    schur.rr = stiffness * mat3(q[0].xy, q[2].x, q[0].y, q[1].yz, q[2].x, q[1].z, q[2].z);
}

// Elimination. Both sweeps prefetch the next node, because there are too few threads to hide memory latency.
void sweep_to_root(uint item, uint guide, vec4 root_rotation, vec3 tip, float inverse_length) {
    uint last = part.segment_count;
    SchurComplement schur = SchurComplement(mat3(0.0), mat3(0.0), mat3(0.0), vec3(0.0), vec3(0.0));
    vec3 guess = tip;
    Load load = unpack_load(SCRATCH(0, item, last), SCRATCH(1, item, last), SCRATCH(2, item, last));
    uvec2 hinge = part.hinges.at[get_node_index(guide, last)];
    vec4 rotation = part.rotations.at[get_node_index(guide, last)];
    [[dont_unroll]] for (uint node = last; node > 0; node--) {
        uint next = max(node - 1, 1u);
        uvec4 a = SCRATCH(0, item, next), b = SCRATCH(1, item, next), c = SCRATCH(2, item, next);
        uvec2 next_hinge = part.hinges.at[get_node_index(guide, next)];
        vec4 next_rotation = node > 1 ? part.rotations.at[get_node_index(guide, next)] : root_rotation;

        mat3 spring = mat3(load.stiffness) + outerProduct(load.normal * load.normal_stiffness, load.normal);
        vec3 residual = guess - load.predicted;
        schur.xx += spring;
        schur.x += (spring * residual - load.force) * inverse_length;
        HingeResponse response;
        response.normal = load.normal;
        response.clearance = load.clearance + dot(residual, load.normal);
        vec3 tangent = normalize_or((load.edge + uintBitsToFloat(a.xyz)) * inverse_length, vec3(0.0));
        eliminate_segment(schur, load.edge * inverse_length,
                          compute_hinge_torque(unpack_hinge(hinge), next_rotation, rotation, tangent), response);
        store_response(item, node, response);

        guess -= load.edge;
        load = unpack_load(a, b, c);
        hinge = next_hinge;
        rotation = next_rotation;
    }
}

// Back-substitution. Each hinge uses its node's actual displacement, so that large corrections do not accumulate.
vec3 sweep_to_tip(uint item, uint guide, Similarity root, float inverse_length) {
    vec3 position = root.position, displacement = vec3(0.0), correction = vec3(0.0);
    Penetration deepest = NO_PENETRATION;
    HingeResponse response = unpack_response(SCRATCH(0, item, 1), SCRATCH(1, item, 1), SCRATCH(2, item, 1));
    vec4 rotation = part.rotations.at[get_node_index(guide, 1)];
    vec3 near = load_rest_position(guide, 0), far = load_rest_position(guide, 1);
    [[dont_unroll]] for (uint node = 1; node <= part.segment_count; node++) {
        uint next = min(node + 1, part.segment_count);
        uvec4 a = SCRATCH(0, item, next), b = SCRATCH(1, item, next), c = SCRATCH(2, item, next);
        vec4 next_rotation = part.rotations.at[get_node_index(guide, next)];
        vec3 next_rest = load_rest_position(guide, next);

        correction = correction - response.bias - response.displacement_gain * (displacement * inverse_length)
                     - response.rotation_gain * correction;
        correction = clamp_length(correction, MAX_CORRECTION);
        vec3 rest_edge = (far - near) * root.scale;
        vec3 guess = rotate(rotation, rest_edge);
        rotation = normalize(quat_multiply(vec4(0.5 * correction, 1.0), rotation));
        vec3 edge = rotate(rotation, rest_edge);
        float min_height = dot(guess - displacement, response.normal) - response.clearance;
        if (dot(edge, response.normal) < min_height) {
            rotation = quat_align(rotation, rest_edge, project_edge_above_plane(edge, response.normal, min_height));
            edge = rotate(rotation, rest_edge);
            track_max_penetration(deepest, position + edge, response.normal, min_height - dot(edge, response.normal));
        }
        displacement += edge - guess;
        position += edge;
        part.rotations.at[get_node_index(guide, node)] = rotation;
        POSITION(get_slot(NEXT_STEP), guide, node) = position;

        response = unpack_response(a, b, c);
        rotation = next_rotation;
        near = far;
        far = next_rest;
    }
    resolve_deep_penetration(guide, root.position, deepest);
    return position;
}

void step_guide(uint item, float frame_t) {
    uint guide = item << 2 * part.lod_level;
    Similarity root = interpolate_root(guide, frame_t);
    vec3 root_to_tip = vec3(0.0);
    float total_length = 0.0;
    for (uint first = 1; first <= part.segment_count; first += LOAD_BATCH_SIZE) {
        [[unroll]] for (uint i = 0; i < LOAD_BATCH_SIZE; i++) {
            vec3 edge = uintBitsToFloat(SCRATCH(0, item, min(first + i, part.segment_count)).xyz);
            edge *= float(first + i <= part.segment_count);
            root_to_tip += edge;
            total_length += length(edge);
        }
    }
    if (total_length < MIN_SEGMENT_LENGTH * float(part.segment_count)) {
        reset_guide(guide, root);
        return;
    }
    float inverse_length = float(part.segment_count) / total_length;
    POSITION(get_slot(NEXT_STEP), guide, 0) = root.position;
    ROOT_ROTATION(get_slot(NEXT_STEP), guide) = root.rotation;
    sweep_to_root(item, guide, root.rotation, root.position + root_to_tip, inverse_length);
    reset_if_not_finite(guide, root, sweep_to_tip(item, guide, root, inverse_length));
}

void main() {
    if (!load_step_job()) return;
    float frame_t = instance.steps.at[push.step].end;
    WITH_ITEM(item, count_lod_guides(part.lod_level)) step_guide(item, frame_t);
}

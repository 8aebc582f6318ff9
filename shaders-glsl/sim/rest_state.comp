#version 460
// Computes each guide's rest state. For hold_style (sag-free initialisation), it preloads each hinge with the torque
// that balances the weight beyond it, less the support from the body and the hair beneath, and stiffens the hinges
// until that equilibrium is stable.

#include "lib/prelude.glsl"
#include "sim/contact.glsl"
#include "sim/grid.glsl"
#include "sim/rod.glsl"

layout(local_size_x = SIM_GROUP_SIZE) in;

// Hair that is tangential to the body, within both this many metres and this fraction of its length, rests on other
// hair.
const float MAX_LAYER_THICKNESS = 0.025;
const float LAYER_THICKNESS_PER_LENGTH = 0.12;
// Sine of the maximum angle between a tangential segment and the body.
const float MAX_TANGENTIAL_SINE = 0.45;
// Fraction of its distance from the body that an unsupported node keeps as its standoff.
const float UNLOADED_STANDOFF_FRACTION = 0.7;
// The rest state must be stable under this multiple of its weight.
const float SAFETY_FACTOR = 1.3;
// Minimum stiffness of a hinge per unit of torque on it, in 1/radian.
const float MIN_STIFFNESS_PER_TORQUE = 1.5;
// The same minimum, per segment, inside dense hair, where fibres brace each other. Without it the preloaded roots would
// store enough energy to throw the hair upward when the character jumps.
const float BRACING_PER_SEGMENT = 0.65;
const int MAX_STIFFENING_ITERATIONS = 16;

GroomData groom;
uint guide;
float segment_length; // the mean, in bind space

vec3 load_guide_point(uint node) { return groom.guide_points.at[guide * (part.segment_count + 1) + node]; }

// The segment that ends at `node`, in units of the mean segment length. A reflection negates bind space, which leaves a
// proper rotation.
vec3 get_edge(uint node) {
    return (load_guide_point(node) - load_guide_point(node - 1)) * (sign(part.anchor_now.scale) / segment_length);
}

float get_segment_metres() { return segment_length * abs(part.anchor_now.scale); }

// The body's normal near a node, blended as in find_contact, and its distance in metres. Sets rest.pin inside a pin.
vec4 find_nearest_surface(inout RestNode rest) {
    vec4 nearest = vec4(0.0, 0.0, 0.0, NO_GAP);
    [[dont_unroll]] for (uint index = 0; index < instance.shape_count; index++) {
        ColliderData shape = instance.shapes_now.at[index].shape;
        vec4 sdf;
        if (shape.kind == SHAPE_OBSTACLE
            || !sample_shape_sdf(shape, instance.surface, rest.position - shape.centre, sdf)) {
            continue;
        }
        if (shape.kind == SHAPE_PIN) {
            if (sdf.w <= 0.0) rest.pin = index + 1;
            continue;
        }
        float gap = sdf.w * abs(part.anchor_now.scale);
        vec2 weights = exp(min(vec2(gap - nearest.w, nearest.w - gap), 0.0) / CONTACT_BLEND_DISTANCE);
        nearest = vec4(weights.x * nearest.xyz + weights.y * sdf.xyz, min(nearest.w, gap));
    }
    return vec4(normalize_or(nearest.xyz, vec3(0.0)) * sign(part.anchor_now.scale), nearest.w);
}

// Stores a node's rest state, and adds its weight and support to net_force, the force on the segment before it.
void solve_rest_node(uint node, inout vec3 net_force) {
    RestNode rest = RestNode(load_guide_point(node), CONTACT_MARGIN, 0.0, 0.0, 0);
    uint index = guide * (part.segment_count + 1) + node;
    if (!IS_NULL(groom.guide_pins) && groom.guide_pins.at[index] != 0) rest.pin = PIN_TO_ROOT;
    if (part.volume > 0.0) rest.density = sample_grid(rest.position).density;
    vec4 surface_sdf = find_nearest_surface(rest);
    if (part.holds_style != 0) {
        net_force += instance.style_gravity * (sign(part.anchor_now.scale) * get_node_mass(node));
        float layer_thickness =
            min(MAX_LAYER_THICKNESS, LAYER_THICKNESS_PER_LENGTH * get_segment_metres() * float(part.segment_count));
        layer_thickness *= smoothstep(0.2, 0.5, compute_crowding(rest.density));
        bool is_tangential = abs(dot(get_edge(node), surface_sdf.xyz)) < MAX_TANGENTIAL_SINE;
        if (surface_sdf.w < CONTACT_MARGIN
            || is_tangential && surface_sdf.w < max(layer_thickness, 2.0 * CONTACT_MARGIN)) {
            rest.support = part.solver == SOLVER_ROD ? max(-dot(net_force, surface_sdf.xyz), 0.0) : 0.0;
            rest.standoff = max(surface_sdf.w * (rest.support >= SUPPORT_STEP ? 1.001 : UNLOADED_STANDOFF_FRACTION),
                                CONTACT_MARGIN);
        }
    }
    if (part.solver == SOLVER_VERLET && node < part.segment_count) {
        RestNode next = load_rest_node(guide, node + 1);
        rest.support = next.pin != 0 ? SUPPORT_STEP : next.support + SUPPORT_STEP * sign(next.support);
    }
    uvec4 bits = pack_rest(rest);
    part.rest.at[get_node_index(guide, node)] = bits;
    net_force = rest.pin != 0 ? vec3(0.0) : net_force + surface_sdf.xyz * unpack_rest(bits).support;
}

// The static load on a hinge.
struct HingeLoad {
    vec3 torque;
    float geometric_stiffness; // torque per radian from weight above the hinge; positive is a loss of stiffness
};

void add_segment(inout HingeLoad load, vec3 edge, vec3 force) {
    load.torque += cross(edge, force);
    load.geometric_stiffness -= dot(edge, force);
}

// The clamped root bends over half a segment, so it is twice as stiff.
float compute_hinge_stiffness(uint node, HingeLoad load, float stiffness_per_torque) {
    float ramp = mix(part.stiffness_ramp.x, part.stiffness_ramp.y, float(node - 1) / float(part.segment_count - 1));
    float material_stiffness =
        part.stiffness * ramp * get_force_scale() / square(square(get_segment_metres())) * (node == 1 ? 2.0 : 1.0);
    return clamp(
        max(material_stiffness, stiffness_per_torque * (length(load.torque) + max(load.geometric_stiffness, 0.0))),
        1e-7, 1e7);
}

// During the first pass, part.hinges holds the force on each segment, in m/s², halved to fit half floats.
vec3 load_cached_force(uint node) {
    uvec2 bits = part.hinges.at[get_node_index(guide, node)];
    return vec3(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y).x) * (2.0 * get_force_scale() / get_segment_metres());
}

// Whether the Hessian of the energy at rest is positive definite: every pivot of its block Cholesky factorisation must
// be.
bool is_stable(float stiffness_per_torque) {
    HingeLoad load = HingeLoad(vec3(0.0), 0.0);
    mat3 hessian = mat3(0.0);
    for (uint node = part.segment_count; node > 0; node--) {
        vec3 edge = get_edge(node), force = load_cached_force(node);
        add_segment(load, edge, force);
        float stiffness = compute_hinge_stiffness(node, load, stiffness_per_torque) * min(part.twist_ratio, 1.0);
        hessian +=
            SAFETY_FACTOR * (mat3(dot(force, edge)) - 0.5 * (outerProduct(force, edge) + outerProduct(edge, force)));
        mat3 pivot = mat3(1.0) + hessian / stiffness;
        if (!(pivot[0].x > 0.0 && determinant(mat2(pivot)) > 0.0 && determinant(pivot) > 0.0)) return false;
        // The Schur complement in the hinge's relative rotation, which avoids cancellation at a very stiff hinge.
        mat3 coupling = hessian - make_cross_matrix(0.5 * SAFETY_FACTOR * load.torque);
        hessian -= transpose(coupling) * invert_symmetric(pivot) * coupling / stiffness;
    }
    return true;
}

// The second pass recomputes the forces of the first in full precision, with the final stiffness_per_torque.
void solve_rest_state() {
    float total_length = 0.0;
    for (uint node = 1; node <= part.segment_count; node++) {
        total_length += distance(load_guide_point(node), load_guide_point(node - 1));
    }
    segment_length = max(total_length / float(part.segment_count), MIN_SEGMENT_LENGTH / abs(part.anchor_now.scale));
    part.rest.at[get_node_index(guide, 0)] = pack_rest(RestNode(load_guide_point(0), 0.0, 0.0, 0.0, 0));

    float crowding =
        part.volume > 0.0 ? compute_crowding(sample_grid(load_guide_point(part.segment_count / 4 + 1)).density) : 0.0;
    float stiffness_per_torque =
        max(MIN_STIFFNESS_PER_TORQUE, BRACING_PER_SEGMENT * float(part.segment_count) * crowding);
    bool checks_stability = part.solver == SOLVER_ROD && part.holds_style != 0;
    [[dont_unroll]] for (int pass = checks_stability ? 0 : 1; pass < 2; pass++) {
        vec3 net_force = vec3(0.0);
        HingeLoad load = HingeLoad(vec3(0.0), 0.0);
        [[dont_unroll]] for (uint node = part.segment_count; node > 0; node--) {
            solve_rest_node(node, net_force);
            if (part.solver != SOLVER_ROD) continue;
            add_segment(load, get_edge(node), net_force * (get_force_scale() / get_segment_metres()));
            Hinge hinge =
                unpack_hinge(pack_hinge(Hinge(vec3(0.0), compute_hinge_stiffness(node, load, stiffness_per_torque))));
            hinge.preload = load.torque / hinge.stiffness;
            uvec2 packed_force = uvec2(packHalf2x16(0.5 * net_force.xy), packHalf2x16(0.5 * net_force.zz));
            part.hinges.at[get_node_index(guide, node)] = pass == 0 ? packed_force : pack_hinge(hinge);
        }
        if (pass == 1) break;
        [[dont_unroll]] for (int iteration = 0;
                             iteration < MAX_STIFFENING_ITERATIONS && !is_stable(stiffness_per_torque); iteration++) {
            stiffness_per_torque *= 1.4;
        }
    }
}

void main() {
    load_part_job();
    groom = push.grooms.at[job.index];
    WITH_ITEM(item, part.guide_count) {
        guide = item;
        solve_rest_state();
    }
}

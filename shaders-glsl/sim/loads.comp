#version 460
// The first half of a rod step, with one thread per node: predicts the direction of its segment, and sums the external
// loads on it.

#include "lib/prelude.glsl"
#include "sim/contact.glsl"
#include "sim/forces.glsl"
#include "sim/rod.glsl"

layout(local_size_x = SIM_GROUP_SIZE) in;

// The penalty force is quadratic in the depth, and is 1 g at this depth in metres. Its stiffness starts at zero, so
// intermittent contact does not chatter.
const float CONTACT_DEPTH_AT_1G = 0.00015;
// Depth below the contact plane, in metres, at which a hard constraint stops the node.
const float MAX_PENETRATION = 0.0006;
// Slip per step, in metres, below which friction is static.
const float STATIC_SLIP = 1e-7;
// Below about this slip per step, in metres, friction rises toward twice its value, so that sliding stops without
// creep.
const float CREEP_SLIP = 1e-5;

void add_contact(inout Load load, Contact contact, RestNode rest, vec3 displacement) {
    load.normal = contact.normal;
    load.clearance = contact.gap + MAX_PENETRATION;
    // At rest_depth the penalty force equals the node's rest support.
    float rest_depth = CONTACT_DEPTH_AT_1G * sqrt(rest.support / 9.81);
    float contact_modulus = 9.81 * get_force_scale() / square(CONTACT_DEPTH_AT_1G);
    float depth = rest_depth - contact.gap, start_depth = rest_depth - contact.start_gap;
    float linearisation_depth = clamp(max(depth, start_depth), 0.0, rest_depth + MAX_PENETRATION);
    float stiffness = 2.0 * contact_modulus * linearisation_depth;
    // Damping equal to the stiffness prevents a bounce (Hunt and Crossley 1975).
    vec3 slip = displacement - contact.surface_displacement;
    float normal_displacement = dot(slip, contact.normal);
    slip -= contact.normal * normal_displacement;
    float normal_force = stiffness * (depth - 0.5 * linearisation_depth - normal_displacement);
    float pressure = contact_modulus * square(clamp(start_depth, 0.0, rest_depth + MAX_PENETRATION));
    float slip_length = sqrt(dot(slip, slip) + square(STATIC_SLIP));
    float friction_stiffness =
        min(contact.friction * (1.0 + CREEP_SLIP / (CREEP_SLIP + slip_length)) * pressure / slip_length,
            MAX_FRICTION_STIFFNESS);
    load.force += contact.normal * normal_force - friction_stiffness * slip;
    load.stiffness += friction_stiffness;
    load.normal_stiffness = 2.0 * stiffness - friction_stiffness;
}

void compute_node_load(StepContext context, uint item, uint node) {
    uint guide = item << 2 * part.lod_level, index = get_node_index(guide, node);
    RestNode rest = load_rest_node(guide, node);
    vec3 now = POSITION(get_slot(0), guide, node), before = POSITION(get_slot(1), guide, node);
    vec3 displacement = predict_displacement(now, before);
    vec3 edge = now - POSITION(get_slot(0), guide, node - 1);
    vec3 edge_before = before - POSITION(get_slot(1), guide, node - 1);

    Similarity root = interpolate_root(guide, context.step.end);
    vec4 root_delta = quat_multiply(root.rotation, quat_conjugate(ROOT_ROTATION(get_slot(0), guide)));
    vec3 rest_edge = (rest.position - load_rest_position(guide, node - 1)) * root.scale;
    vec4 rotation =
        quat_align(quat_multiply(root_delta, part.rotations.at[index]), rest_edge, 2.0 * edge - edge_before);
    part.rotations.at[index] = rotation;

    Load load;
    load.edge = rotate(rotation, rest_edge);
    load.predicted = now + displacement;
    Contact contact = find_contact(context.step, rest, now, load.predicted);
    if (instance.shape_count > 0) part.proximity.at[index] = contact.proximity;

    vec3 previous_change = displacement - predict_displacement(before, POSITION(get_slot(2), guide, node));
    previous_change += part.inertia_scale * context.step.previous_inertial_offset;
    // The normal component of an impact would cause a bounce.
    previous_change -=
        contact.normal * (dot(previous_change, contact.normal) * saturate(2.0 - contact.start_gap / MAX_PENETRATION));
    Forces forces = compute_forces(context, rest, now, displacement, normalize_or(edge, vec3(0.0)));
    load.force = forces.acceleration * get_force_scale() + previous_change * (HOUBOLT_WEIGHT / (1.0 + HOUBOLT_WEIGHT));
    load.force = (load.force - part.inertia_scale * context.step.inertial_offset) * get_node_mass(node);
    load.stiffness = get_node_mass(node) * (1.0 + forces.damping * get_force_scale() / instance.step_seconds);
    load.normal = vec3(0.0);
    load.normal_stiffness = 0.0;
    load.clearance = NO_GAP;
    if (rest.pin != 0) {
        load.force += PIN_STIFFNESS * (compute_pin_target(context.step, guide, rest) - load.predicted);
        load.stiffness += PIN_STIFFNESS;
    } else {
        add_contact(load, contact, rest, displacement);
    }
    store_load(item, node, load);
}

void main() {
    if (!load_step_job()) return;
    StepContext context = load_step_context();
    uint guide_count = count_lod_guides(part.lod_level);
    WITH_ITEM(item, guide_count * part.segment_count) {
        compute_node_load(context, item % guide_count, item / guide_count + 1);
    }
}

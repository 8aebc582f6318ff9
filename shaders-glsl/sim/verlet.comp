#version 460
// One Verlet step. A thread traverses its guide once from root to tip, with a sliding window of nodes in registers:
// each new node is integrated and collided, the Gauss-Seidel sweeps of length projection follow one segment apart, and
// the oldest node is stored.

#include "lib/prelude.glsl"
#include "sim/contact.glsl"
#include "sim/forces.glsl"

layout(local_size_x = SIM_GROUP_SIZE) in;

// True if no part has pins or hair-to-hair contact. Without that code, fewer registers raise occupancy.
layout(constant_id = 0) const bool IS_BASIC = false;

const int SWEEP_COUNT = 3;

struct Particle {
    vec3 position;
    float inverse_mass; // 0 for the root and pinned nodes, otherwise 1
    float rest_length;  // of the segment that ends here; negative beyond either end
    vec4 plane;         // normal and offset
};

const vec4 NO_PLANE = vec4(0.0, 0.0, 0.0, -1.0);

// Loaded one node ahead, to hide memory latency.
struct PrefetchedNode {
    uvec4 rest;
    vec3 now;
    vec3 before;
};

PrefetchedNode load_node(uint guide, uint node) {
    uvec4 rest = part.rest.at[get_node_index(guide, node)];
    return PrefetchedNode(rest, POSITION(get_slot(0), guide, node), POSITION(get_slot(1), guide, node));
}

void project_length(inout Particle near, inout Particle far) {
    vec3 edge = far.position - near.position;
    float inverse_mass = near.inverse_mass + far.inverse_mass;
    if (far.rest_length < 0.0 || inverse_mass == 0.0) return;
    vec3 excess = edge * ((1.0 - far.rest_length * inversesqrt(max(dot(edge, edge), 1e-30))) / inverse_mass);
    near.position += near.inverse_mass * excess;
    far.position -= far.inverse_mass * excess;
}

// The pull toward the rest shape and the drag are implicit, so the step is stable at any setting.
vec3 integrate_node(StepContext context, RestNode rest, vec3 now, vec3 before, vec3 tangent, vec3 rest_target,
               float pull, vec3 cancelled_gravity) {
    float h = instance.step_seconds;
    vec3 displacement = predict_displacement(now, before);
    Forces forces = compute_forces(context, rest, now, displacement, tangent);
    vec3 acceleration = forces.acceleration - cancelled_gravity + pull * (rest_target - now - displacement);
    vec3 change = acceleration * (h * h) - part.inertia_scale * context.step.inertial_offset;
    return now + displacement + change / (1.0 + h * (forces.damping + h * pull));
}

// Projects a node out of the shapes, with friction, and stores its contact plane.
void collide_node(StepData step, uint index, RestNode rest, vec3 now, inout Particle particle) {
    Contact contact = find_contact(step, rest, now, particle.position);
    part.proximity.at[index] = contact.proximity;
    particle.plane = vec4(contact.normal, dot(contact.normal, particle.position) - contact.gap);
    if (contact.gap >= 0.0) return;
    vec3 slip = particle.position - now - contact.surface_displacement;
    slip -= contact.normal * dot(slip, contact.normal);
    particle.position -= contact.normal * contact.gap + clamp_length(slip, -contact.gap * contact.friction);
}

// Long-range attachment: rotates `edge` until the next pin is within reach of its end, or at exactly one segment's
// length if the pin is the next node.
vec3 constrain_to_pin(StepData step, uint guide, uint node, vec3 parent, vec3 edge) {
    uint nodes_to_pin = get_nodes_to_pin(load_rest_node(guide, node));
    if (nodes_to_pin == 0) return edge;
    vec3 to_pin = compute_pin_target(step, guide, load_rest_node(guide, node + nodes_to_pin)) - parent;
    vec3 pin_direction = normalize_or(to_pin, vec3(0.0));
    float squared = dot(edge, edge);
    float min_height = (dot(to_pin, to_pin) + squared - squared * float(nodes_to_pin * nodes_to_pin))
                       / max(2.0 * length(to_pin), 1e-9);
    edge = project_edge_above_plane(edge, pin_direction, min_height);
    return nodes_to_pin == 1 ? project_edge_above_plane(edge, -pin_direction, -min_height) : edge;
}

// Follow-the-leader: the length error that the sweeps leave is corrected at the far node alone.
vec3 finalise_node(StepData step, uint guide, uint node, vec3 parent, Particle particle) {
    if (particle.inverse_mass == 0.0) return particle.position;
    vec3 edge = normalize_or(particle.position - parent, vec3(0.0)) * particle.rest_length;
    if (part.has_pins != 0) edge = constrain_to_pin(step, guide, node, parent, edge);
    return parent
           + project_edge_above_plane(edge, particle.plane.xyz, particle.plane.w - dot(particle.plane.xyz, parent));
}

void step_guide(StepContext context, uint guide) {
    Similarity root = interpolate_root(guide, context.step.end);
    vec3 cancelled_gravity =
        part.holds_style != 0 ? rotate(root.rotation, instance.style_gravity * sign(root.scale)) : vec3(0.0);
    vec3 rest_root = load_rest_position(guide, 0);
    vec3 previous_rest = rest_root, previous_now = POSITION(get_slot(0), guide, 0), parent = root.position;
    POSITION(get_slot(NEXT_STEP), guide, 0) = parent;
    ROOT_ROTATION(get_slot(NEXT_STEP), guide) = root.rotation;

    vec3 position_sum = vec3(0.0); // propagates any NaN, which the projections would hide
    PrefetchedNode next = load_node(guide, 1);
    Penetration deepest = NO_PENETRATION;
    Particle window[SWEEP_COUNT + 1];
    [[unroll]] for (int i = 0; i <= SWEEP_COUNT; i++) window[i] = Particle(root.position, 0.0, -1.0, NO_PLANE);
    [[dont_unroll]] for (uint node = 1; node <= part.segment_count + SWEEP_COUNT; node++) {
        [[unroll]] for (int i = SWEEP_COUNT; i > 0; i--) window[i] = window[i - 1];
        window[0].rest_length = -1.0;
        if (node <= part.segment_count) {
            RestNode rest = unpack_rest(next.rest);
            if (IS_BASIC) rest.pin = 0;
            vec3 now = next.now, before = next.before;
            next = load_node(guide, min(node + 1, part.segment_count));
            float pull =
                mix(part.stiffness_ramp.x, part.stiffness_ramp.y, float(node - 1) / float(part.segment_count - 1));
            vec3 tangent = normalize_or(now - previous_now, vec3(0.0));
            vec3 target = rest.pin != 0 ? compute_pin_target(context.step, guide, rest)
                : integrate_node(context, rest, now, before, tangent, apply_similarity(root, rest.position - rest_root),
                                 pull, cancelled_gravity);
            float rest_length = distance(rest.position, previous_rest) * abs(root.scale);
            window[0] = Particle(target, float(rest.pin == 0), rest_length, NO_PLANE);
            if (instance.shape_count > 0 && rest.pin == 0) {
                collide_node(context.step, get_node_index(guide, node), rest, now, window[0]);
            }
            position_sum += target;
            previous_rest = rest.position;
            previous_now = now;
        }
        [[unroll]] for (int i = 0; i < SWEEP_COUNT; i++) project_length(window[i + 1], window[i]);
        if (node > SWEEP_COUNT) {
            parent = finalise_node(context.step, guide, node - SWEEP_COUNT, parent, window[SWEEP_COUNT]);
            POSITION(get_slot(NEXT_STEP), guide, node - SWEEP_COUNT) = parent;
            vec4 plane = window[SWEEP_COUNT].plane;
            track_max_penetration(deepest, parent, plane.xyz, plane.w - dot(plane.xyz, parent));
        }
    }
    resolve_deep_penetration(guide, root.position, deepest);
    reset_if_not_finite(guide, root, parent + position_sum);
}

void main() {
    if (!load_step_job()) return;
    if (IS_BASIC) {
        part.volume = 0.0;
        part.has_pins = 0;
    }
    StepContext context = load_step_context();
    WITH_ITEM(item, count_lod_guides(part.lod_level)) step_guide(context, item << 2 * part.lod_level);
}

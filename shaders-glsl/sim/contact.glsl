// Continuous collision detection for guide nodes, and pin targets. Both solvers use it.

#include "sim/job.glsl"
#include "sim/shape.glsl"

// Minimum distance of guides from the body, in metres, unless they are nearer at rest.
const float CONTACT_MARGIN = 0.001;
// Shapes within this distance of a node, in metres, are recorded, so that rendering can push strands out of them.
const float PROXIMITY_RADIUS = 0.03;
// Where skin bends, a joint's rigid SDF region can cover it. A region that a node penetrates deeper than this, in
// metres, is not recorded, or rendering would pull the interpolated strands out through it.
const float MAX_REGION_PENETRATION = 0.002;
// The normals of shapes whose gaps differ by about this many metres are blended, so that a node in a crease does not
// jitter.
const float CONTACT_BLEND_DISTANCE = 0.0005;
// Penetration after a step, in metres, beyond which a node would tunnel through its contact plane.
const float DEEP_PENETRATION = 0.005;
const float NO_GAP = 1.0;
const int MAX_SWEEP_ITERATIONS = 8;

// The contact plane that a node must be above at the end of the step.
struct Contact {
    vec3 normal;
    float gap;                 // m: above the plane at the end of the node's path, or NO_GAP
    float start_gap;           // m: from the shape at the start of the step
    vec3 surface_displacement; // during the step
    float friction;
    uint proximity;
};

// Conservative advancement: traces `path` in the shape's space until it is within min_distance, so that fast nodes do
// not tunnel. Each iteration advances to the tangent plane, which bounds a convex shape. On return sdf.w is the
// distance from the end of the path to that plane.
bool sweep_shape(ColliderData shape, vec3 start, vec3 path, float min_distance, inout vec4 sdf, bool has_sdf) {
    float t = 0.0;
    [[dont_unroll]] for (int i = 0; i < MAX_SWEEP_ITERATIONS; i++) {
        float approach = -dot(sdf.xyz, path);
        float gap = sdf.w - min_distance;
        if (has_sdf && (gap >= approach * (1.0 - t) || gap < 0.05 * length(path))) break;
        // Outside an SDF region, its surface is several blocks away.
        float advance =
            has_sdf ? gap / approach : instance.surface.at[0].field.cell_size * float(SDF_BLOCK_SIZE) / length(path);
        if (!has_sdf && advance >= 1.0 - t) break;
        t += has_sdf ? advance : max(advance, 1.0 / float(MAX_SWEEP_ITERATIONS));
        has_sdf = sample_shape_sdf(shape, instance.surface, start + path * t, sdf);
    }
    // A plane approximates poorly a shape that moves on by more than its own size. Such a shape pushes the node along
    // its motion or, if it misses the node, makes no contact.
    vec3 remaining_path = path * (1.0 - t);
    float penetration = min_distance - sdf.w - dot(sdf.xyz, remaining_path);
    float size = shape.kind == SHAPE_SDF_REGION ? 0.25 * shape.radius : shape.radius;
    if (penetration > 0.25 * size && sdf.w > min_distance - 0.2 * size) {
        sdf.xyz = normalize(mix(sdf.xyz, -normalize(path), smoothstep(0.25, 1.0, penetration / size)));
    }
    sdf.w += dot(sdf.xyz, remaining_path);
    return has_sdf && (penetration > 0.0 || length(path) < size);
}

Contact find_contact(StepData step, RestNode rest, vec3 from, vec3 to) {
    Contact contact = Contact(vec3(0.0), NO_GAP, NO_GAP, vec3(0.0), 0.0, 0);
    PosedShapeRef shapes = PosedShapeRef(instance.shapes_now);
    float total_weight = 0.0;
    vec2 nearest = vec2(PROXIMITY_RADIUS);
    float min_clearance = PROXIMITY_RADIUS;
    float search_radius = distance(from, to) + PROXIMITY_RADIUS;
    [[dont_unroll]] for (uint index = 0; index < instance.shape_count; index++) {
        vec4 bound = shapes.at[index].bound;
        if (distance(to, bound.xyz) > bound.w + search_radius) continue;
        ColliderData shape = shapes.at[index].shape;
        if (shape.kind == SHAPE_PIN) continue;
        Similarity start = mix_similarities(shapes.at[index].before, shapes.at[index].now, step.start);
        Similarity end = mix_similarities(shapes.at[index].before, shapes.at[index].now, step.end);
        vec3 local = apply_inverse_similarity(start, from);
        vec3 path = apply_inverse_similarity(end, to) - local;
        float scale = abs(end.scale);

        vec4 sdf;
        bool has_sdf = sample_shape_sdf(shape, instance.surface, local, sdf);
        float clearance = has_sdf ? sdf.w * scale : PROXIMITY_RADIUS;
        float sort_distance =
            clearance < -MAX_REGION_PENETRATION && shape.kind == SHAPE_SDF_REGION ? PROXIMITY_RADIUS : clearance;
        if (sort_distance < nearest.x) {
            nearest = vec2(sort_distance, nearest.x);
            contact.proximity = (contact.proximity & 0xff) << 8 | index + 1;
        } else if (sort_distance < nearest.y) {
            nearest.y = sort_distance;
            contact.proximity = contact.proximity & 0xff | index + 1 << 8;
        }
        if (has_sdf) min_clearance = min(min_clearance, clearance + min(dot(sdf.xyz, path), 0.0) * scale);
        float standoff = shape.kind == SHAPE_OBSTACLE ? CONTACT_MARGIN : rest.standoff;
        if (clearance > standoff + 2.0 * length(path) * scale + 4.0 * CONTACT_MARGIN) continue;
        float min_distance = compute_min_distance(shape, instance.surface, rest.position, standoff / scale);
        if (!sweep_shape(shape, local, path, min_distance, sdf, has_sdf)) continue;

        float gap = (sdf.w - min_distance) * scale;
        float previous_weight = exp(min(gap - contact.gap, 0.0) / CONTACT_BLEND_DISTANCE);
        float weight = exp(min(contact.gap - gap, 0.0) / CONTACT_BLEND_DISTANCE);
        contact.normal = previous_weight * contact.normal + rotate(end.rotation, sdf.xyz) * (weight * sign(end.scale));
        contact.surface_displacement = previous_weight * contact.surface_displacement
                                       + weight * (apply_similarity(end, local) - apply_similarity(start, local));
        contact.friction = previous_weight * contact.friction
                           + weight * (shape.kind == SHAPE_SDF_REGION ? part.friction : shape.friction);
        total_weight = previous_weight * total_weight + weight;
        contact.gap = min(contact.gap, gap);
        contact.start_gap = min(contact.start_gap, clearance - min_distance * scale);
    }
    contact.proximity |= uint(max(min_clearance, 0.0) / CLEARANCE_STEP) << 16;
    if (total_weight > 0.0) {
        contact.normal = normalize_or(contact.normal, vec3(0.0));
        contact.surface_displacement /= total_weight;
        contact.friction /= total_weight;
    }
    return contact;
}

// Rotates `edge`, keeping its length, until its component along `normal` is at least min_height, or is maximal.
vec3 project_edge_above_plane(vec3 edge, vec3 normal, float min_height) {
    float height = dot(edge, normal);
    if (height >= min_height) return edge;
    float edge_length = length(edge);
    min_height = min(min_height, edge_length);
    vec3 tangent = normalize_or(edge - normal * height, perpendicular(normal));
    return normal * min_height + tangent * sqrt(max(edge_length * edge_length - min_height * min_height, 0.0));
}

// The node that is deepest below its contact plane after a step.
struct Penetration {
    vec3 position;
    vec3 normal;
    float depth;
};

const Penetration NO_PENETRATION = Penetration(vec3(0.0), vec3(0.0), 0.0);

void track_max_penetration(inout Penetration deepest, vec3 position, vec3 normal, float depth) {
    if (depth > deepest.depth) deepest = Penetration(position, normal, depth);
}

// A collider can move faster than one step propagates a correction along a guide. Then the whole guide is rotated about
// its root, out of the collider.
void resolve_deep_penetration(uint guide, vec3 root, Penetration deepest) {
    if (deepest.depth < DEEP_PENETRATION || part.has_pins != 0) return;
    vec3 arm = deepest.position - root;
    vec4 correction = quat_align(
        QUAT_IDENTITY, arm, project_edge_above_plane(arm, deepest.normal, dot(arm, deepest.normal) + deepest.depth));
    for (uint node = 1; node <= part.segment_count; node++) {
        POSITION(get_slot(NEXT_STEP), guide, node) =
            root + rotate(correction, POSITION(get_slot(NEXT_STEP), guide, node) - root);
        uint index = get_node_index(guide, node);
        if (part.solver == SOLVER_ROD) part.rotations.at[index] = quat_multiply(correction, part.rotations.at[index]);
    }
}

// The position of a pinned node at the end of the step.
vec3 compute_pin_target(StepData step, uint guide, RestNode rest) {
    if (rest.pin == PIN_TO_ROOT) {
        return apply_similarity(interpolate_root(guide, step.end), rest.position - load_rest_position(guide, 0));
    }
    PosedShape posed = instance.shapes_now.at[rest.pin - 1];
    return apply_similarity(mix_similarities(posed.before, posed.now, step.end), rest.position - posed.shape.centre);
}

#version 460
// Poses each instance's mesh (morph targets, then linear blend skinning) and collision shapes in hair space.

#include "lib/prelude.glsl"
#include "sim/job.glsl"

layout(local_size_x = SIM_GROUP_SIZE) in;

mat4x3 load_joint_matrix(uint joint) {
    if (joint >= instance.joint_count) return mat4x3(1.0);
    JointData data = instance.joints.at[joint];
    return mat4x3(data.columns[0].xyz, data.columns[1].xyz, data.columns[2].xyz, data.columns[3].xyz);
}

void pose_vertex(uint vertex) {
    SurfaceData surface = instance.surface.at[0];
    vec3 position = surface.positions.at[vertex];
    for (uint morph = 0; morph < instance.morph_count; morph++) {
        float weight = instance.morph_weights.at[morph];
        if (weight != 0.0) position += weight * surface.morphs.at[morph * instance.vertex_count + vertex];
    }
    mat4x3 skinning = mat4x3(1.0);
    if (!IS_NULL(surface.skins)) {
        VertexSkin skin = surface.skins.at[vertex];
        skinning = skin.weights.x * load_joint_matrix(skin.joints.x);
        [[unroll]] for (int i = 1; i < 4; i++) {
            if (skin.weights[i] != 0.0) skinning += skin.weights[i] * load_joint_matrix(skin.joints[i]);
        }
    }
    position = skinning * vec4(position, 1.0);
    if (!IS_NULL(instance.host_vertices)) {
        uint first = vertex * instance.host_stride;
        vec3 host_position = vec3(instance.host_vertices.at[first], instance.host_vertices.at[first + 1],
                                  instance.host_vertices.at[first + 2]);
        if (is_finite(host_position)) position = host_position;
    }
    instance.vertices.at[vertex] = instance.transform * position;

    mat3 m = instance.transform * mat3(skinning);
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    vec3 normal = cofactors * surface.normals.at[vertex] * sign(dot(m[0], cofactors[0]));
    instance.normals.at[vertex] = normalize_or(normal, vec3(0.0, 1.0, 0.0));
}

// The similarity nearest to the matrix of the shape's joint. A singular matrix gives a tiny positive scale.
Similarity compute_shape_transform(ColliderData shape) {
    mat4x3 joint = load_joint_matrix(shape.joint);
    mat3 m = instance.transform * mat3(joint);
    float det = determinant(m);
    vec3 position = instance.transform * (joint * vec4(shape.centre, 1.0));
    if (abs(det) < 1e-24) return Similarity(QUAT_IDENTITY, position, 1e-8);
    m = mat3(normalize(m[0]), normalize(m[1]), normalize(m[2])) * sign(det);
    return Similarity(quat_from_matrix(m), position, sign(det) * pow(abs(det), 1.0 / 3.0));
}

void pose_shape(uint index) {
    PosedShape posed;
    posed.shape = instance.shapes.at[index];
    posed.padding = uvec2(0);
    bool has_previous = index < instance.previous_shape_count;
    if (has_previous) posed.before = instance.shapes_before.at[index].now;
    if (posed.shape.kind == SHAPE_OBSTACLE) {
        vec3 local_axis = vec3(0.0, length(posed.shape.half_axis), 0.0);
        vec4 rotation =
            quat_align(has_previous ? posed.before.rotation : QUAT_IDENTITY, local_axis, posed.shape.half_axis);
        posed.now = Similarity(rotation, posed.shape.centre, 1.0);
        posed.shape.half_axis = local_axis;
    } else {
        posed.now = compute_shape_transform(posed.shape);
    }
    if (!has_previous) posed.before = posed.now;
    // Doubled, because a step may end slightly after the frame.
    float sweep_margin = 2.0 * distance(posed.before.position, posed.now.position);
    float radius = (posed.shape.radius + length(posed.shape.half_axis)) * abs(posed.now.scale);
    posed.bound = vec4(posed.now.position, radius + sweep_margin);
    instance.shapes_now.at[index] = posed;
}

void main() {
    load_instance_job();
    WITH_ITEM(vertex, instance.vertex_count) pose_vertex(vertex);
    WITH_ITEM(index, instance.shape_count) pose_shape(index);
}

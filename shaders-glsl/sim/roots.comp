#version 460
// Computes each guide's root transform from its triangle of the posed mesh.

#include "lib/prelude.glsl"
#include "sim/job.glsl"
#include "sim/skin.glsl"

layout(local_size_x = SIM_GROUP_SIZE) in;

// An orthonormal frame: first edge, bitangent, normal. Returns false for a degenerate triangle.
bool compute_triangle_frame(mat3 triangle, out mat3 axes) {
    vec3 tangent = normalize_or(triangle[1] - triangle[0], vec3(0.0));
    vec3 normal = cross(tangent, normalize_or(triangle[2] - triangle[0], vec3(0.0)));
    float sine = length(normal);
    normal /= max(sine, 1e-30);
    axes = mat3(tangent, cross(normal, tangent), normal);
    return sine > 1e-4;
}

// The least-squares rotation from `rest` to `posed`, which favours no edge under shear.
vec4 fit_triangle_rotation(mat3 rest, mat3 posed, vec4 fallback) {
    mat3 from, to;
    bool has_area = compute_triangle_frame(rest, from);
    if (!compute_triangle_frame(posed, to) || !has_area) return fallback;
    vec2 cos_sin = vec2(0.0);
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec2 a = ((rest[(i + 1) % 3] - rest[i]) * from).xy, b = ((posed[(i + 1) % 3] - posed[i]) * to).xy;
        cos_sin += vec2(dot(a, b), a.x * b.y - a.y * b.x);
    }
    cos_sin = normalize_or(vec3(cos_sin, 0.0), vec3(1.0, 0.0, 0.0)).xy;
    return quat_from_matrix(to * mat3(cos_sin.x, cos_sin.y, 0.0, -cos_sin.y, cos_sin.x, 0.0, 0.0, 0.0, 1.0)
                            * transpose(from));
}

void main() {
    load_part_job();
    GroomData groom = push.grooms.at[job.index];
    float scale = part.anchor_now.scale;
    WITH_ITEM(guide, part.guide_count) {
        SurfacePointData surface_point = groom.surface_points.at[groom.guide_strands.at[guide]];
        uvec3 triangle = instance.surface.at[0].triangles.at[surface_point.triangle];
        mat3 rest = load_rest_corners(instance.surface, triangle);
        mat3 posed = load_corners(Vec3Ref(instance.vertices), triangle);
        vec4 rotation = fit_triangle_rotation(rest * sign(scale), posed, part.anchor_now.rotation);
        vec3 surface_offset =
            groom.guide_points.at[guide * (part.segment_count + 1)] - rest * get_barycentrics(surface_point);
        part.roots_now.at[guide] = Similarity(
            rotation, posed * get_barycentrics(surface_point) + rotate(rotation, surface_offset * scale), scale);
    }
}

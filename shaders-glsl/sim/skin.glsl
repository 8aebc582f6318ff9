// Points on the character's mesh.

#include "lib/groom.h"
#include "sim/shape.h"

// A triangle's corners as columns, so that the product with barycentric coordinates is a point on it.
mat3 load_corners(Vec3Ref vertices, uvec3 triangle) {
    return mat3(vertices.at[triangle.x], vertices.at[triangle.y], vertices.at[triangle.z]);
}

mat3 load_rest_corners(SurfaceDataRef surface, uvec3 triangle) {
    Vec3Ref vertices = surface.at[0].positions;
    return load_corners(vertices, triangle);
}

vec3 get_barycentrics(SurfacePointData point) { return vec3(1.0 - point.weights.x - point.weights.y, point.weights); }

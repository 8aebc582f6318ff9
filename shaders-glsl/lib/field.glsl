// Samples a signed distance field.

#include "lib/field.h"
#include "lib/math.glsl"

// xyz is the unit gradient, and w the trilinear distance. Outside the grid, the distance to the grid is added.
vec4 sample_field(Field field, vec3 point) {
    if (IS_NULL(field.values)) return vec4(0.0, 1.0, 0.0, 1e9);
    vec3 unclamped = (point - field.origin) / field.cell_size;
    vec3 clamped = clamp(unclamped, vec3(0.0), vec3(field.size - 1));
    uvec3 base = min(uvec3(clamped), field.size - 2);
    vec3 t = clamped - vec3(base);
    uint row_stride = field.size.x;
    uint slice_stride = row_stride * field.size.y;
    uvec4 edge_starts = base.x + base.y * row_stride + base.z * slice_stride +
                        uvec4(0, row_stride, slice_stride, row_stride + slice_stride);
    vec4 start_values, deltas;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        uint first_word = field.values.at[edge_starts[i] / 2], second_word = field.values.at[(edge_starts[i] + 1) / 2];
        vec2 pair = unpackHalf2x16(edge_starts[i] % 2 == 0 ? first_word : first_word >> 16 | second_word << 16);
        start_values[i] = pair.x;
        deltas[i] = pair.y - pair.x;
    }
    vec4 edges = start_values + deltas * t.x;
    vec2 faces = mix(edges.xz, edges.yw, t.y);
    vec2 slope_x = mix(deltas.xz, deltas.yw, t.y), slope_y = edges.yw - edges.xz;
    vec3 gradient = vec3(mix(slope_x.x, slope_x.y, t.z), mix(slope_y.x, slope_y.y, t.z), faces.y - faces.x);
    float grid_distance = distance(unclamped, clamped) * field.cell_size;
    return vec4(normalize_or(gradient, vec3(0.0, 1.0, 0.0)), mix(faces.x, faces.y, t.z) + grid_distance);
}

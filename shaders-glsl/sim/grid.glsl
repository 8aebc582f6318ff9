// The contact grid, for hair-to-hair interaction (after Petrovic et al. 2005). It moves with the head, so that it is
// invariant under rigid motion, and it wraps around, so that hair never leaves it.

#include "sim/job.glsl"

// Sums are integers in units of this volume fraction, so the order of the atomics does not matter.
const float DENSITY_STEP = 1.0 / 4194304.0;
// Keeps stored densities well within the range of a half float.
const float DENSITY_SCALE = 256.0;

struct GridSample {
    float density; // volume fraction of hair
    vec3 velocity; // of that hair, in bind space
    vec3 gradient; // of log(density), per cell
};

// A node's path through a step, in bind space.
struct GridPath {
    vec3 end;
    vec3 velocity;
};

GridPath compute_grid_path(Similarity start, Similarity end, vec3 from, vec3 to) {
    vec3 local = apply_inverse_similarity(end, to);
    return GridPath(local + instance.grid_pivot,
                    (local - apply_inverse_similarity(start, from)) / instance.step_seconds);
}

Similarity interpolate_grid_transform(float frame_t) {
    return mix_similarities(instance.grid_before, instance.grid_now, frame_t);
}

uint get_cell_index(ivec3 cell) {
    uvec3 wrapped = uvec3(cell) % CONTACT_GRID_SIZE;
    return (wrapped.z * CONTACT_GRID_SIZE + wrapped.y) * CONTACT_GRID_SIZE + wrapped.x;
}

// The index of one of the eight cells around `point`, and its trilinear weight.
uint get_corner_cell(vec3 point, int corner, out float weight) {
    vec3 grid_position = point / instance.grid_cell_size;
    ivec3 offset = ivec3(corner, corner >> 1, corner >> 2) & 1;
    vec3 axis_weights = mix(1.0 - fract(grid_position), fract(grid_position), bvec3(offset));
    weight = axis_weights.x * axis_weights.y * axis_weights.z;
    return get_cell_index(ivec3(floor(grid_position)) + offset);
}

// The index of the first sum of this step, or with step_offset = 1 of the next step.
uint get_sums_offset(uint step_offset) {
    return (instance.grid_parity + push.step + step_offset) % 2 * 2 * CONTACT_GRID_CELL_COUNT;
}

uint64_t pack_sums(vec2 values) { return pack_signed_pair(ivec2(round(values / DENSITY_STEP))); }

vec2 unpack_sums(uint64_t word) { return vec2(unpack_signed_pair(unpackUint2x32(word))) * DENSITY_STEP; }

GridSample sample_grid(vec3 point) {
    vec4 moments = vec4(0.0);
    vec3 gradient = vec3(0.0);
    [[unroll]] for (int corner = 0; corner < 8; corner++) {
        float weight;
        uvec4 cell = instance.grid.at[get_corner_cell(point, corner, weight)];
        moments += weight * vec4(unpackHalf2x16(cell.x), unpackHalf2x16(cell.y));
        gradient += weight * vec3(unpackHalf2x16(cell.z), unpackHalf2x16(cell.w).x);
    }
    float inverse_density = 1.0 / max(moments.x, 1e-4);
    return GridSample(moments.x / DENSITY_SCALE, moments.yzw * inverse_density, gradient * inverse_density);
}

// From 0 for an isolated strand to 1 inside dense hair.
float compute_crowding(float density) { return density / (density + 0.003); }

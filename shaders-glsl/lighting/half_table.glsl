// Trilinear lookup in 3D tables of half floats.

struct Float8 {
    vec4 low;
    vec4 high;
};

uvec2 pack_half4(vec4 v) { return uvec2(packHalf2x16(v.xy), packHalf2x16(v.zw)); }

vec4 unpack_half4(uvec2 bits) { return vec4(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y)); }

uvec4 pack_half8(vec4 low, vec4 high) { return uvec4(pack_half4(low), pack_half4(high)); }

// The eight entries around a position in a 3D table.
struct TrilinearStencil {
    uint first_index;
    uvec3 strides;
    vec3 fraction;
};

// Entries lie at integer coordinates, and addressing clamps to the edge.
TrilinearStencil make_trilinear_stencil(vec3 position, uvec3 size) {
    position = clamp(position, vec3(0.0), vec3(size) - 1.0);
    uvec3 corner = uvec3(position), strides = uvec3(1, size.x, size.x * size.y);
    uint first_index = corner.x + corner.y * strides.y + corner.z * strides.z;
    return TrilinearStencil(first_index, strides * uvec3(lessThan(corner + 1, size)), position - corner);
}

uint get_corner_index(TrilinearStencil stencil, uint corner) {
    return stencil.first_index + (corner & 1) * stencil.strides.x + (corner >> 1 & 1) * stencil.strides.y +
           (corner >> 2) * stencil.strides.z;
}

float get_corner_weight(TrilinearStencil stencil, uint corner) {
    vec3 weights = mix(1.0 - stencil.fraction, stencil.fraction, bvec3(corner & 1, corner & 2, corner & 4));
    return weights.x * weights.y * weights.z;
}

Float8 sample_trilinear(Uvec4Ref table, TrilinearStencil stencil) {
    Float8 sum = Float8(vec4(0.0), vec4(0.0));
    [[unroll]] for (uint corner = 0; corner < 8; corner++) {
        uvec4 bits = table.at[get_corner_index(stencil, corner)];
        sum.low += get_corner_weight(stencil, corner) * unpack_half4(bits.xy);
        sum.high += get_corner_weight(stencil, corner) * unpack_half4(bits.zw);
    }
    return sum;
}

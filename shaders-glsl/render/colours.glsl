// Shades the visible rungs before rasterisation, and finds each tile's colour exponent.

#include "lib/prelude.glsl"
#include "render/oit_buffer.glsl"
#include "render/rung_colour.glsl"
#include "render/tasks.glsl"
#include "style/lod_error.glsl"

// Raises the exponents of the tiles that the rung's two segments can touch.
void raise_exponents(Batch batch, Rung rung, uint lane, bool has_positions, vec3 position, vec3 colour) {
    PartData part = get_part(batch);
    vec2 min_pixel = vec2(INFINITE_DISTANCE), max_pixel = vec2(-INFINITE_DISTANCE);
    // Without its neighbours' positions, a rung assumes segments of three times the mean length.
    float radius = has_positions ? rung_positions[lane].w
                                 : 3.0 * get_strand_length(part.lod_error) * part.motion.scale / float(batch.cluster.segments);
    [[unroll]] for (uint i = 0; i < 3; i++) {
        if (has_positions) position = rung_positions[lane + (i == 1 ? uint(rung.has_next) : i == 2 ? -uint(rung.has_previous) : 0)].xyz;
        vec4 clip = push.view.at[0].clip_from_eye * vec4(batch.draw.origin + position, 1.0);
        vec2 pixel = clip.w > 0.0 ? to_screen(clip).xy : vec2(0.0);
        float margin = clip.w > 0.0 ? 2.0 + 2.0 * radius * push.focal_pixels / clip.w : INFINITE_DISTANCE;
        min_pixel = min(min_pixel, pixel - margin);
        max_pixel = max(max_pixel, pixel + margin);
    }
    uvec2 min_tile = uvec2(clamp(min_pixel, vec2(0.0), vec2(push.size - 1))) >> EXPONENT_TILE_SHIFT;
    uvec2 max_tile = uvec2(clamp(max_pixel, vec2(0.0), vec2(push.size - 1))) >> EXPONENT_TILE_SHIFT;
    uint exponent = floatBitsToUint(max3(colour)) >> 23;
    for (uint y = min_tile.y; y <= max_tile.y; y++) {
        for (uint x = min_tile.x; x <= max_tile.x; x++) {
            // A stale read can only be too low, and saves most of the atomics.
            uint index = get_exponent_index(uvec2(x, y));
            if (exponent > push.view.at[0].exponents.at[index]) atomicMax(push.view.at[0].exponents.at[index], exponent);
        }
    }
}

void process_batch(Batch batch, Rung rung, uint lane) {
    bool has_positions = is_deformed(get_part(batch)) || !shades_on_source_curve(batch);
    if (has_positions) evaluate_rungs(batch, rung, lane);
    if (!rung.is_drawn || lane > SEGMENTS_PER_BATCH) return;
    vec3 position;
    vec3 colour = compute_rung_colour(batch, rung, lane, position);
    if (!uses_other_shading_mode()) push.view.at[0].colours.at[batch.cluster.first_rung + rung.index] = pack_colour(colour);
    raise_exponents(batch, rung, lane, has_positions, position, colour);
}

void main() {
    // Only one of the rasteriser's pipelines gets workgroups.
    if (gl_WorkGroupID == uvec3(0) && gl_LocalInvocationIndex == 0) {
        if (uses_other_shading_mode()) push.indirect_args.at[0].inline_groups = push.indirect_args.at[0].groups;
        else push.indirect_args.at[0].precomputed_groups = push.indirect_args.at[0].groups;
    }
    process_task();
}

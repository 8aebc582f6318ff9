// Projects the rungs of a batch and computes their OIT weight, LOD weight and motion, for both rasterisers.

#include "render/oit_buffer.glsl"
#include "render/rung_colour.glsl"
#include "tuning/opacity_maps.h"
#include "render/occlusion_lod.glsl"

shared float lod_optical_depths[CLUSTER_SIZE];

// A projected rung.
struct RungVertex {
    vec4 clip;
    vec3 colour;    // premultiplied by `weight`, so that an occluded rung does not darken its segments
    float weight;   // OIT weight: transmittance to the eye, apart from the strands in a `ViewStrandMap`
    float lod_weight;  // of the segment that starts here; zero if none is drawn
    float width;    // pixels, times w
    vec2 screen_tangent;   // unit, along the strand
    vec2 motion;    // pixels, to its position in the previous frame
    float light_side; // component of the light direction across the ribbon, -1 to 1
};

// The optical depth that the density grids contribute to the OIT weight. A per-strand jitter hides the edges of the tiles.
float sample_grid_optical_depth(Draw draw, uint strand, vec2 pixel, float view_z) {
    uint bits = hash(strand);
    vec2 jitter = vec2(to_signed_fraction(bits), to_signed_fraction(bits << 16));
    float weight = draw.strand_map.weight;
    float optical_depth = sample_view_optical_depth(draw.map, pixel, jitter, view_z);
    optical_depth = mix(optical_depth, CULLED_OPTICAL_DEPTH * saturate(optical_depth + 1.0 - OPTICAL_DEPTHS[OPACITY_SAMPLE_COUNT - 1]), weight);
    if (draw.map.first_others_tile == 0) return optical_depth;
    draw.map.first_tile = draw.map.first_others_tile;
    return optical_depth + weight * sample_view_optical_depth(draw.map, pixel, jitter, view_z);
}

// Sets `weight` and `lod_weight`, and premultiplies the colour. Call it in uniform control flow.
void compute_rung_weights(Batch batch, Rung rung, uint lane, inout RungVertex vertex) {
    bool starts_segment = rung.is_drawn && rung.has_next && lane <= SEGMENTS_PER_BATCH;
    vertex.weight = 1.0;
    vertex.lod_weight = float(starts_segment);
    if (IS_OPAQUE || DEBUG == DEBUG_GUIDES) return;

    float offset = get_sample_offset(get_part(batch).groom, rung.strand, float(rung.number), batch.cluster.segments);
    // At the end of a run, the only adjacent segment is extrapolated.
    bool is_ahead = offset > 0.0 ? rung.has_next : !rung.has_previous;
    vec3 position = rung_positions[lane].xyz, neighbour = rung_positions[min(is_ahead ? lane + 1 : lane - 1, CLUSTER_SIZE - 1)].xyz;
    position = batch.draw.origin + mix(position, neighbour, is_ahead ? offset : -offset);
    vec4 clip = push.view.at[0].clip_from_eye * vec4(position, 1.0);
    float view_z = dot(position, push.view.at[0].forward);
    float optical_depth = clip.w > 0.0 ? sample_grid_optical_depth(batch.draw, rung.strand, to_screen(clip).xy, view_z) : 0.0;
    vertex.weight = max(exp(-optical_depth), MIN_OIT_WEIGHT * push.weight_scale) * push.weight_scale;
    vertex.colour *= vertex.weight;
    lod_optical_depths[lane] = clip.w > 0.0 ? sample_lod_optical_depth(batch.draw, to_screen(clip).xy, view_z) : 0.0;
    barrier();
    float transmittance = exp(-min(lod_optical_depths[lane], lod_optical_depths[lane + uint(starts_segment)]));
    vertex.lod_weight *= compute_lod_weight(rank(rung.strand), attenuate_keep_fraction(batch.draw, transmittance));
}

// Call it in uniform control flow.
RungVertex project_rung(Batch batch, Rung rung, uint lane) {
    evaluate_rungs(batch, rung, lane);
    RungVertex vertex;
    vec3 shaded_position;
    if (HAS_PRECOMPUTED_COLOURS) vertex.colour = unpack_colour(UintRef(push.view.at[0].colours).at[batch.cluster.first_rung + rung.index]);
    else vertex.colour = rung.is_drawn ? compute_rung_colour(batch, rung, lane, shaded_position) : vec3(0.0);
    ViewData view = push.view.at[0];
    PartData part = get_part(batch);
    vec3 position = rung_positions[lane].xyz;
    vec4 clip = vertex.clip = view.clip_from_eye * vec4(batch.draw.origin + position, 1.0);
    vertex.width = rung_positions[lane].w * push.focal_pixels;
    vertex.motion = vec2(0.0);
    vertex.light_side = 0.0;
    compute_rung_weights(batch, rung, lane, vertex);
    if (!rung.is_drawn) return vertex;

    // The derivative of the projection, which also holds behind the eye. It vanishes for a strand seen end-on.
    vec4 clip_tangent = view.clip_from_eye * vec4(compute_tangent_and_angle(rung, lane).xyz, 0.0);
    vec2 screen_tangent = (clip_tangent.xy * clip.w - clip.xy * clip_tangent.w) * vec2(push.size);
    vertex.screen_tangent = normalize_or(vec3(screen_tangent, 0.0), vec3(1.0, 0.0, 0.0)).xy;

    if (!IS_OPAQUE && vertex.width > clip.w) {
        vec2 light = (view.clip_from_eye * vec4(compute_key_light_direction(view.lighting, part, position), 0.0)).xy;
        light *= 0.5 * vec2(push.size) / push.focal_pixels;
        vertex.light_side = clamp(dot(light, vec2(-vertex.screen_tangent.y, vertex.screen_tangent.x)), -1.0, 1.0);
    }
    if (WRITES_MOTION && DEBUG != DEBUG_GUIDES) {
        GuideBinding binding = load_guide_binding(part.groom, part.previous_motion, rung.strand);
        float point_coordinate = get_point_coordinate(part.groom, rung.number, batch.cluster.segments);
        vec3 previous = evaluate_strand(part.groom, part.previous_motion, rung.strand, binding, point_coordinate).xyz;
        vec4 previous_clip = view.previous_clip_from_eye * vec4(batch.draw.previous_origin + previous, 1.0);
        if (min(clip.w, previous_clip.w) > 0.0) vertex.motion = to_screen(previous_clip).xy - to_screen(clip).xy;
    }
    return vertex;
}

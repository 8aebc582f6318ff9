// Shadows from the strands themselves: a deep opacity map that subdivides the texels of a light's deep shadow map.

#include "lighting/deep_shadow.glsl"
#include "lighting/opacity_map.glsl"

// The sums of the colour table: weight, then transmittance times weight.
const float LIT_COLOUR_FIXED_POINT_SCALE = 4096.0;

// One light's maps of one island.
struct ShadowMaps {
    uint light;
    LightData source;
    ShadowProjection projection;
    StrandShadowMap strands;
};

ShadowMaps load_shadow_maps(LightingData lighting, uint island, uint light) {
    uint index = island * lighting.light_count + light;
    return ShadowMaps(light, lighting.lights.at[index], ShadowProjectionRef(lighting.shadow_projections).at[index],
                      lighting.strand_shadows.at[index]);
}

// Metres from the start of the map's range, and back.
float decode_shadow_depth(ShadowProjection projection, float code) { return code * (projection.range / (MAX_SHADOW_DISTANCE_CODE - 1.0)); }

float encode_shadow_depth(ShadowProjection projection, float depth) { return depth * ((MAX_SHADOW_DISTANCE_CODE - 1.0) / projection.range); }

// Metres that a strand shadow texel spans at `depth`.
float compute_shadow_texel_size(ShadowMaps maps, float depth) {
    float distance = maps.source.is_sun != 0 ? 1.0 : max(maps.projection.near + depth, 1e-3 * maps.projection.range);
    return distance * inversesqrt(dot(maps.projection.right, maps.projection.right)) / maps.strands.scale;
}

// Thin layers follow the quad's front, and the others the optical depth in the density grid, so that the layers resolve
// the lit surface however far a ray then runs through hair.
float compute_shadow_layer(LightingData lighting, ShadowMaps maps, uvec2 quad, float depth, float front) {
    uvec2 texel = min(uvec2(vec2(2 * quad + 1) / maps.strands.scale), maps.projection.resolution - 1);
    float sample_coordinate =
        evaluate_shadow_texel(lighting, maps.projection, maps.light, texel, encode_shadow_depth(maps.projection, depth)).sample_coordinate;
    float offset = (depth - front) / compute_shadow_texel_size(maps, front), behind = max(offset, 0.0);
    const float GRID_LAYER_COUNT = float(OPACITY_LAYER_COUNT) - 1.0 - SHADOW_FRONT_LAYER_COUNT;
    return compute_front_layer(offset) + SHADOW_FRONT_LAYER_COUNT * behind / (behind + SHADOW_FRONT_LAYER_TEXELS) +
           GRID_LAYER_COUNT * saturate(sample_coordinate / 12.0);
}

struct StrandShadow {
    float optical_depth;        // of the filtered transmittance
    float mean_optical_depth;   // of the same texels
    float optical_depth_behind; // from the point to the end of the map
};

// `projected` is from `project_to_shadow_map`. `own_width` is that of the strand at the point, in metres, whose own
// coverage is taken out. `jitter` is a point of the unit disc, which samples the light's size.
StrandShadow sample_strand_shadow(LightingData lighting, ShadowMaps maps, vec3 projected, float own_width, vec2 jitter) {
    StrandOpacityMap map = maps.strands.map;
    float depth = decode_shadow_depth(maps.projection, projected.z), texel_size = compute_shadow_texel_size(maps, depth);
    vec2 max_texel = vec2(2 * map.size) - 1.001;
    vec2 position = clamp((projected.xy + 0.5) * maps.strands.scale - 0.5, vec2(0.0), max_texel);
    if (maps.source.radius > 0.0 && jitter != vec2(0.0)) {
        // Percentage-closer soft shadows (Fernando 2005), with the blockers halfway to the front.
        float angular_radius = maps.source.radius / (maps.source.is_sun != 0 ? 1.0 : max(maps.projection.near + depth, maps.source.radius));
        vec2 texels_per_metre = jitter * (0.5 * angular_radius / texel_size);
        // The blocker search is one more sample, as far out as a blocker at the start of the range would reach.
        vec2 search_position = clamp(position + texels_per_metre * depth, vec2(0.0), max_texel);
        float front = min(load_front(map, get_quad_index(map, uvec2(position + 0.5))),
                          load_front(map, get_quad_index(map, uvec2(search_position + 0.5))));
        position = clamp(position + texels_per_metre * max(depth - front, 0.0), vec2(0.0), max_texel);
    }
    float own = compute_own_optical_depth(own_width / texel_size);
    vec3 sum = vec3(0.0);
    [[unroll]] for (uint corner = 0; corner < 4; corner++) {
        uvec2 texel = uvec2(position) + uvec2(corner & 1, corner >> 1);
        vec2 weights = 1.0 - abs(position - texel);
        uint quad = get_quad_index(map, texel);
        OpacityLayer layer = load_opacity_layer(map, quad, texel, compute_shadow_layer(lighting, maps, texel >> 1, depth, load_front(map, quad)));
        float optical_depth = min(layer.in_front + max(layer.within - own, 0.0) * layer.fraction, 60.0);
        sum += weights.x * weights.y * vec3(exp(-optical_depth), optical_depth, load_running_sum(map, quad, texel, OPACITY_LAYER_COUNT - 1));
    }
    return StrandShadow(max(-log(sum.x), 0.0), sum.y, max(sum.z - sum.y - own, 0.0));
}

// The mean transmittance of a fibre in the lit hair along the ray, tending to `prior` where there is little hair.
vec3 sample_lit_colour(ShadowMaps maps, vec2 deep_shadow_texel, vec3 prior) {
    vec2 position = clamp(deep_shadow_texel, 0.0, maps.projection.resolution - 1.001);
    vec4 sum = 0.02 * LIT_COLOUR_FIXED_POINT_SCALE * vec4(1.0, prior);
    [[unroll]] for (uint corner = 0; corner < 4; corner++) {
        uvec2 texel = uvec2(position) + uvec2(corner & 1, corner >> 1);
        vec2 weights = 1.0 - abs(position - texel);
        sum += weights.x * weights.y * vec4(Uvec4Ref(maps.strands.colours).at[texel.y * maps.projection.resolution + texel.x]);
    }
    return sum.yzw / sum.x;
}

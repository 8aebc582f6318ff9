// Lookups in the lighting volumes.

#include "lighting/density.glsl"
#include "lighting/half_table.glsl"
#include "lighting/strand_shadow.glsl"

// The hair around a point, as a participating medium.
struct MediumSample {
    float cell_optical_depth;        // across one cell
    float cell_optical_depth_behind; // the same, DENSITY_BEHIND_OFFSET cells further from the eye
    float brick_optical_depth;       // across one brick
    vec3 mean_tangent;               // shorter where fibres are not aligned
    float sky_visibility;            // the fraction of the sky that is directly visible
    vec3 bent_normal;                // the mean visible direction, times sky_visibility
    float sky_transmittance;         // sky_visibility, plus light that is scattered forward through hair
    vec3 sky_radiance;               // the mean weighted by that transmittance, relative to the sky's gain
    float log_resolution;            // of the grid: 0 for the finest
    float cell_size;                 // m
    float sky_occlusion;             // the fraction of the sky that colliders block
    vec3 fibre_transmittance;        // the mean over the surrounding fibres, of one chord
    TrilinearStencil stencil;        // into the volumes
};

// One light at a point.
struct ShadowSample {
    float optical_depth;          // from the light to the point: from the strands if the island is near
    float mean_optical_depth;     // the same, filtered linearly and not as transmittance
    float grid_optical_depth;     // the same, from the density grid
    float optical_depth_behind;   // from the point to the end of the ray, from the density grid
    float strand_optical_depth_behind;
    float strand_weight;          // 0 where there is no strand shadow map, to 1
    float texel_size;             // m, of that map, or else of a cell
    float visibility;             // the fraction of the light that no occluder blocks
    vec3 fibre_transmittance;     // the mean over the fibres that the light has passed, of one chord
    float mean_transmittance;     // forward transmittance, averaged over the nearest bricks
    float in_scattering;          // radiance from the lit hair around the point
    vec3 in_scattering_moment;    // its mean direction, times in_scattering
};

// The mean of dot(tangent, v)² over the medium's fibres.
float compute_alignment(MediumSample medium, vec3 v) {
    return square(dot(medium.mean_tangent, v)) +
           saturate(1.0 - dot(medium.mean_tangent, medium.mean_tangent)) * dot(v, v) / 3.0;
}

TrilinearStencil make_brick_stencil(DensityGrid grid, vec3 position) {
    TrilinearStencil stencil =
        make_trilinear_stencil((position - grid.origin) / (4.0 * grid.cell_size) - 0.5, grid.size);
    stencil.first_index += grid.first_brick;
    return stencil;
}

MediumSample sample_medium(LightingData lighting, uint island, vec3 position, vec3 to_eye, vec3 own_transmittance) {
    DensityGrid grid = lighting.grids.at[island];
    MediumSample medium;
    medium.stencil = make_brick_stencil(grid, position);
    Float8 entry = sample_trilinear(Uvec4Ref(lighting.medium_volume), medium.stencil);
    vec4 ambient = sample_trilinear(Uvec4Ref(lighting.ambient_volume), medium.stencil).low;

    vec3 grid_position = (position - grid.origin) / grid.cell_size;
    medium.cell_optical_depth = sample_cell_optical_depth(grid, grid_position);
    medium.cell_optical_depth_behind = sample_cell_optical_depth(grid, grid_position - DENSITY_BEHIND_OFFSET * to_eye);
    medium.brick_optical_depth = entry.low.w;
    medium.mean_tangent = entry.low.xyz;
    medium.sky_visibility = entry.high.x;
    medium.bent_normal = entry.high.yzw;
    medium.sky_transmittance = ambient.w;
    medium.sky_radiance = ambient.rgb / max(ambient.w, 1e-5);
    medium.log_resolution = lighting.islands.at[island].log_resolution;
    medium.cell_size = grid.cell_size;
    vec4 colour = vec4(0.0);
    [[unroll]] for (uint corner = 0; corner < 8; corner++) {
        uvec2 bits = Uvec2Ref(lighting.colour_volume).at[get_corner_index(medium.stencil, corner)];
        colour += get_corner_weight(medium.stencil, corner) * unpack_half4(bits);
    }
    medium.sky_occlusion = colour.w;
    medium.fibre_transmittance = min((colour.rgb + 0.01 * own_transmittance) / (entry.low.w + 0.01), 1.0);
    return medium;
}

// The shadow of an island's own hair and of occluders, without the fields that come from the volumes. For `own_width` and
// `jitter` see `sample_strand_shadow`. `fibre_transmittance` is that of the hair around the point.
ShadowSample sample_own_shadow(LightingData lighting, uint island, uint light, vec3 position, float own_width,
                               float max_strand_weight, vec2 jitter, vec3 fibre_transmittance) {
    ShadowMaps maps = load_shadow_maps(lighting, island, light);
    DeepShadow grid = sample_deep_shadow_bilinear(lighting, island, light, position);
    ShadowSample shadow = ShadowSample(grid.optical_depth, grid.optical_depth, grid.optical_depth, grid.optical_depth_behind,
                                       grid.optical_depth_behind, 0.0, maps.projection.cell_size, grid.visibility,
                                       fibre_transmittance, 0.0, 0.0, vec3(0.0));
    vec3 projected = project_to_shadow_map(maps.projection, maps.source, position);
    if (IS_NULL(maps.strands.map.fronts) || max_strand_weight == 0.0 || !is_inside_shadow_map(maps.projection, projected.xy)) return shadow;

    // The strand map omits a cone behind a lamp that is inside the hair.
    float cosine = maps.source.is_sun != 0 ? 1.0 : dot(normalize_or(position - maps.source.position, vec3(0.0)), maps.projection.forward);
    float weight = shadow.strand_weight = min(maps.strands.weight, max_strand_weight) * saturate(2.0 * cosine + 1.4);
    shadow.texel_size = mix(shadow.texel_size, compute_shadow_texel_size(maps, decode_shadow_depth(maps.projection, projected.z)), weight);
    shadow.fibre_transmittance = mix(fibre_transmittance, sample_lit_colour(maps, projected.xy, fibre_transmittance), weight);
    if (grid.visibility == 0.0) return shadow;
    StrandShadow strands = sample_strand_shadow(lighting, maps, projected, own_width, jitter);
    // The strands that were culled.
    float remainder = max(grid.optical_depth - MAX_STRAND_SHADOW_OPTICAL_DEPTH, 0.0);
    shadow.optical_depth = mix(grid.optical_depth, strands.optical_depth + remainder, weight);
    shadow.mean_optical_depth = mix(grid.optical_depth, strands.mean_optical_depth + remainder, weight);
    shadow.strand_optical_depth_behind = mix(grid.optical_depth_behind, strands.optical_depth_behind, weight);
    return shadow;
}

// Adds the other islands' shadows and the in-scattered light to the result of `sample_own_shadow`.
void add_volume_lighting(LightingData lighting, uint light, TrilinearStencil stencil, inout ShadowSample shadow) {
    stencil.first_index += light * lighting.brick_count;
    Float8 entry = sample_trilinear(Uvec4Ref(lighting.light_volumes), stencil);
    shadow.optical_depth += entry.high.y;
    shadow.mean_optical_depth += entry.high.y;
    shadow.grid_optical_depth += entry.high.y;
    shadow.mean_transmittance = entry.high.x;
    shadow.in_scattering = entry.low.x;
    shadow.in_scattering_moment = entry.low.yzw;
}

#version 460
// Rasterises each near part into a light's deep opacity map, and sums the colour of the lit hair. Workgroup z is the light.

#include "lib/prelude.glsl"
#include "lighting/opacity_raster.glsl"
#include "lighting/pigment.glsl"
#include "lighting/strand_shadow.glsl"

PUSH(StrandShadowPush);

ShadowMaps maps;
uint part_index;

MapVertex project_to_map(vec3 position, float width) {
    vec3 projected = project_to_shadow_map(maps.projection, maps.source, position);
    uvec2 texel = uvec2(clamp(projected.xy + 0.5, 0.0, maps.projection.resolution - 1.0));
    DeepShadow shadow = evaluate_shadow_texel(push.lighting.at[0], maps.projection, maps.light, texel, projected.z);
    float depth = decode_shadow_depth(maps.projection, projected.z);
    // A segment that passes a lamp closely, or behind it, is not straight in the map.
    float texel_size = compute_shadow_texel_size(maps, depth);
    bool is_valid = width < 16.0 * texel_size && (maps.source.is_sun != 0 ||
                    dot(normalize(position - maps.source.position), maps.projection.forward) > -0.9);
    float optical_depth = shadow.visibility > 0.0 ? shadow.optical_depth : MAX_STRAND_SHADOW_OPTICAL_DEPTH;
    return MapVertex((projected.xy + 0.5) * maps.strands.scale, depth, width / texel_size, is_valid ? optical_depth : -1.0);
}

float compute_layer(uvec2 quad, float depth, float front) { return compute_shadow_layer(push.lighting.at[0], maps, quad, depth, front); }

void visit_segment(uint strand, float t, MapVertex vertex, float area) {
    vec3 sqrt_absorption = evaluate_pigment(push.parts.at[part_index].groom, push.parts.at[part_index].material, strand, t);
    float weight = LIT_COLOUR_FIXED_POINT_SCALE * exp(-LIT_COLOUR_FALLOFF * vertex.optical_depth) * area / square(maps.strands.scale);
    uvec4 units = uvec4(weight * vec4(1.0, compute_chord_transmittance(sqrt_absorption)) + 0.999 * random(strand, 4));
    uvec2 texel = uvec2(clamp(vertex.texel / maps.strands.scale, 0.0, maps.projection.resolution - 1.0));
    uint index = 2 * (texel.y * maps.projection.resolution + texel.x);
    atomicAdd(maps.strands.colours.at[index], packUint2x32(units.xy));
    atomicAdd(maps.strands.colours.at[index + 1], packUint2x32(units.zw));
}

void main() {
    Job job = find_job(push.jobs);
    part_index = job.index;
    PartData part = push.parts.at[part_index];
    maps = load_shadow_maps(push.lighting.at[0], part.island, gl_WorkGroupID.z);
    if (job.groups == 0 || IS_NULL(maps.strands.map.fronts)) return;
    float texel_size = compute_shadow_texel_size(maps, 0.5 * maps.projection.range) / part.motion.scale;
    float keep_fraction = max(part.mean_width / (texel_size * STRAND_SHADOW_TARGET_COVERAGE), LOD_SQRT_STRAND_COUNT / float(part.groom.strand_count));
    rasterise_part(OpacityRaster(maps.strands.map, push.finds_fronts != 0, texel_size, keep_fraction,
                                 MIN_STRAND_SHADOW_KEEP_SCALE, MAX_STRAND_SHADOW_OPTICAL_DEPTH), part, job);
}

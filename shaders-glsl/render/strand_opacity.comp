#version 460
// Rasterises each near draw into its island's deep opacity map from the eye.

#include "lib/prelude.glsl"
#include "lighting/opacity_raster.glsl"
#include "render/occlusion_lod.glsl"
#include "render/strand_opacity.glsl"

Draw draw;

MapVertex project_to_map(vec3 position, float width) {
    position += draw.origin;
    vec4 clip = push.view.at[0].clip_from_eye * vec4(position, 1.0);
    if (!(clip.z > 0.0 && clip.z < clip.w)) return MapVertex(vec2(0.0), 0.0, 0.0, -1.0);
    vec2 pixel = to_screen(clip).xy;
    float view_z = dot(position, push.view.at[0].forward);
    return MapVertex((pixel - draw.strand_map.corner) * draw.strand_map.texels_per_pixel, view_z,
                     min(width / compute_view_texel_size(draw.strand_map, view_z), 64.0),
                     sample_view_optical_depth(draw.map, pixel, vec2(0.0), view_z));
}

float compute_layer(uvec2 quad, float depth, float front) { return compute_view_layer(draw.strand_map, depth, front); }

void visit_segment(uint strand, float t, MapVertex vertex, float area) {}

void main() {
    Job job = find_job(push.jobs);
    if (job.groups == 0) return;
    draw = push.view.at[0].draws.at[job.index];
    PartData part = push.view.at[0].parts.at[draw.part];
    float texel_size = 1.0 / (draw.pixels_per_metre * draw.strand_map.texels_per_pixel * part.motion.scale);
    // A texel of several pixels needs fewer strands for the same noise.
    float keep_fraction = draw.keep_fraction * draw.strand_map.texels_per_pixel;
    rasterise_part(OpacityRaster(draw.strand_map.map, push.view.at[0].finds_fronts != 0, texel_size, keep_fraction,
                                 get_min_keep_scale(draw), 0.99 * OPTICAL_DEPTHS[OPACITY_SAMPLE_COUNT - 1]), part, job);
}

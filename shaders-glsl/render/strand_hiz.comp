#version 460
// Integrates the near islands' deep opacity maps, and adds the depth at which each quad is opaque to the Hi-Z buffer.

#include "lib/prelude.glsl"
#include "lib/jobs.glsl"
#include "render/hiz.glsl"
#include "render/strand_opacity.glsl"

layout(local_size_x = SCREEN_GROUP_SIZE, local_size_y = SCREEN_GROUP_SIZE) in;

void main() {
    Job job = find_job(push.jobs);
    if (job.groups == 0) return;
    ViewStrandMap strands = push.view.at[0].visible_islands.at[job.index].strand_map;
    uint group_columns = div_ceil(strands.map.size.x, SCREEN_GROUP_SIZE);
    uvec2 quad = uvec2(job.group % group_columns, job.group / group_columns) * SCREEN_GROUP_SIZE + gl_LocalInvocationID.xy;
    if (any(greaterThanEqual(quad, strands.map.size))) return;
    uint index = get_quad_index(strands.map, 2 * quad);
    uint layer_count = integrate_quad(Uvec4Mut(strands.map.layers), index, OPAQUE_OPTICAL_DEPTH);

    float quad_size = 2.0 / strands.texels_per_pixel;
    vec2 pixel = strands.corner + (vec2(quad) + 0.5) * quad_size;
    float max_view_z = HAS_SCENE_DEPTH ? find_max_scene_view_z(pixel, quad_size + 1.0) : INFINITE_DISTANCE;
    // The last layer has no end.
    if (layer_count < OPACITY_LAYER_COUNT && push.view.at[0].is_full_detail == 0) {
        float front = load_front(strands.map, index);
        float offset = VIEW_LAYER_TEXELS * (exp2(float(layer_count - 1) / VIEW_LAYERS_PER_OCTAVE) - 1.0);
        max_view_z = min(max_view_z, front + offset * compute_view_texel_size(strands, front));
    }
    extend_hiz(pixel, 0.5 * quad_size + 1.0, max_view_z);
}

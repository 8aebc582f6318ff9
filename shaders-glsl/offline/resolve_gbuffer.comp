#version 460
// Resolves the multisampled G-buffer to the farthest surface in each pixel. Hair is depth tested against that, and
// tonemap.comp composites the nearer samples, so that a character's edge is anti-aliased even with hair behind it.

#include "lib/prelude.glsl"
#include "offline/scene_renderer.h"
#include "offline/gbuffer.glsl"

layout(local_size_x = TILE_SIZE, local_size_y = TILE_SIZE) in;
PUSH(ResolvePush);
layout(binding = 0) uniform sampler2DMS msaa_depth;
layout(binding = 1) uniform usampler2DMS msaa_gbuffer;
layout(binding = 12, r32f) uniform writeonly image2D depth_image;
layout(binding = 13, rg32ui) uniform writeonly uimage2D gbuffer;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID);
    if (any(greaterThanEqual(pixel, imageSize(depth_image)))) return;
    float far_depth = 1.0;
    for (int i = 0; i < MSAA_SAMPLE_COUNT; i++) far_depth = min(far_depth, texelFetch(msaa_depth, pixel, i).r);
    if (far_depth == 0.0) {
        imageStore(depth_image, pixel, vec4(0.0));
        return;
    }
    GBufferTexel mean = GBufferTexel(vec3(0.0), 0.0, vec3(0.0), 0.0);
    float mean_depth = 0.0, count = 0.0;
    for (int i = 0; i < MSAA_SAMPLE_COUNT; i++) {
        float depth = texelFetch(msaa_depth, pixel, i).r;
        if (!is_same_surface(depth, far_depth, push.pixel_angle)) continue;
        GBufferTexel surface = unpack_gbuffer(texelFetch(msaa_gbuffer, pixel, i).rg);
        float weight = 1.0 / ++count;
        mean_depth = mix(mean_depth, depth, weight);
        mean = GBufferTexel(mix(mean.normal, surface.normal, weight),
                            mix(mean.sky_visibility, surface.sky_visibility, weight),
                            mix(mean.albedo, surface.albedo, weight),
                            mix(mean.roughness, surface.roughness, weight));
    }
    mean.normal = normalize_or(mean.normal, vec3(0, 1, 0));
    imageStore(depth_image, pixel, vec4(mean_depth));
    imageStore(gbuffer, pixel, uvec4(pack_gbuffer(mean), 0, 0));
}

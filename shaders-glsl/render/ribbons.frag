#version 460
// Adds a ribbon's fragment to its pixel. Opaque ribbons have passed a depth test by now.

#include "lib/prelude.glsl"
#include "render/fragment.glsl"

layout(early_fragment_tests) in;

#define RIBBON_VARYING(index, declaration) layout(location = index) in declaration
#include "render/ribbons.glsl"

void main() {
    vec4 section = IS_OPAQUE ? vec4(0.0) : ribbon_section * vec4(gl_FragCoord.ww, 1.0, 1.0);
    uvec3 segment = IS_OPAQUE ? uvec3(0) : ribbon_segment;
    vec2 motion = WRITES_MOTION ? ribbon_motion : vec2(0.0);
    FragmentGeometry geometry = FragmentGeometry(gl_FragCoord.xyz, section.y, uintBitsToFloat(segment.x), segment.y);
    add_fragment(geometry, FragmentShading(max(ribbon_colour, 0.0), section.w, section.z, motion),
                 sample_strand_transmittance(push.view.at[0].draws.at[segment.z].strand_map, geometry), uvec2(gl_FragCoord.xy), section.x);
}

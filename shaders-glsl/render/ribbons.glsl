// Varyings from the mesh shader to the fragment shader. Each defines RIBBON_VARYING.

RIBBON_VARYING(0, vec3 ribbon_colour);
RIBBON_VARYING(1, vec4 ribbon_section); // offset from the centre line and width, as pixels times w; light side; OIT weight
RIBBON_VARYING(2, flat uvec3 ribbon_segment); // float bits of the LOD weight; dither seed; draw
RIBBON_VARYING(3, vec2 ribbon_motion);

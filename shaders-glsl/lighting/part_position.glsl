// Evaluates a part's strands: from the deformed buffer for a near part, and from the guides for a far one.

#include "lighting/part.h"
#include "sim/deformed_strands.glsl"
#include "sim/evaluate_strand.glsl"

bool is_deformed(PartData part) { return !IS_NULL(part.deformed.roots); }

// See `evaluate_strand`. `is_linear` allows a far part the cheaper `evaluate_strand_linear`.
vec4 evaluate_part(PartData part, uint strand, GuideBinding binding, float point_coordinate, bool is_linear) {
    if (is_deformed(part)) return evaluate_deformed_strand(part.deformed, part.groom.is_smooth != 0, strand, point_coordinate);
    return is_linear ? evaluate_strand_linear(part.groom, part.motion, strand, binding, point_coordinate)
                     : evaluate_strand(part.groom, part.motion, strand, binding, point_coordinate);
}

#version 460
// Integrates each grown strand from its root. The comb and gravity bend it, and the body and the face deflect it.

#include "style/common.glsl"
#include "style/drape.h"

const float MAX_STEP_LENGTH = 0.003;   // m
const float LAYER_RISE_LENGTH = 0.07;  // m of arc length over which the layer height grows
const float TOUSLE_CELL_SIZE = 0.02;   // m
const vec3 DOWN = vec3(0.0, -1.0, 0.0);

// A strand's target distance from the body. It grows with arc length, as the strand passes over other roots' hair.
float compute_layer_height(float volume, float arc_length) {
    return min(SKIN_CLEARANCE + volume * sqrt(1.0 - exp(-arc_length / LAYER_RISE_LENGTH)),
               DRAPE_MAX_LAYER_SLOPE * arc_length);
}

// Deflects hair that would cover the face toward `side`, which is ±1. The field is smooth, so strands do not cross.
vec3 compute_face_deflection(ShapeData shape, vec3 point, float side) {
    if (shape.temple.x == 0.0) return vec3(0.0);
    float inside = 1.0 - smoothstep(-0.02, 0.012, side * point.x - abs(shape.temple.x));
    float forward = smoothstep(-0.03, 0.02, point.z - shape.temple.z);
    float above_chin = smoothstep(-0.18, -0.12, point.y - shape.temple.y);
    return vec3(DRAPE_FACE_DEFLECTION_X * side, 0.0, DRAPE_FACE_DEFLECTION_Z) * inside * forward * above_chin;
}

// Deflects hair in front of or behind a shoulder below it, so that it does not slide down the arm.
vec3 compute_shoulder_deflection(ShapeData shape, vec3 point) {
    if (shape.has_shoulder_split == 0) return vec3(0.0);
    float proximity =
        1.0 - smoothstep(-0.04, 0.015, sample_field(job.field, point + DRAPE_SHOULDER_LOOKAHEAD * DOWN).w);
    return vec3(0.0, 0.0, DRAPE_SHOULDER_DEFLECTION * sign(point.z - shape.shoulder_split)) * proximity;
}

void main() {
    uint strand = gl_GlobalInvocationID.x;
    if (strand >= job.base.strand_count) return;
    ShapeData shape = job.shape;
    RootData root = job.roots.at[strand];
    vec3 root_position = load_root(strand);
    bool is_fringe = root.region == job.fringe_region;

    vec3 tousle = shape.tousle * (value_noise(root_position / TOUSLE_CELL_SIZE, 0) +
                                  0.6 * value_noise(root_position * (3.0 / TOUSLE_CELL_SIZE), 29));
    // Noise varies where hair passes the face and the shoulders, which would otherwise form a single band.
    shape.temple.x *= 1.0 + 0.5 * tousle.x;
    shape.shoulder_split += 0.05 * tousle.z;
    vec3 bitangent = cross(root.normal, root.tangent);
    vec3 comb = normalize(root.tangent + tousle.x * bitangent);
    float lift = min(shape.lift * (1.0 + 0.6 * tousle.z), 0.5 * PI);
    vec3 perturbed_normal = normalize(root.normal + tousle.x * bitangent + tousle.z * root.tangent);
    vec3 direction = normalize(mix(perturbed_normal, cos(lift) * comb + sin(lift) * root.normal, root.comb_strength));
    float side = root.comb_strength > 0.0 && abs(root.tangent.x) > 0.1 ? sign(root.tangent.x)
               : root_position.x < 0.0 ? -1.0 : 1.0;
    float relative_height =
        saturate((root_position.y - shape.root_y_range.x) / max(shape.root_y_range.y - shape.root_y_range.x, 1e-6));
    float volume = shape.volume * (is_fringe ? 0.9 : mix(0.35, 1.0, relative_height)) * exp2(1.5 * tousle.y) *
                   mix(0.85, 1.1, random_for_strand(strand, 1));
    root.uncut_length *=
        1.0 - abs(shape.graduation) * (shape.graduation > 0.0 ? 1.0 - relative_height : relative_height);
    vec2 hem = is_fringe ? vec2(shape.fringe_hem, 0.0) : vec2(shape.hem, shape.hem_slope);

    uint segment_count = job.base.point_count - 1;
    uint steps_per_segment = clamp(uint(ceil(root.uncut_length / (MAX_STEP_LENGTH * float(segment_count)))), 1, 8);
    float step_length = root.uncut_length / float(segment_count * steps_per_segment);
    float arc_length = 0.0;
    float cut_length = root.uncut_length;
    float previous_hem_distance = root_position.y - hem.x - hem.y * root_position.z;
    vec3 point = root_position;
    vec4 body = sample_field(job.field, point);
    // The field only approximates the skin, so near the root heights are relative to its value there.
    float root_offset = min(body.w, 0.0);
    Uvec2Mut points = Uvec2Mut(job.base.points);
    points.at[strand * (segment_count + 1)] = pack_point(RestPoint(vec3(0.0), 0.0, 1.0), job.base.extent);
    for (uint segment = 1; segment <= segment_count; segment++) {
        for (uint i = 0; i < steps_per_segment; i++) {
            arc_length += step_length;
            // Below the lowest root no more layers are added, and gravity compresses them.
            float hanging = smoothstep(-0.02, 0.07, shape.root_y_range.x - point.y);
            float layer_height =
                compute_layer_height(volume * (1.0 - (1.0 - DRAPE_HANGING_VOLUME) * hanging), arc_length) +
                root_offset * exp(-arc_length / DRAPE_LAYER_RELAXATION);
            vec3 gravity = DOWN + hanging * compute_shoulder_deflection(shape, point);
            if (!is_fringe) gravity += compute_face_deflection(shape, point, side);
            vec3 curvature = shape.droop * gravity +
                             shape.lean * root.comb_strength * exp(-arc_length / DRAPE_COMB_FALLOFF) * comb;
            direction = normalize_or(direction + curvature * step_length, direction);

            float min_rise =
                clamp((layer_height - body.w) / max(DRAPE_LAYER_RELAXATION, step_length), -1.0, DRAPE_MAX_RISE);
            float rise = dot(direction, body.xyz);
            if (rise < min_rise) {
                vec3 tangential = normalize_or(direction - rise * body.xyz, comb);
                direction = tangential * sqrt(1.0 - square(min_rise)) + body.xyz * min_rise;
            }
            point += direction * step_length;
            body = sample_field(job.field, point);

            float hem_distance = point.y - hem.x - hem.y * point.z;
            if (hem_distance < 0.0) {
                cut_length = min(cut_length, previous_hem_distance > 0.0
                    ? arc_length + step_length * hem_distance / (previous_hem_distance - hem_distance)
                    : arc_length);
            }
            previous_hem_distance = hem_distance;
        }
        RestPoint grown = RestPoint(point - root_position, float(segment) / float(segment_count), 1.0);
        points.at[strand * (segment_count + 1) + segment] = pack_point(grown, job.base.extent);
    }
    job.cut_fractions.at[strand] = root.uncut_length > 0.0 ? cut_length / root.uncut_length : 1.0;
}

// The single-fibre BSDF (Marschner et al. 2003, as parameterised by Chiang et al. 2016), and Kajiya-Kay.
// Values are radiance per unit of irradiance perpendicular to the light. Vectors of three lobes hold R, TT and TRT;
// a fourth component is the residual lobe of all longer paths.

#include "lib/math.glsl"
#include "lighting/half_table.glsl"
#include "lighting/lighting.h"
#include "lighting/scattering.h"

const float INDEX_OF_REFRACTION = 1.55;
// The range of logistic scales in the fibre table, which is uniform in their logarithm.
const float MIN_LOGISTIC_SCALE = 0.02;
const float MAX_LOGISTIC_SCALE = 4.3;

struct Fibre {
    vec3 absorption;      // per radius
    float variance;       // rad², longitudinal, of the R lobe
    float blur_variance;  // rad², added to every lobe's variance
    float logistic_scale; // rad
    float tilt;           // rad
};

// The lobes of a ray that hits the fibre at one offset across its width.
struct FibreLobes {
    vec3 energies; // without absorption
    float residual_energy;
    vec3 azimuths; // rad, from the direction to the eye
    float chord;   // radii, the length of one path through the fibre
};

float cos_from_sin(float sine) { return sqrt(max(1.0 - sine * sine, 1e-8)); }

float evaluate_fibre_fresnel(float cosine) {
    const float eta = INDEX_OF_REFRACTION;
    float cos_refracted = cos_from_sin(cos_from_sin(cosine) / eta);
    return 0.5 * (square((cosine - eta * cos_refracted) / (cosine + eta * cos_refracted)) +
                  square((eta * cosine - cos_refracted) / (eta * cosine + cos_refracted)));
}

// `gamma` is the angle of incidence in the plane normal to the fibre.
FibreLobes compute_fibre_lobes(float gamma, float sin_view) {
    float eta_cos_refracted = sqrt(square(INDEX_OF_REFRACTION) - square(sin_view));
    float sin_gamma_refracted = sin(gamma) * cos_from_sin(sin_view) / eta_cos_refracted;
    float reflectance = evaluate_fibre_fresnel(cos_from_sin(sin_view) * cos(gamma));
    float tt_energy = square(1.0 - reflectance);
    vec3 azimuths = vec3(0.0, 1.0, 2.0) * (2.0 * asin(sin_gamma_refracted) + PI) - 2.0 * gamma;
    float chord = 2.0 * cos_from_sin(sin_gamma_refracted) * INDEX_OF_REFRACTION / eta_cos_refracted;
    return FibreLobes(vec3(reflectance, tt_energy, tt_energy * reflectance), (1.0 - reflectance) * square(reflectance),
                      azimuths, chord);
}

// The azimuthal scattering function: a trimmed logistic distribution.
vec3 evaluate_azimuthal(vec3 from_peak, float scale) {
    vec3 falloff = exp(-abs(from_peak - 2.0 * PI * round(from_peak / (2.0 * PI))) / scale);
    float edge = exp(-PI / scale);
    return falloff / ((1.0 + falloff) * (1.0 + falloff)) * (1.0 + edge) / ((1.0 - edge) * scale);
}

// The longitudinal scattering function of d'Eon et al. 2011.
vec4 evaluate_longitudinal(Fibre fibre, float sin_view, float sin_light) {
    vec4 shifts = vec4(-2.0, 1.0, 4.0, 0.0) * fibre.tilt;
    vec4 sharpness = 1.0 / (vec4(1.0, 0.25, 4.0, 4.0) * fibre.variance + fibre.blur_variance);
    vec4 sin_peak = cos_from_sin(sin_view) * sin(shifts) - sin_view * cos(shifts);
    vec4 x = abs(cos_from_sin(sin_view) * cos(shifts) + sin_view * sin(shifts)) * cos_from_sin(sin_light) * sharpness;
    // exp(-x) I0(x), within 0.1%.
    vec4 bessel = (0.5 + 0.5 * exp(-2.0 * x)) * inversesqrt(sqrt(1.0 + 0.25 * x * x)) * (1.0 + 0.24273 * x * x) /
                  (1.0 + 0.43023 * x * x);
    return bessel * exp(x + (sin_peak * sin_light - 1.0) * sharpness) * sharpness / (1.0 - exp(-2.0 * sharpness));
}

// Sums the lobes with absorption. The transmittances are those of one chord: of TT, and of the longer paths.
vec3 sum_lobes(vec4 lobes, vec3 tt_transmittance, vec3 transmittance) {
    return lobes.x + lobes.y * tt_transmittance + (lobes.z + lobes.w * transmittance) * transmittance * transmittance;
}

// The far-field BSDF, averaged over the fibre's width. fibre_table.comp describes `table`.
vec3 evaluate_fibre_bsdf(Uvec4Ref table, Fibre fibre, vec3 tangent, vec3 to_eye, vec3 to_light) {
    float sin_view = clamp(dot(tangent, to_eye), -1.0, 1.0), sin_light = dot(tangent, to_light);
    float cos_azimuth =
        (dot(to_eye, to_light) - sin_view * sin_light) / (cos_from_sin(sin_view) * cos_from_sin(sin_light));
    const uvec3 size = uvec3(FIBRE_AZIMUTH_COUNT, FIBRE_INCLINATION_COUNT, FIBRE_ROUGHNESS_COUNT);
    vec3 uvw = vec3(acos(clamp(cos_azimuth, -1.0, 1.0)) / PI, asin(abs(sin_view)) * 2.0 / PI,
                    log(fibre.logistic_scale / MIN_LOGISTIC_SCALE) / log(MAX_LOGISTIC_SCALE / MIN_LOGISTIC_SCALE));
    Float8 entry = sample_trilinear(table, make_trilinear_stencil(uvw * vec3(size - 1), size));
    vec4 lobes = entry.low * evaluate_longitudinal(fibre, sin_view, sin_light);
    return sum_lobes(lobes, exp(-fibre.absorption * entry.high.x), exp(-fibre.absorption * entry.high.y));
}

// The albedos of the R and TT lobes without absorption.
vec2 load_lobe_albedos(Uvec4Ref table, float sin_view) {
    float row = min(asin(min(abs(sin_view), 1.0)) * 2.0 / PI, 0.999) * (FIBRE_INCLINATION_COUNT - 1);
    return mix(unpackHalf2x16(table.at[uint(row) * FIBRE_AZIMUTH_COUNT].w),
                        unpackHalf2x16(table.at[(uint(row) + 1) * FIBRE_AZIMUTH_COUNT].w), fract(row));
}

// Directional albedo, the response to a uniform sky: `reflected` by R, TRT and the residual lobe, `transmitted` by TT.
void compute_fibre_albedos(vec2 energies, Fibre fibre, float sin_view, out vec3 reflected, out vec3 transmitted) {
    vec3 transmittance = exp(-fibre.absorption * MEAN_CHORD / cos_from_sin(sin_view / INDEX_OF_REFRACTION));
    reflected = energies.x + max(1.0 - energies.x - energies.y, 0.0) * transmittance * transmittance;
    transmitted = energies.y * transmittance;
}

// Kajiya and Kay 1989. Both vectors point away from the fibre, so the highlight is where their inclinations cancel.
vec3 evaluate_kajiya_kay(vec3 diffuse, vec3 specular, float shininess, vec3 tangent, vec3 to_eye, vec3 to_light) {
    float sin_view = dot(tangent, to_eye), sin_light = dot(tangent, to_light);
    float cos_from_cone = cos_from_sin(sin_view) * cos_from_sin(sin_light) - sin_view * sin_light;
    return (diffuse * cos_from_sin(sin_light) + specular * pow(max(cos_from_cone, 1e-6), shininess)) / PI;
}

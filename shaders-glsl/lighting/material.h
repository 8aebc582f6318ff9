// How a part's fibres scatter light.
// Colours are stored as the square root of the absorption per radius, which interpolates perceptually uniformly.

const uint MODEL_MARSCHNER = 0;
const uint MODEL_KAJIYA_KAY = 1;

struct MaterialData {
    vec3 sqrt_absorption;
    float groom_colour_weight;
    vec3 root_sqrt_absorption;
    float root_length; // 0 disables the root colour
    vec3 tip_sqrt_absorption;
    float tip_length; // 0 disables the tip colour
    vec3 streak_sqrt_absorption;
    float streak_fraction;
    float streak_width;          // m
    float albedo_exponent;       // the colour of thick hair is exp(-albedo_exponent * sqrt_absorption)
    float sqrt_absorption_scale; // above 1 for wet hair
    float variation;
    float grey_fraction;
    float tangent_noise;
    float root_darkening;
    uint model;
    float variance;       // rad², longitudinal, of the R lobe
    float logistic_scale; // rad, azimuthal, of every lobe
    float tilt;           // rad
    uint is_shadowed;
    vec3 specular_colour;
    float shininess;
};

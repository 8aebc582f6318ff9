// Constants of the drape model, shared by style/drape.comp and the CPU estimate in src/model/groom/bounds_estimate.rs.

const float DRAPE_COMB_FALLOFF = 0.06;       // m of arc length over which the comb's curvature decays to 1/e
const float DRAPE_LAYER_RELAXATION = 0.012;  // m of arc length over which a strand converges to its layer height
const float DRAPE_MAX_LAYER_SLOPE = 0.6;     // limit on layer height over arc length, which applies near the root
const float DRAPE_MAX_RISE = 0.7;            // sine of the steepest angle at which a strand climbs to its layer
const float DRAPE_HANGING_VOLUME = 0.4;      // fraction of the volume that remains below the lowest root
const float DRAPE_SHOULDER_LOOKAHEAD = 0.1;  // m below a point at which the body is tested for a shoulder
const float DRAPE_SHOULDER_DEFLECTION = 0.7; // along z, away from shoulder_split, relative to gravity
const float DRAPE_FACE_DEFLECTION_X = 3.0;   // away from the midline, relative to gravity
const float DRAPE_FACE_DEFLECTION_Z = -0.6;  // backward, relative to gravity

// The interface of the scattering MLPs, shared by the shaders and tools/fit_scattering.

const uint FEATURE_VECTOR_COUNT = 11;

// The first six outputs are the logarithms of the light at these scattering orders, counted in transmissions through
// fibres. The last two are logarithms of factors on the optical depth.
const float SCATTERING_ORDER_0 = 0.0;
const float SCATTERING_ORDER_1 = 1.0;
const float SCATTERING_ORDER_2 = 2.0;
const float SCATTERING_ORDER_3 = 4.0;
const float SCATTERING_ORDER_4 = 8.0;
const float SCATTERING_ORDER_5 = 20.0;
// Outputs are clamped to this before they are exponentiated.
const float MAX_LOG_GAIN = 4.0;

// The mean length of the TT path through a fibre, in radii, for a ray perpendicular to its axis. At offset h in [-1, 1]
// across the width, the chord is 2 sqrt(1 - h² / η²), with η = 1.55. Its plain mean is sqrt(1 - 1 / η²) + η asin(1 / η)
// = 1.851. Weighted by the transmitted energy (1 - F(h))², where F is the Fresnel reflectance, the mean is 1.864.
const float MEAN_CHORD = 1.86;

// The arithmetic of the multilayer perceptrons (MLPs) in networks.glsl, four neurons at a time.

#ifdef HALF_FLOATS
#define MlpVec4 f16vec4
#define MlpMat4 f16mat4
#else
#define MlpVec4 vec4
#define MlpMat4 mat4
#endif

// sum += m * v, in one FMA per matrix element. The operators take four more instructions.
void multiply_add(inout MlpVec4 sum, MlpMat4 m, MlpVec4 v) {
    sum = fma(m[3], v.wwww, fma(m[2], v.zzzz, fma(m[1], v.yyyy, fma(m[0], v.xxxx, sum))));
}

// A signed distance field on the GPU: the mirror struct of `DistanceField`.

struct Field {
    UintRef values; // half floats in m, negative inside, with x varying fastest; null if there is no body
    vec3 origin;
    float cell_size;
    uvec3 size;
    uint padding;
};

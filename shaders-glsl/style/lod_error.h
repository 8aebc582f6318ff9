// The geometric error of a groom's strands at 1, 2, 4, ... LOD segments, averaged over a sample of the strands.

#include "lib/groom.h"

const uint LOD_ERROR_LEVEL_COUNT = 10;

struct LodErrorData {
    float deviation[LOD_ERROR_LEVEL_COUNT];    // m, mean distance of the curve from its LOD segments
    float total_length[LOD_ERROR_LEVEL_COUNT]; // m, summed over a strand's LOD segments
};
BUFFER(LodErrorData, LodErrorData, 4);
BUFFER(Groom, GroomData, 8);

struct LodErrorPush {
    GroomRef groom;
    LodErrorDataMut lod_error;
};

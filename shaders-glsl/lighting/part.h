// One groom on one instance in one frame. Every pass takes a table of these.

#include "lib/groom.h"
#include "lib/jobs.h"
#include "lighting/material.h"
#include "style/lod_error.h"
#include "sim/deformed_strands.h"
#include "sim/motion.h"

struct PartData {
    GroomData groom;
    Motion motion;
    Motion previous_motion;
    MaterialData material;
    LodErrorDataRef lod_error;
    DeformedStrands deformed;
    uint island;
    float mean_width; // m, in bind space
};
BUFFER(PartData, PartData, 8);

const uint DEFORM_GROUP_STRANDS = 32;

struct DeformPush {
    JobTable jobs; // one per part
    PartDataRef parts;
};

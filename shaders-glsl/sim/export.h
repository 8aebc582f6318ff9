#include "lib/groom.h"
#include "sim/motion.h"

const uint EXPORT_GROUP_SIZE = 256;

struct ExportData {
    GroomData groom;
    Motion motion;
    Vec3Mut points;
};
BUFFER(ExportData, ExportData, 8);

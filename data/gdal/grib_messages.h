// Finds the fields of a GRIB file. GDAL alone would stop quietly at a cut, and put every field on the first
// grid.
#pragma once

#include <vector>

#include "data/chunks/byte_source.h"

namespace fluxscope {

struct GribField {
    uint64_t offset = 0;  // of its message
    uint64_t size = 0;
    int band = 1;     // within the message
    size_t grid = 0;  // equal for fields on the same grid
    bool gaussian = false;
    bool hasBitmap = false;  // GDAL looks only at the first field of a message
};

// In the file's order, which is that of GDAL's bands. Throws if a message is cut short, or on a reduced grid.
std::vector<GribField> listGribFields(const ByteSource& file);

}  // namespace fluxscope

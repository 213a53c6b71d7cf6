// A picture with a place on the Earth, as GeoTIFF.
#pragma once

#include <cstdint>
#include <span>

#include "data/gdal/projection.h"

namespace fluxscope {

struct GeoPicture {
    std::span<const uint8_t> rgba;  // from the top row down
    int width = 0;
    int height = 0;
    std::string projection;  // a PROJ string, WKT or a code
    MapPoint lowerLeft;
    MapPoint upperRight;
};

// Through a temporary name. `origin` goes into the file.
void writeGeoPicture(const GeoPicture& picture, const std::string& path, const std::string& origin);

}  // namespace fluxscope

// A table by time, and perhaps by latitude, as a field all round the Earth.
#pragma once

#include "data/field/field.h"

namespace fluxscope {

// NOAA's marine boundary layer surface, by time and then latitude.
struct BoundaryLayer {
    std::vector<double> latitudes;
    std::vector<Interval> times;
    std::vector<double> values;
    std::vector<double> errors;
};
// Nothing if the file is something else.
std::optional<BoundaryLayer> boundaryLayerIn(const std::string& path);

// `column` may be empty if only one holds values. NOAA's marine boundary layer surface is read as it comes.
FieldPtr tableField(const std::string& path, const std::string& column);

// One row for each latitude, or one in all if there are none. The values go by time, then latitude.
FieldPtr zonalField(FieldInfo info, std::vector<double> latitudes, std::vector<float> values);

}  // namespace fluxscope

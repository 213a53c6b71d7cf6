// The water and the carbon that rivers bring, from a table.
#pragma once

#include "data/field/field.h"

namespace fluxscope {

struct RiverLoads {
    // For each step; NaN where a river's series does not reach.
    std::vector<double> volumeSv;
    std::vector<double> carbonTgPerYear;
    std::string note;
};

// Each row's load is its discharge times its concentration. If the table has places, only the rivers that
// `flowsIn` accepts count.
RiverLoads riverLoads(const std::string& path, const FieldInfo& like,
                      const std::function<bool(LonLat)>& flowsIn);

}  // namespace fluxscope

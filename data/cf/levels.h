// Reads a vertical coordinate whose levels are the same everywhere.
#pragma once

#include <string>
#include <vector>

#include "data/cf/cf_file.h"
#include "data/field/field.h"

namespace fluxscope {

struct FileLevels {
    DepthAxis axis;
    bool bottomFirst = false;  // in the file
    std::vector<std::string> assumptions;
};

// Depths, heights or pressures.
FileLevels readLevels(const CfFile& file, const Variable& vertical);

// With edges at the midpoints.
DepthAxis axisThrough(std::vector<double> depthsM);

}  // namespace fluxscope

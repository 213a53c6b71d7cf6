// The writer of NetCDF-4.
#pragma once

#include "data/core/progress.h"
#include "data/write/cf_layout.h"

namespace fluxscope {

// Fields are read and compressed on all cores.
void writeNetcdf(const CfLayout& layout, const std::string& path, const Progress& progress);

}  // namespace fluxscope

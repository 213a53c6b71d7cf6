// Spells a grid mapping as WKT, which is what a GIS reads.
#pragma once

#include "data/grid/projected_grid.h"

namespace fluxscope {

// Empty if there is none that puts the cells where Fluxscope does.
std::string crsWkt(const ProjectedAxes& axes);

}  // namespace fluxscope

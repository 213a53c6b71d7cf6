// A grid that is regular in a map projection.
#pragma once

#include <vector>

#include "data/dataset/dataset.h"
#include "data/grid/make_grid.h"

namespace fluxscope {

struct ProjectedAxes {
    std::vector<double> x;  // the cells' centres
    std::vector<double> y;
    std::string units;   // of both, as the file spells them
    Attributes mapping;  // of the CF grid_mapping variable: crs_wkt, a PROJ string, or CF's own parameters
};

// Throws if the mapping is not understood.
PlacedGrid makeProjectedGrid(const ProjectedAxes& axes);

}  // namespace fluxscope

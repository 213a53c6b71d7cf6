// All that a writer needs to store a grid so that it is read back the same.
#pragma once

#include <optional>

#include "data/grid/make_grid.h"
#include "data/grid/projected_grid.h"

namespace fluxscope {

struct GridDescription {
    // Of a rectilinear or curvilinear grid, in its own order and with bounds. NaN centres are holes. The
    // areas are given only where they are the file's own.
    GridCoordinates cells;
    std::optional<ProjectedAxes> projected;  // instead, for a projected grid
    std::optional<MeshCoordinates> mesh;     // instead, for a triangular one
};

}  // namespace fluxscope

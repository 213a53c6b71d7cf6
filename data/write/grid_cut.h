// Cuts a grid down to a region.
#pragma once

#include "data/field/field.h"

namespace fluxscope {

// The cells of a grid that a region needs: a box of rows and columns, which may cross the seam, or the
// triangles that it touches.
struct GridCut {
    std::shared_ptr<const Grid> grid;
    IndexRange rows;           // of the whole grid
    std::vector<int> columns;  // the whole grid's, for each of ours
    std::vector<bool> inside;  // for each of our cells, whether any of it lies in the region
};

// Throws if no cell lies in the region.
std::shared_ptr<const GridCut> cutGrid(const Grid& grid, const GeoBox& region);

}  // namespace fluxscope

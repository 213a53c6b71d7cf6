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

// `covered` is the share of each cell in the region. Throws if none has any.
std::shared_ptr<const GridCut> cutGrid(const Grid& grid, std::vector<double> covered);

}  // namespace fluxscope

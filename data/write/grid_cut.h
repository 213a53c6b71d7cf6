// Cuts a grid down to a region.
#pragma once

#include "data/field/field.h"
#include "data/region/region.h"

namespace fluxscope {

// The cells of a grid that a region needs: a box of rows and columns, which may cross the seam, or the
// triangles that it touches.
struct GridCut {
    std::shared_ptr<const Grid> grid;
    IndexRange rows;           // of the whole grid
    std::vector<int> columns;  // the whole grid's, for each of ours
    std::vector<bool> inside;  // for each of our cells, whether any of it lies in the region
};

// Throws if the region covers no cell.
std::shared_ptr<const GridCut> cutGrid(const Grid& grid, const Region& region);

// The rows and columns of a longitude-latitude grid that the region's outline spans, with nothing said of
// `inside`. It takes no memory for the other cells, of which there may be billions. Null if there is no such
// shortcut.
std::shared_ptr<const GridCut> cutAround(const Grid& grid, const Region& region);

}  // namespace fluxscope

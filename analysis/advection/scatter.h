// Random places on a grid, the same on every machine.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "data/grid/grid.h"

namespace fluxscope {

// Picks cells in proportion to their weights, and in each a point that `accept` takes. Empty if no cell has
// weight, or if next to no point is taken.
std::vector<GridPoint> scatterOverCells(std::span<const double> weights, int nx, int count, uint32_t seed,
                                        const std::function<bool(GridPoint)>& accept);

}  // namespace fluxscope

#include "data/grid/grid.h"

#include <algorithm>

namespace fluxscope {

AxisStencil stencilAlong(double index, int count, bool wraps) {
    const int cell = std::clamp(static_cast<int>(std::lround(index)), 0, count - 1);
    const int neighbour = index > cell ? cell + 1 : cell - 1;
    // Coordinates in single precision put a centre this far from itself.
    const double weight = std::abs(index - cell) < 0.01 ? 0 : std::abs(index - cell);
    return {cell, wraps ? (neighbour + count) % count : std::clamp(neighbour, 0, count - 1),
            static_cast<float>(weight)};
}

std::optional<Stencil> Grid::stencilAt(LonLat place) const {
    const std::optional<GridPoint> point = locate(place);
    if (!point) return {};
    return combined(stencilAlong(point->i, nx(), wraps()), stencilAlong(point->j, ny(), false), nx());
}

}  // namespace fluxscope

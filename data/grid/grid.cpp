#include "data/grid/grid.h"

#include <algorithm>

#include "data/grid/sphere.h"

namespace fluxscope {

AxisStencil stencilAlong(double index, int count, bool wraps) {
    const int cell = std::clamp(static_cast<int>(std::lround(index)), 0, count - 1);
    const int neighbour = index > cell ? cell + 1 : cell - 1;
    // Coordinates in single precision put a centre this far from itself.
    const double weight = std::abs(index - cell) < 0.01 ? 0 : std::abs(index - cell);
    return {cell, wraps ? (neighbour + count) % count : std::clamp(neighbour, 0, count - 1),
            static_cast<float>(weight)};
}

double typicalCellSideM(const Grid& grid) {
    const bool isMesh = grid.kind() == Grid::Kind::Triangular;
    constexpr int samples = 997;
    std::vector<double> sides;
    for (int n = 0; n < samples; ++n) {
        const GridPoint at = {std::floor(grid.nx() * std::fmod(n * std::numbers::phi, 1)),
                              std::floor(grid.ny() * (n + 0.5) / samples)};
        const auto side = [&](double di, double dj) {
            return 2 * earthRadiusM *
                   length(sphere::toVector(grid.position({at.i + di, at.j + dj})) -
                          sphere::toVector(grid.position({at.i - di, at.j - dj})));
        };
        const double shorter = isMesh ? std::sqrt(grid.cellAreasM2()[static_cast<size_t>(at.i)])
                                      : std::min(side(0.25, 0), side(0, 0.25));
        if (shorter > 0) sides.push_back(shorter);
    }
    std::ranges::sort(sides);
    return sides.empty() ? 1e4 : sides[sides.size() / (isMesh ? 5 : 2)];
}

bool areAlike(const Grid& a, const Grid& b) {
    if (&a == &b) return true;
    if (a.nx() != b.nx() || a.ny() != b.ny()) return false;
    const double slackM = 0.01 * typicalCellSideM(a);
    for (int n = 0; n < 997; ++n) {
        const auto cell = static_cast<size_t>(a.cellCount() * std::fmod(n * std::numbers::phi, 1));
        if (sphere::distanceM(centreOf(a, cell), centreOf(b, cell)) > slackM) return false;
    }
    return true;
}

std::optional<Stencil> Grid::stencilAt(LonLat place) const {
    const std::optional<GridPoint> point = locate(place);
    if (!point) return {};
    return combined(stencilAlong(point->i, nx(), wraps()), stencilAlong(point->j, ny(), false), nx());
}

}  // namespace fluxscope

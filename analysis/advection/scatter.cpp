#include "analysis/advection/scatter.h"

#include <algorithm>
#include <numeric>
#include <random>

namespace fluxscope {

std::vector<GridPoint> scatterOverCells(std::span<const double> weights, int nx, int count, uint32_t seed,
                                        const std::function<bool(GridPoint)>& accept) {
    std::vector<double> sums(weights.size());
    std::partial_sum(weights.begin(), weights.end(), sums.begin());
    if (!(sums.back() > 0)) return {};

    // The standard fixes the engine's output, but not that of its distributions.
    std::mt19937_64 engine(seed);
    const auto uniform = [&] { return static_cast<double>(engine() >> 11) * 0x1p-53; };
    std::vector<GridPoint> points;
    for (int64_t refused = 0; std::ssize(points) < count;) {
        const size_t cell = std::min<size_t>(
            std::ranges::upper_bound(sums, uniform() * sums.back()) - sums.begin(), sums.size() - 1);
        const size_t row = cell / nx;
        const GridPoint point = {cell % nx + uniform() - 0.5, row + uniform() - 0.5};
        if (accept(point)) {
            points.push_back(point);
        } else if (++refused > 100'000 * (std::ssize(points) + 10)) {
            return {};
        }
    }
    return points;
}

}  // namespace fluxscope

#include "render/layers/chart_flow.h"

#include <algorithm>
#include <cmath>

#include "analysis/advection/scatter.h"
#include "render/chart/resampler.h"

namespace fluxscope {
namespace {

QPointF unitOf(GridPoint point, const FlowWindow& window) {
    return {(point.i + 0.5) / window.nx, (point.j + 0.5) / window.ny};
}

}  // namespace

ChartFlow::ChartFlow(Currents source, const Chart& on, double releaseDepthM)
    : currents(std::move(source)), chart(on) {
    constexpr int longestSide = 512;
    constexpr int mostLevels = 14;
    const FieldInfo& info = currents.east->info();
    const QSize lattice = latticeFor(chart, *info.grid, longestSide, 2);
    window = {0, 0, lattice.width(), lattice.height()};

    int last = info.levelCount() - 1;
    if (info.depth && !currents.up) {
        last = std::min<int>(
            std::ranges::lower_bound(info.depth->depthsM, releaseDepthM) - info.depth->depthsM.begin(), last);
    }
    const int count = std::min(last + 1, mostLevels);
    for (int n = 0; n < count; ++n) {
        levels.push_back(n == 0 ? 0 : n * last / (count - 1));
        depthsM.push_back(info.depth ? static_cast<float>(info.depth->depthsM[levels.back()]) : 0);
    }
    key = std::format("flow {} {} {}", keyOf(currents.east), chart.key(), last);
}

Load<Array<Quad>> ChartFlow::load(int step) const {
    const auto make = [flow = *this, step](const Progress& progress) {
        const FlowGrid grid(flow.window, flow.chart.wraps(),
                            [&](GridPoint point) { return flow.chart.placeAt(unitOf(point, flow.window)); });
        const auto resampler = Resampler::shared(flow.chart, flow.currents.east->info().grid,
                                                 QSize(flow.window.nx, flow.window.ny));
        const auto read = [&](const Field& field, int level, std::span<float> values) {
            resampler->read(field, step, level, Resampler::Method::Linear, values);
        };
        return std::make_shared<Array<Quad>>(grid.nodes(flow.currents, flow.levels, read, progress));
    };
    return {std::format("{} {}", key, step), sizeof(Quad) * window.nodesPerLevel() * levels.size(), make,
            currents.east->info().isRemote};
}

double ChartFlow::briskSpeed(const Array<Quad>& nodes) const {
    std::vector<float> speeds;
    for (const Quad& node : nodes.span().first(window.nodesPerLevel())) {
        if (node.w > 0) speeds.push_back(std::hypot(node.x, node.y));
    }
    if (speeds.empty()) return 0;
    const auto brisk = speeds.begin() + speeds.size() * 39 / 40;
    std::ranges::nth_element(speeds, brisk);
    return *brisk;
}

std::vector<Quad> ChartFlow::releasePoints(const Array<Quad>& nodes, double deepestM,
                                           const std::optional<GeoBox>& region, uint32_t seed) const {
    constexpr int count = 1 << 16;
    const auto isWet = [&](GridPoint at, size_t level) {
        return nodes
                   .data()[level * window.nodesPerLevel() + (std::lround(at.j) + 1) * window.nodesPerRow() +
                           std::lround(at.i) + 1]
                   .w > 0;
    };
    const auto inRegion = [&](GridPoint at) {
        return !region || region->contains(chart.placeAt(unitOf(at, window)));
    };
    std::vector<double> weights;
    for (int j = 0; j < window.ny; ++j) {
        for (int i = 0; i < window.nx; ++i) {
            const GridPoint node = {1.0 * i, 1.0 * j};
            weights.push_back(isWet(node, 0) && inRegion(node) ? chart.areaScale(unitOf(node, window)) : 0);
        }
    }
    std::vector<Quad> points;
    for (const GridPoint at : scatterOverCells(weights, window.nx, count, seed, [&](GridPoint point) {
             return isWet(point, 0) && inRegion(point);
         })) {
        size_t lowest = 0;
        while (lowest + 1 < levels.size() && isWet(at, lowest + 1)) ++lowest;
        // The golden ratio spreads the depths evenly; squaring favours the surface, where currents are.
        const double share = std::fmod(points.size() * std::numbers::phi, 1.0);
        const double depth = std::clamp<double>(share * share * deepestM, depthsM[0], depthsM[lowest]);
        points.push_back({static_cast<float>(at.i), static_cast<float>(at.j), static_cast<float>(depth)});
    }
    return points;
}

}  // namespace fluxscope

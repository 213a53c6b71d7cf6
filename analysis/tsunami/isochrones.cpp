#include "analysis/tsunami/isochrones.h"

#include <algorithm>

#include "data/grid/crossings.h"

namespace fluxscope {
namespace {

// A few bays are reached long after all the rest.
double lateTimeOf(std::span<const float> seconds) {
    std::vector<float> some;
    for (size_t n = 0; n < seconds.size(); n += 1 + seconds.size() / 100'003) {
        if (!std::isnan(seconds[n])) some.push_back(seconds[n]);
    }
    std::ranges::sort(some);
    return some.empty() ? 0 : some[some.size() * 99 / 100];
}

}  // namespace

double intervalFor(std::span<const float> seconds) {
    const double late = lateTimeOf(seconds);
    for (const double minutes : {1, 2, 5, 10, 15, 30, 60, 120}) {
        if (24 * 60 * minutes >= late) return 60 * minutes;
    }
    return 3 * 3600;
}

std::vector<Path> isochrones(const NodeGrid& nodes, std::span<const float> seconds, double intervalS) {
    // They are for a screen. A ring has its first column again at the end.
    const int stride = 1 + std::max(nodes.nx, nodes.ny) / 1200, ny = (nodes.ny - 1) / stride + 1,
              nx = (nodes.nx - 1) / stride + (nodes.wraps() ? 2 : 1);
    const auto columnOf = [&](int i) { return std::min(i * stride, nodes.nx); };
    std::vector<float> values;
    for (size_t j = 0; j < ny; ++j) {
        for (int i = 0; i < nx; ++i)
            values.push_back(seconds[j * stride * nodes.nx + columnOf(i) % nodes.nx]);
    }
    std::vector<Path> paths;
    for (int n = 1, count = std::min(1.5 * lateTimeOf(seconds) / intervalS, 200.0); n <= count; ++n) {
        const auto level = static_cast<float>(n * intervalS);
        for (const std::vector<Crossing>& line : crossingsOf(values, nx, level)) {
            Path& path = paths.emplace_back();
            for (const auto [from, to] : line) {
                const double share = (level - values[from]) / (values[to] - values[from]);
                path.push_back(nodes.at(std::lerp(columnOf(from % nx), columnOf(to % nx), share),
                                        stride * std::lerp(from / nx, to / nx, share)));
            }
        }
    }
    return paths;
}

}  // namespace fluxscope

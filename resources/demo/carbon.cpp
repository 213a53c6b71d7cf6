#include "resources/demo/carbon.h"

namespace fluxscope::demo {
namespace {

// What water has taken up from a source on its way to each cell, fading over `memoryDays`.
Map carried(const Map& source, const Velocity& flow, float memoryDays) {
    constexpr float stepDays = 0.3F;
    constexpr float cellsPerSpeed = stepDays * 86400 / cellMetres;
    Map load(cellCount);
    for (int cell = 0; cell < cellCount; ++cell) {
        Point at = pointOf(cell);
        float weight = stepDays / memoryDays;
        for (int step = 0; step < 2.5F * memoryDays / stepDays; ++step) {
            const Point middle = {at.x - sample(flow.east, at) * cellsPerSpeed / 2,
                                  at.y - sample(flow.north, at) * cellsPerSpeed / 2};
            at = {at.x - sample(flow.east, middle) * cellsPerSpeed,
                  at.y - sample(flow.north, middle) * cellsPerSpeed};
            load[cell] += weight * sample(source, middle);
            weight *= 1 - stepDays / memoryDays;
        }
    }
    return smoothed(load, 1);
}

}  // namespace

Carbon carbonOn(float day, std::span<const float> depthsM, const Circulation& circulation,
                const Map& reliefM) {
    const Point mouth = pointAt(122.2F, 31.3F);
    const Map height = circulation.eddyHeight(day);
    Map river(cellCount);
    Map bloom(cellCount);
    for (int cell = 0; cell < cellCount; ++cell) {
        const Point at = pointOf(cell);
        river[cell] =
            (5 + 2.5F * summer(day)) * bell(at, mouth, 7) + 0.6F * bell(std::min(reliefM[cell], 0.F), 42);
        bloom[cell] = std::max(
            std::sin(at.x / 9 + 2 * std::sin(at.y / 17)) * std::sin(at.y / 8 + day / 58.1F) + height[cell],
            0.F);
    }
    const Velocity surface = circulation.at(day, 0);
    const Map plume = carried(river, surface, 30);
    const Map patches = carried(bloom, surface, 9);

    Carbon carbon = {.flux = Map(cellCount)};
    for (const float depth : depthsM) {
        Map& doc = carbon.doc.emplace_back(cellCount);
        for (int cell = 0; cell < cellCount; ++cell) {
            // Clockwise eddies and the Kuroshio press surface water down.
            const float core = std::min(circulation.kuroshio()[cell], 1.F);
            const float reach = 160 + 800 * core + 1500 * std::max(height[cell], 0.F);
            const float ocean = 12 + 30 * patches[cell] + 40 * core * core;
            doc[cell] = 42 + ocean * std::exp(-depth / reach) +
                        95 * std::tanh(0.8F * plume[cell]) * std::exp(-depth / 110);
        }
    }
    for (int cell = 0; cell < cellCount; ++cell) {
        const Point at = pointOf(cell);
        const float warmth =
            4.5F * summer(day) + 1.5F - 7 * at.y / ny + 3 * circulation.kuroshio()[cell] * summer(day);
        carbon.flux[cell] = warmth - 2 * patches[cell] - (9 + 5 * summer(day)) * std::tanh(plume[cell]) +
                            40 * bell(at, pointAt(121.7F, 31.4F), 5);
    }
    return carbon;
}

}  // namespace fluxscope::demo

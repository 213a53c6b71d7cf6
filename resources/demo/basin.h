// The grid of the demo: the East China Sea at five minutes of arc.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace fluxscope::demo {

inline constexpr int nx = 216;
inline constexpr int ny = 180;
inline constexpr int cellCount = nx * ny;
inline constexpr float west = 117;
inline constexpr float south = 21;
inline constexpr float cellsPerDegree = 12;
// Cells are taken as square: the demo illustrates, and predicts nothing.
inline constexpr float cellMetres = 8700;

using Map = std::vector<float>;

// In cells.
struct Point {
    float x = 0;
    float y = 0;
};

inline Point pointAt(float lon, float lat) {
    return {(lon - west) * cellsPerDegree, (lat - south) * cellsPerDegree};
}
inline Point pointOf(int cell) {
    const int row = cell / nx;
    return {static_cast<float>(cell % nx), static_cast<float>(row)};
}

inline float bell(float distance, float width) { return std::exp(-distance * distance / (width * width)); }
inline float bell(Point a, Point b, float width) { return bell(std::hypot(a.x - b.x, a.y - b.y), width); }

// 1 in mid-July and -1 in mid-January.
inline float summer(float day) { return std::cos((day - 196) * 2 * std::numbers::pi_v<float> / 365); }

inline float sample(const Map& map, Point at) {
    const float x = std::clamp(at.x, 0.F, nx - 1.001F);
    const float y = std::clamp(at.y, 0.F, ny - 1.001F);
    const int i = static_cast<int>(x);
    const int j = static_cast<int>(y);
    const float* corner = &map[j * nx + i];
    const float low = corner[0] + (corner[1] - corner[0]) * (x - i);
    return low + (corner[nx] + (corner[nx + 1] - corner[nx]) * (x - i) - low) * (y - j);
}

inline Map smoothed(Map map, int passes) {
    for (int pass = 0; pass < passes; ++pass) {
        const Map from = map;
        for (int cell = 0; cell < cellCount; ++cell) {
            const auto [x, y] = pointOf(cell);
            map[cell] = (sample(from, {x - 0.5F, y - 0.5F}) + sample(from, {x + 0.5F, y - 0.5F}) +
                         sample(from, {x - 0.5F, y + 0.5F}) + sample(from, {x + 0.5F, y + 0.5F})) /
                        4;
        }
    }
    return map;
}

}  // namespace fluxscope::demo

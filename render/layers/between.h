// Interpolation between a field's levels, for pictures.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "data/field/field.h"

namespace fluxscope {

// The nearer of two levels or steps, and the weight of the other.
struct Between {
    int nearer = 0;
    int other = 0;
    float weight = 0;

    // Missing where the nearer is, so that a cell keeps its own outline.
    float blend(float atNearer, float atOther) const {
        return !std::isnan(atOther) ? atNearer + (atOther - atNearer) * weight : atNearer;
    }
};

inline Between between(int first, int second, double share) {
    if (share < 0.5) return {first, share > 0 ? second : first, static_cast<float>(share)};
    return {second, first, static_cast<float>(1 - share)};
}

// Nothing outside the field's levels. The surface counts as within the top level.
inline std::optional<Between> levelsAt(const FieldInfo& field, double depthM) {
    if (field.levelCount() == 1) return Between();
    const std::vector<double>& depths = field.depth->depthsM;
    if (depthM > field.depth->edgesM.back() || (depthM != 0 && depthM < field.depth->edgesM.front()))
        return {};
    const int below =
        std::clamp<int>(std::ranges::upper_bound(depths, depthM) - depths.begin(), 1, field.levelCount() - 1);
    return between(below - 1, below,
                   std::clamp((depthM - depths[below - 1]) / (depths[below] - depths[below - 1]), 0.0, 1.0));
}

}  // namespace fluxscope

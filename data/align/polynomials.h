// Interpolation along one axis, for whole lines of cells at once.
#pragma once

#include "data/align/weights.h"

namespace fluxscope {

// Where a polynomial gives NaN, besides at a missing value.
enum class Guard {
    None,
    Sign,   // it would leave the side of zero that all its values lie on
    Coast,  // also that, and where they lie on both sides
};

// Lists that are filled up to one length, and stored place by place.
struct Taps {
    Taps(const WeightLists& lists, IndexRange range);

    size_t length = 2;
    std::vector<int32_t> indices;
    std::vector<float> weights;
};

// From those rows of a map that is as wide as the line.
void interpolateDown(const float* map, std::span<const Weight> rows, Guard guard, std::span<float> line);

// One value for each list.
void interpolateAcross(const float* line, const Taps& taps, Guard guard, std::span<float> values);

}  // namespace fluxscope

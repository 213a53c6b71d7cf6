// The weighted mean of maps, cell by cell, in double precision.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace fluxscope {

struct RunningMean {
    explicit RunningMean(size_t cells) : sums(cells), weights(cells), counts(cells) {}

    // To the cells from `first` on. Missing values are left out.
    void add(size_t first, std::span<const float> values, double weight);

    std::vector<double> sums;
    std::vector<double> weights;
    std::vector<float> counts;
};

}  // namespace fluxscope

// Area-weighted means of a map over blocks of 2 x 2 cells, then 4 x 4, and so on.
#pragma once

#include <span>
#include <vector>

#include "data/grid/grid.h"

namespace fluxscope {

// Sums and areas are carried from level to level, so each is a mean of the map's own cells, not of means.
class Coarsening {
public:
    // The map and the grid must outlive it.
    Coarsening(std::span<const float> map, const Grid& grid);

    // Missing cells are ignored, and a block with none but them is missing. Call with rising powers of two.
    std::vector<float> meansOver(int factor);

private:
    struct Sum {
        double weighted = 0;
        double areaM2 = 0;
    };
    template <class SumAt>
    void halve(const SumAt& sumAt);

    std::span<const float> map_;
    const Grid& grid_;
    size_t nx_;
    size_t ny_;
    int factor_ = 1;
    std::vector<Sum> sums_;
};

}  // namespace fluxscope

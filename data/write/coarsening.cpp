#include "data/write/coarsening.h"

#include <cmath>

namespace fluxscope {

Coarsening::Coarsening(std::span<const float> map, const Grid& grid)
    : map_(map), grid_(grid), nx_(grid.nx()), ny_(grid.ny()) {}

template <class SumAt>
void Coarsening::halve(const SumAt& sumAt) {
    const size_t nx = (nx_ + 1) / 2;
    const size_t ny = (ny_ + 1) / 2;
    std::vector<Sum> sums(nx * ny);
    for (size_t j = 0; j < ny_; ++j) {
        Sum* row = &sums[j / 2 * nx];
        for (size_t i = 0; i < nx_; ++i) {
            const Sum part = sumAt(j * nx_ + i);
            row[i / 2].weighted += part.weighted;
            row[i / 2].areaM2 += part.areaM2;
        }
    }
    sums_ = std::move(sums);
    nx_ = nx;
    ny_ = ny;
    factor_ *= 2;
}

std::vector<float> Coarsening::meansOver(int factor) {
    if (factor_ == 1) {
        halve([this, areas = grid_.cellAreasM2()](size_t cell) {
            return std::isnan(map_[cell]) || !(areas[cell] > 0) ? Sum{}
                                                                : Sum{map_[cell] * areas[cell], areas[cell]};
        });
    }
    while (factor_ < factor) halve([this](size_t cell) { return sums_[cell]; });
    std::vector<float> means(sums_.size());
    for (size_t k = 0; k < means.size(); ++k)
        means[k] = sums_[k].areaM2 > 0 ? sums_[k].weighted / sums_[k].areaM2 : NAN;
    return means;
}

}  // namespace fluxscope

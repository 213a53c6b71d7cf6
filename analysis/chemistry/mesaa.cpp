#include "analysis/chemistry/mesaa.h"

#include <algorithm>

#include "analysis/chemistry/seawater.h"

namespace fluxscope {

void mesaaAt(const MesaaCells& cells, const MesaaConstants& constants, float* const* terms, size_t count) {
    constexpr size_t batch = 1024;
    using Row = std::array<float, batch>;
    Row reference, alkalinity, dic, salinity, base, warmed, mixed, deepened;
    reference.fill(static_cast<float>(constants.referenceTemperature));
    for (size_t first = 0; first < count; first += batch) {
        const size_t length = std::min(batch, count - first);
        const float* const temperature = cells.temperature + first;
        const auto solve = [&](const float* t, Row& pco2) {
            carbonateAt({alkalinity.data(), dic.data(), t, salinity.data(), uppstromBorate, pco2.data()},
                        length);
        };
        // Alkalinity and carbon mix, never pCO2.
        const auto mixIn = [&](size_t k, const EndMember& other, float share) {
            alkalinity[k] += share * (other.alkalinity[first + k] - alkalinity[k]);
            dic[k] += share * (other.dic[first + k] - dic[k]);
        };
        for (size_t k = 0, n = first; k < length; ++k, ++n) {
            alkalinity[k] = std::isnan(temperature[k] + cells.salinity[n]) ? NAN : cells.ocean.alkalinity[n];
            dic[k] = cells.ocean.dic[n];
            salinity[k] = cells.ocean.salinity[n];
        }
        solve(reference.data(), base);
        solve(temperature, warmed);
        for (size_t k = 0, n = first; k < length; ++k, ++n) {
            const float share = (salinity[k] - cells.salinity[n]) / (salinity[k] - cells.river.salinity[n]);
            mixIn(k, cells.river, std::clamp(share, 0.F, 1.F));
            salinity[k] = cells.salinity[n];
            terms[MesaaFlag][n] = (share < 0 || share > 1 ? 1 : 0) +
                                  (isWithinCarbonateFit(temperature[k], salinity[k]) ? 0 : 2);
        }
        solve(temperature, mixed);
        deepened = mixed;
        for (size_t k = 0, n = first; k < length && cells.deepFraction; ++k, ++n) {
            mixIn(k, cells.deep, cells.deepFraction[n]);
            salinity[k] += cells.deepFraction[n] * (cells.deep.salinity[n] - salinity[k]);
        }
        if (cells.deepFraction) solve(temperature, deepened);

        for (size_t k = 0, n = first; k < length; ++k, ++n) {
            const auto biology = static_cast<float>(0 - constants.biologyPerTenfold *
                                                            constants.tenfolds(cells.chlorophyll[n]));
            const float pco2 = deepened[k] + cells.riseMicroatm[n] + biology;
            const std::array<float, MesaaTermCount> all = {pco2,
                                                           base[k] + cells.riseMicroatm[n],
                                                           warmed[k] - base[k],
                                                           mixed[k] - warmed[k],
                                                           deepened[k] - mixed[k],
                                                           biology,
                                                           cells.salinity[n],
                                                           terms[MesaaFlag][n]};
            for (size_t term = 0; term < all.size(); ++term) terms[term][n] = pco2 > 0 ? all[term] : NAN;
        }
    }
}

}  // namespace fluxscope

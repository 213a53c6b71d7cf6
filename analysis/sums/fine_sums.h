// MapSums with twice the digits, so that it does not show in their total how rows were grouped into bands.
#pragma once

#include <vector>

#include "analysis/sums/row_sums.h"

namespace fluxscope {

class FineSums {
public:
    void add(const MapSums& sums) {
        add(high_.areaM2, low_.areaM2, sums.areaM2);
        add(high_.positive, low_.positive, sums.positive);
        add(high_.negative, low_.negative, sums.negative);
    }
    void add(const FineSums& other) { add(other.high_), add(other.low_); }

    MapSums total() const {
        return {high_.areaM2 + low_.areaM2, high_.positive + low_.positive, high_.negative + low_.negative};
    }

private:
    // Knuth's two-sum: `low` gathers what rounding takes from `high`.
    static void add(double& high, double& low, double term) {
        const double sum = high + term, taken = sum - high;
        low += (high - (sum - taken)) + (term - taken);
        high = sum;
    }

    MapSums high_;
    MapSums low_;
};

inline std::vector<MapSums> totalsOf(std::span<const FineSums> sums) {
    std::vector<MapSums> totals;
    for (const FineSums& each : sums) totals.push_back(each.total());
    return totals;
}

}  // namespace fluxscope

// The times of a series as a trend or a correlation sees them.
#pragma once

#include "analysis/operation/operation.h"
#include "analysis/statistics/trends.h"

namespace fluxscope {

struct TimeDesign {
    // Months are seasons if the steps are shorter than a year and the cycle is to be removed. Throws if the
    // series is too short to tell a cycle from a trend.
    TimeDesign(const FieldInfo& field, bool removesCycle);

    std::vector<int> steps;  // 0, 1, ...
    std::vector<double> years;
    std::vector<int> seasons;
    std::vector<char> follows;
    bool hasSeasons = false;

    // Of the values that are not missing.
    template <class ValueAt>
    void fill(Series& series, const ValueAt& valueAt) const {
        series.clear();
        bool isNext = false;
        for (size_t step = 0; step < years.size(); ++step) {
            const double value = valueAt(step);
            if (!std::isnan(value))
                series.add(years[step], value, seasons[step], isNext && follows[step] != 0);
            isNext = !std::isnan(value);
        }
    }
};

// --cycle, --autocorrelation and --fdr.
std::vector<Parameter> withTestParameters(std::vector<Parameter> parameters);

// q_value and significant, from a map of p-values.
std::vector<FieldPtr> significanceOf(const FieldInfo& like, std::span<const float> p,
                                     double falseDiscoveryRate);

// How much of that to hold at once: little, yet enough for six passes over the source to do, within the
// budget.
size_t bytesForAPass(double bytesInAll);

// The rows of a box in bands, each of which fits in the budget, and in `mostBytes`, at that many bytes a
// cell.
std::vector<Box> bandsOf(const Box& box, size_t bytesPerCell, size_t mostBytes = SIZE_MAX);

}  // namespace fluxscope

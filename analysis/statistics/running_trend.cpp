#include "analysis/statistics/running_trend.h"

namespace fluxscope {

RunningTrend::RunningTrend(const TimeDesign& design, size_t cells) {
    const size_t count = design.years.size();
    std::array<double, mostSeasons> meanYears{};
    for (const int season : design.seasons) ++counts_[season];
    for (size_t t = 0; t < count; ++t)
        meanYears[design.seasons[t]] += (design.years[t] - design.years[0]) / counts_[design.seasons[t]];
    const auto xAt = [&](size_t t) {
        return design.years[t] - design.years[0] - meanYears[design.seasons[t]];
    };
    shared_ = {.count = static_cast<int>(count),
               .seasonCount = static_cast<int>(mostSeasons - std::ranges::count(counts_, 0))};
    for (size_t t = 0; t < count; ++t) {
        const bool hasBefore = design.follows[t] != 0;
        const bool hasAfter = t + 1 < count && design.follows[t + 1] != 0;
        const Kind own = {hasBefore ? design.seasons[t - 1] : -1, design.seasons[t],
                          hasAfter ? design.seasons[t + 1] : -1};
        auto kind = std::ranges::find_if(kinds_, [&](const Kind& each) {
            return each.before == own.before && each.season == own.season && each.after == own.after;
        });
        if (kind == kinds_.end()) kind = kinds_.insert(kind, own);
        const double xAfter = hasAfter ? xAt(t + 1) : 0;
        kind->count += 1, kind->x += xAt(t), kind->xAfter += xAfter, kind->xTimesAfter += xAt(t) * xAfter;
        steps_.push_back({xAt(t), (hasBefore ? xAt(t - 1) : 0) + xAfter, hasBefore ? 1.0 : 0.0,
                          static_cast<size_t>(kind - kinds_.begin())});
        shared_.xx += xAt(t) * xAt(t);
        shared_.neighbours += hasBefore ? 1 : 0;
    }
    sums_ = Array<double>(Backend::Host, (cells + 6 * cellsPerTile) * sumsPerCell());
}

void RunningTrend::add(size_t firstStep, std::span<const std::span<const float>> maps, IndexRange cells) {
    addToTrendSums(std::span(steps_).subspan(firstStep, maps.size()), maps, cells, firstStep == 0,
                   sums_.data(), sumsPerCell());
}

// With f the fitted value, the products of neighbouring residuals are y y' - y (f before + f after) + f f'.
TrendSums RunningTrend::sumsAt(size_t cell) const {
    TrendSums sums = shared_;
    std::array<double, mostSeasons + 1> padded{};
    double* const means = &padded[1];  // so that no neighbour has a mean of 0
    for (size_t k = 0; k < kinds_.size(); ++k) means[kinds_[k].season] += sum(cell, FirstKind + k);
    sums.xy = sum(cell, XY);
    sums.yy = sums.scale = sum(cell, YY);
    for (int season = 0; season < mostSeasons; ++season) {
        if (counts_[season] == 0) continue;
        const double total = means[season];
        means[season] /= counts_[season];
        sums.mean += total;
        sums.yy -= total * means[season];
    }
    sums.mean = sum(cell, First) + sums.mean / sums.count;
    const double slope = sums.xy / sums.xx;
    sums.lagged = sum(cell, Lagged) - slope * sum(cell, LaggedX);
    for (size_t k = 0; const Kind& kind : kinds_) {
        sums.lagged -= sum(cell, FirstKind + k++) * (means[kind.before] + means[kind.after]);
        sums.lagged += means[kind.after] * (kind.count * means[kind.season] + slope * kind.x) +
                       slope * (means[kind.season] * kind.xAfter + slope * kind.xTimesAfter);
    }
    return sums;
}

}  // namespace fluxscope

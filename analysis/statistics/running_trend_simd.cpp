#include <hwy/cache_control.h>

#include "analysis/statistics/running_trend.h"
#include "data/device/simd_config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "analysis/statistics/running_trend_simd.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>
// After foreach_target.h, once for each target.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
#include "data/device/doubles_simd-inl.h"

namespace fluxscope::HWY_NAMESPACE {

void addToTrendSums(std::span<const RunningTrend::Step> steps, std::span<const std::span<const float>> maps,
                    IndexRange cells, bool isStart, double* sums, size_t sumsPerCell) {
    using enum RunningTrend::Sum;
    constexpr size_t tile = RunningTrend::cellsPerTile;
    static_assert(tile % Doubles::count == 0);
    forPackets(cells.count, [&](Packet packet) HWY_ATTR {
        packet.first += cells.first;
        double* const own = sums + packet.first / tile * tile * sumsPerCell + packet.first % tile;
        for (size_t which = 0; which < sumsPerCell && isStart; ++which)
            Packet{which * tile, Doubles::count}.store(own, 0);
        Doubles count = 0;
        for (const std::span<const float> map : maps)
            count = count + select(isKnown(packet.load(map.data())), 1, 0);
        if (!any(count > 0)) return;

        // Tiles are too far apart for the processor to foresee.
        const double* const ahead = own + 4 * tile * sumsPerCell;
        for (size_t which = 0; which < FirstKind; ++which) hwy::Prefetch(ahead + which * tile);
        for (const RunningTrend::Step& step : steps) hwy::Prefetch(ahead + (FirstKind + step.kind) * tile);

        const auto at = [](size_t which) {
            return Packet{which * RunningTrend::cellsPerTile, Doubles::count};
        };
        const Doubles first = isStart ? packet.load(maps[0].data()) : at(First).load(own);
        Doubles last = at(Last).load(own), xy = at(XY).load(own), yy = at(YY).load(own);
        Doubles lagged = at(Lagged).load(own), laggedX = at(LaggedX).load(own);
        for (size_t k = 0; k < steps.size(); ++k) {
            const Doubles y = packet.load(maps[k].data()) - first;
            xy = xy + y * steps[k].x;
            yy = yy + y * y;
            lagged = lagged + y * last * steps[k].follows;
            laggedX = laggedX + y * steps[k].xOfNeighbours;
            last = y;
            at(FirstKind + steps[k].kind).store(own, at(FirstKind + steps[k].kind).load(own) + y);
        }
        at(First).store(own, first);
        at(Last).store(own, last);
        at(Count).store(own, at(Count).load(own) + count);
        at(XY).store(own, xy);
        at(YY).store(own, yy);
        at(Lagged).store(own, lagged);
        at(LaggedX).store(own, laggedX);
    });
}

}  // namespace fluxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxscope {

HWY_EXPORT(addToTrendSums);

void addToTrendSums(std::span<const RunningTrend::Step> steps, std::span<const std::span<const float>> maps,
                    IndexRange cells, bool isStart, double* sums, size_t sumsPerCell) {
    HWY_DYNAMIC_DISPATCH(addToTrendSums)(steps, maps, cells, isStart, sums, sumsPerCell);
}

}  // namespace fluxscope
#endif

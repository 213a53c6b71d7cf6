#include <cmath>

#include "data/align/polynomials.h"
#include "data/device/simd_config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/align/polynomials_simd.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fluxscope::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;

// `tap` gives the k-th values and weights of some cells. The sum is of differences from the first value, so
// that single precision loses nothing.
template <class Tap>
HWY_INLINE void interpolate(size_t length, const Tap& tap, Guard guard, std::span<float> values) {
    const Floats d;
    const auto zero = hn::Zero(d);
    for (size_t first = 0; first < values.size(); first += hn::Lanes(d)) {
        const size_t count = std::min(values.size() - first, hn::Lanes(d));
        auto weight = zero, sum = zero;
        const auto nearest = tap(0, first, count, weight);
        auto least = nearest, most = nearest;
        for (size_t k = 1; k < length; ++k) {
            const auto value = tap(k, first, count, weight);
            sum = hn::MulAdd(weight, hn::Sub(value, nearest), sum);
            least = hn::Min(least, value), most = hn::Max(most, value);
        }
        sum = hn::Add(sum, nearest);
        if (guard != Guard::None) {
            const auto isBelow = hn::Lt(least, zero), isAbove = hn::Gt(most, zero);
            auto isBad =
                hn::Or(hn::AndNot(isBelow, hn::Lt(sum, zero)), hn::AndNot(isAbove, hn::Gt(sum, zero)));
            if (guard == Guard::Coast)
                isBad = hn::Or(isBad, hn::Or(hn::And(isBelow, hn::Ge(hn::Max(most, sum), zero)),
                                             hn::And(isAbove, hn::Le(hn::Min(least, sum), zero))));
            sum = hn::IfThenElse(isBad, hn::NaN(d), sum);
        }
        hn::StoreN(sum, d, &values[first], count);
    }
}

void down(const float* map, std::span<const Weight> rows, Guard guard, std::span<float> line) {
    const auto tap = [&](size_t k, size_t first, size_t count, hn::Vec<Floats>& weight) HWY_ATTR {
        weight = hn::Set(Floats(), rows[k].weight);
        return hn::LoadN(Floats(), map + rows[k].index * line.size() + first, count);
    };
    interpolate(rows.size(), tap, guard, line);
}

void across(const float* line, const Taps& taps, Guard guard, std::span<float> values) {
    const auto tap = [&](size_t k, size_t first, size_t count, hn::Vec<Floats>& weight) HWY_ATTR {
        weight = hn::LoadN(Floats(), &taps.weights[k * values.size() + first], count);
        return hn::GatherIndex(
            Floats(), line,
            hn::LoadN(hn::RebindToSigned<Floats>(), &taps.indices[k * values.size() + first], count));
    };
    interpolate(taps.length, tap, guard, values);
}

}  // namespace fluxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxscope {

HWY_EXPORT(down);
HWY_EXPORT(across);

Taps::Taps(const WeightLists& lists, IndexRange range) {
    for (int n = range.first; n < range.end(); ++n) length = std::max(length, lists[n].size());
    for (size_t k = 0; k < length; ++k) {
        for (int n = range.first; n < range.end(); ++n) {
            const std::span<const Weight> list = lists[n];
            const Weight tap = k < list.size() ? list[k]
                               : list.empty()  ? Weight{0, NAN}
                                               : Weight{list[0].index, 0};
            indices.push_back(static_cast<int32_t>(tap.index));
            weights.push_back(tap.weight);
        }
    }
}

void interpolateDown(const float* map, std::span<const Weight> rows, Guard guard, std::span<float> line) {
    HWY_DYNAMIC_DISPATCH(down)(map, rows, guard, line);
}

void interpolateAcross(const float* line, const Taps& taps, Guard guard, std::span<float> values) {
    HWY_DYNAMIC_DISPATCH(across)(line, taps, guard, values);
}

}  // namespace fluxscope
#endif

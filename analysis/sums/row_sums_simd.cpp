#include "analysis/sums/row_sums.h"
#include "data/device/simd_config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "analysis/sums/row_sums_simd.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fluxscope::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void addRow(std::span<const float> values, const double* areasM2, int8_t* seen, MapSums& sums) {
    const hn::ScalableTag<double> d;
    const hn::Rebind<float, decltype(d)> floats;
    const hn::Rebind<int32_t, decltype(d)> words;
    const hn::Rebind<int8_t, decltype(d)> bytes;
    const size_t lanes = hn::Lanes(d);
    auto area = hn::Zero(d);
    auto positive = hn::Zero(d);
    auto negative = hn::Zero(d);
    // Returns all ones where there is a value.
    const auto add = [&](auto narrow, auto cellArea) HWY_ATTR {
        const auto wide = hn::PromoteTo(d, narrow);
        const auto weighted = hn::Mul(cellArea, wide);
        area = hn::MaskedAddOr(area, hn::Eq(wide, wide), area, cellArea);
        positive = hn::MaskedAddOr(positive, hn::Gt(wide, hn::Zero(d)), positive, weighted);
        negative = hn::MaskedAddOr(negative, hn::Lt(wide, hn::Zero(d)), negative, weighted);
        return hn::DemoteTo(bytes, hn::BitCast(words, hn::VecFromMask(floats, hn::Eq(narrow, narrow))));
    };
    size_t k = 0;
    for (; k + lanes <= values.size(); k += lanes) {
        const auto valid = add(hn::LoadU(floats, &values[k]), hn::LoadU(d, areasM2 + k));
        hn::StoreU(hn::Or(valid, hn::LoadU(bytes, seen + k)), bytes, seen + k);
    }
    const size_t left = values.size() - k;
    const auto valid = add(hn::LoadN(floats, values.data() + k, left), hn::LoadN(d, areasM2 + k, left));
    hn::StoreN(hn::Or(valid, hn::LoadN(bytes, seen + k, left)), bytes, seen + k, left);

    sums.areaM2 += hn::ReduceSum(d, area);
    sums.positive += hn::ReduceSum(d, positive);
    sums.negative += hn::ReduceSum(d, negative);
}

}  // namespace fluxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxscope {

HWY_EXPORT(addRow);

void addRow(std::span<const float> values, const double* areasM2, int8_t* seen, MapSums& sums) {
    HWY_DYNAMIC_DISPATCH(addRow)(values, areasM2, seen, sums);
}

}  // namespace fluxscope
#endif

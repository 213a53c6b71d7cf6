#include "data/dataset/samples.h"
#include "data/device/simd_config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/dataset/samples_simd.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fluxscope::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void unshuffle(const uint8_t* planes, size_t planeBytes, size_t sampleBytes, size_t count, uint8_t* out) {
    const hn::ScalableTag<uint8_t> d;
    const size_t lanes = hn::Lanes(d);
    const uint8_t* second = planes + planeBytes;
    size_t k = 0;
    for (; sampleBytes == 4 && k + lanes <= count; k += lanes) {
        hn::StoreInterleaved4(hn::LoadU(d, planes + k), hn::LoadU(d, second + k),
                              hn::LoadU(d, second + planeBytes + k),
                              hn::LoadU(d, second + 2 * planeBytes + k), d, out + 4 * k);
    }
    for (; sampleBytes == 2 && k + lanes <= count; k += lanes) {
        hn::StoreInterleaved2(hn::LoadU(d, planes + k), hn::LoadU(d, second + k), d, out + 2 * k);
    }
    for (; k < count; ++k) {
        for (size_t byte = 0; byte < sampleBytes; ++byte) {
            out[k * sampleBytes + byte] = planes[byte * planeBytes + k];
        }
    }
}

void shuffle(const uint8_t* samples, size_t sampleBytes, size_t count, uint8_t* planes) {
    const hn::ScalableTag<uint8_t> d;
    size_t k = 0;
    for (; sampleBytes == 4 && k + hn::Lanes(d) <= count; k += hn::Lanes(d)) {
        hn::Vec<decltype(d)> first, second, third, fourth;
        hn::LoadInterleaved4(d, samples + 4 * k, first, second, third, fourth);
        hn::StoreU(first, d, planes + k);
        hn::StoreU(second, d, planes + count + k);
        hn::StoreU(third, d, planes + 2 * count + k);
        hn::StoreU(fourth, d, planes + 3 * count + k);
    }
    for (; k < count; ++k) {
        for (size_t byte = 0; byte < sampleBytes; ++byte)
            planes[byte * count + k] = samples[k * sampleBytes + byte];
    }
}

void maskMissing(std::span<float> values, std::span<const float> markers, float least, float most) {
    const hn::ScalableTag<float> d;
    const size_t lanes = hn::Lanes(d);
    const auto masked = [&](auto v) HWY_ATTR {
        auto valid = hn::And(hn::Ge(v, hn::Set(d, least)), hn::Le(v, hn::Set(d, most)));
        for (const float marker : markers) valid = hn::AndNot(hn::Eq(v, hn::Set(d, marker)), valid);
        return hn::IfThenElse(valid, v, hn::NaN(d));
    };
    float* at = values.data();
    size_t left = values.size();
    for (; left >= lanes; at += lanes, left -= lanes) hn::StoreU(masked(hn::LoadU(d, at)), d, at);
    hn::StoreN(masked(hn::LoadN(d, at, left)), d, at, left);
}

}  // namespace fluxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxscope {

HWY_EXPORT(unshuffle);
HWY_EXPORT(shuffle);
HWY_EXPORT(maskMissing);

void unshuffle(const std::byte* planes, size_t planeBytes, size_t sampleBytes, std::span<std::byte> samples) {
    HWY_DYNAMIC_DISPATCH(unshuffle)(reinterpret_cast<const uint8_t*>(planes), planeBytes, sampleBytes,
                                    samples.size() / sampleBytes, reinterpret_cast<uint8_t*>(samples.data()));
}

void shuffle(std::span<const std::byte> samples, size_t sampleBytes, std::byte* planes) {
    HWY_DYNAMIC_DISPATCH(shuffle)(reinterpret_cast<const uint8_t*>(samples.data()), sampleBytes,
                                  samples.size() / sampleBytes, reinterpret_cast<uint8_t*>(planes));
}

void maskMissing(std::span<float> values, std::span<const float> markers, float least, float most) {
    HWY_DYNAMIC_DISPATCH(maskMissing)(values, markers, least, most);
}

}  // namespace fluxscope
#endif

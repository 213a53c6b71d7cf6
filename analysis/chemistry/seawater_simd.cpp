#include "analysis/chemistry/seawater.h"
#include "data/device/simd_config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "analysis/chemistry/seawater_simd.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>
// After foreach_target.h, once for each target.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
#include "data/device/doubles_simd-inl.h"
#define FLUXSCOPE_TARGET HWY_NAMESPACE
#include "analysis/chemistry/seawater-inl.h"

namespace fluxscope::HWY_NAMESPACE {

HWY_FLATTEN void windTermsOf(const float* speed, const float* variance, bool isRayleigh, float* const* terms,
                             size_t count) {
    const double skewness = rayleighSkewness;
    forPackets(count, [&](Packet cells) HWY_ATTR {
        const Doubles mean = cells.load(speed);
        const auto all = isRayleigh ? windTerms(mean, mean * mean * rayleighVariance, skewness)
                         : variance ? windTerms(mean, cells.load(variance), 0)
                                    : windTerms(mean);
        for (size_t k = 0; k < all.size(); ++k) cells.store(terms[k], all[k]);
    });
}

HWY_FLATTEN void exchangeAt(const ExchangeCells& at, size_t count) {
    forPackets(count, [&](Packet cells) HWY_ATTR {
        const Doubles sea = cells.load(at.sea);
        if (!any(isKnown(sea))) {
            for (float* flux : at.fluxes) cells.store(flux, sea);
            for (float* other : {at.velocity, at.fluxPerMicroatm}) cells.store(other, sea);
            return;
        }
        const Doubles t = cells.load(at.temperature);
        const Doubles s = cells.load(at.salinity);
        const Doubles pressure = cells.load(at.pressureHpa) * (1 / 1013.25);
        Doubles air = cells.load(at.air);
        if (at.airIsMoleFraction) air = pco2OfDryAir(air, pressure, t, s);
        if (at.seaIsFugacity) air = air * fugacityCoefficient(t, pressure);
        std::array<Doubles, windTermCount> wind;
        for (size_t k = 0; k < wind.size(); ++k) wind[k] = cells.load(at.wind[k]);

        const auto velocities = transferVelocitiesAt(t, wind);
        const Doubles perUnit = fluxPerUnit(t, s, cells.load(at.ice));
        const Doubles perVelocity = perUnit * (sea - air);
        for (size_t k = 0; k < velocities.size(); ++k) cells.store(at.fluxes[k], velocities[k] * perVelocity);
        const Doubles velocity = select(isKnown(perVelocity), velocities[at.chosen], NAN);
        cells.store(at.velocity, velocity);
        cells.store(at.fluxPerMicroatm, velocity * perUnit);
    });
}

HWY_FLATTEN void carbonateAt(const CarbonateCells& at, size_t count) {
    forPackets(count, [&](Packet cells) HWY_ATTR {
        const Doubles alkalinity = cells.load(at.alkalinity);
        const Doubles dic = cells.load(at.dic);
        const Doubles t = cells.load(at.temperature);
        const Doubles s = cells.load(at.salinity);
        const Carbonate<Doubles> state = any(isKnown(alkalinity + dic + t + s))
                                             ? carbonateOf(alkalinity, dic, t, s, at.borateAt35)
                                             : Carbonate<Doubles>{NAN, NAN, NAN};
        cells.store(at.pco2, state.pco2);
        if (at.fco2) cells.store(at.fco2, state.fco2);
        if (at.ph) cells.store(at.ph, state.ph);
    });
}

}  // namespace fluxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxscope {

HWY_EXPORT(windTermsOf);
HWY_EXPORT(exchangeAt);
HWY_EXPORT(carbonateAt);

void windTermsOf(const float* speed, const float* variance, bool isRayleigh, float* const* terms,
                 size_t count) {
    HWY_DYNAMIC_DISPATCH(windTermsOf)(speed, variance, isRayleigh, terms, count);
}

void exchangeAt(const ExchangeCells& cells, size_t count) { HWY_DYNAMIC_DISPATCH(exchangeAt)(cells, count); }

void carbonateAt(const CarbonateCells& cells, size_t count) {
    HWY_DYNAMIC_DISPATCH(carbonateAt)(cells, count);
}

}  // namespace fluxscope
#endif

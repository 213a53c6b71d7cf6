// The formulas of seawater-inl.h for plain doubles, and the same for arrays in SIMD.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

namespace fluxscope {

struct TransferVelocity {
    const char* name;
    bool isForMeanWinds;  // it already allows for their variance
};

inline constexpr auto transferVelocities = std::to_array<TransferVelocity>({{"W14", false},
                                                                            {"W92", false},
                                                                            {"W92L", true},
                                                                            {"Ho06", false},
                                                                            {"N00", false},
                                                                            {"Sw07", false},
                                                                            {"T09", true},
                                                                            {"WM99", false},
                                                                            {"LM86", false}});

// The speed, its square and its cube, and the calm and the rough part of Liss and Merlivat's formula.
inline constexpr size_t windTermCount = 5;

// Of a Rayleigh distribution with a mean of 1.
inline constexpr double rayleighVariance = 4 / std::numbers::pi - 1;
inline const double rayleighSkewness = (2 - 6 / std::numbers::pi) / std::pow(rayleighVariance, 1.5);

// In mol/kg at a salinity of 35.
inline constexpr double uppstromBorate = 0.0004157;
inline constexpr double leeBorate = 0.0004326;

// Where Lueker's constants were fitted.
inline bool isWithinCarbonateFit(double t, double s) { return s >= 19 && s <= 43 && t >= 2 && t <= 35; }

// `variance` is null for steady winds, or if `isRayleigh`. `terms` gets windTermCount arrays.
void windTermsOf(const float* speed, const float* variance, bool isRayleigh, float* const* terms,
                 size_t count);

struct ExchangeCells {
    const float* sea;
    const float* air;
    const float* pressureHpa;
    const float* temperature;
    const float* salinity;
    const float* ice;
    std::array<const float*, windTermCount> wind;
    bool seaIsFugacity;
    bool airIsMoleFraction;

    // In mmol m⁻² d⁻¹, upward, by each transfer velocity.
    std::array<float*, transferVelocities.size()> fluxes;
    size_t chosen;
    float* velocity;         // that one, in cm/h, where there is a flux
    float* fluxPerMicroatm;  // by that one
};
void exchangeAt(const ExchangeCells& cells, size_t count);

struct CarbonateCells {
    const float* alkalinity;
    const float* dic;
    const float* temperature;
    const float* salinity;
    double borateAt35;
    float* pco2;
    float* fco2;  // these two may be null
    float* ph;
};
void carbonateAt(const CarbonateCells& cells, size_t count);

namespace plain {

using std::abs;
using std::exp;
using std::log;
using std::sqrt;
inline double select(bool mask, double yes, double no) { return mask ? yes : no; }
inline bool any(bool mask) { return mask; }

}  // namespace plain
}  // namespace fluxscope

#define FLUXSCOPE_TARGET plain
#include "analysis/chemistry/seawater-inl.h"
#undef FLUXSCOPE_TARGET

// The chemistry of CO2 at the sea surface, for one double or a vector of them. Included once for each (see
// seawater.h). docs/flux.md and docs/pco2.md give the sources.
//
// t is in °C, s is practical salinity, pressures of CO2 are in µatm, and that of the air in atm.

namespace fluxscope::FLUXSCOPE_TARGET {

template <class D>
D kelvin(D t) {
    return t + 273.15;
}

// Wanninkhof 2014.
template <class D>
D schmidtNumber(D t) {
    return 2116.8 + t * (-136.25 + t * (4.7353 + t * (-0.092307 + t * 0.0007555)));
}

template <class D>
D schmidtNumber1992(D t) {
    return 2073.1 + t * (-125.62 + t * (3.6276 - t * 0.043219));
}

// Weiss 1974, in mol L⁻¹ atm⁻¹.
template <class D>
D solubilityPerLitre(D t, D s) {
    const D x = kelvin(t) * 0.01;
    return exp(-58.0931 + 90.5069 / x + 22.2940 * log(x) + s * (0.027766 + x * (-0.025888 + x * 0.0050578)));
}

template <class D>
D solubilityPerKg(D t, D s) {
    const D x = kelvin(t) * 0.01;
    return exp(-60.2409 + 93.4517 / x + 23.3585 * log(x) + s * (0.023517 + x * (-0.023656 + x * 0.0047036)));
}

// Weiss and Price 1980, in atm.
template <class D>
D vapourPressure(D t, D s) {
    const D x = kelvin(t) * 0.01;
    return exp(24.4543 - 67.4509 / x - 4.8489 * log(x) - 0.000544 * s);
}

template <class D>
D pco2OfDryAir(D moleFractionPpm, D pressure, D t, D s) {
    return moleFractionPpm * (pressure - vapourPressure(t, s));
}

// fCO2 over pCO2. Weiss 1974.
template <class D>
D fugacityCoefficient(D t, D pressure) {
    const D k = kelvin(t);
    const D virial = -1636.75 + k * (12.0408 + k * (-0.0327957 + k * 3.16528e-5));
    return exp(pressure * (virial + 2 * (57.7 - 0.118 * k)) / (82.05737 * k));
}

// At one atmosphere, in kg m⁻³. UNESCO 1981 (EOS-80).
template <class D>
D seawaterDensity(D t, D s) {
    const D pure =
        999.842594 +
        t * (6.793952e-2 + t * (-9.095290e-3 + t * (1.001685e-4 + t * (-1.120083e-6 + t * 6.536332e-9))));
    return pure + s * (0.824493 + t * (-4.0899e-3 + t * (7.6438e-5 + t * (-8.2467e-7 + t * 5.3875e-9))) +
                       sqrt(s) * (-5.72466e-3 + t * (1.0227e-4 - t * 1.6546e-6)) + 4.8314e-4 * s);
}

// At constant alkalinity and carbon, for a change of temperature. Takahashi et al. 1993.
template <class D>
D warmingFactor(D degrees) {
    return exp(0.0423 * degrees);
}

// The same, more closely.
template <class D>
D warmingFactor(D from, D to) {
    return exp(0.0433 * (to - from) - 4.35e-5 * (to * to - from * from));
}

// The means over time of the functions of the wind speed that the transfer velocities use, in the order of
// WindTerm.
template <class D>
std::array<D, windTermCount> windTerms(D speed) {
    const D rough = select(speed > 13.0, 5.9 * speed - 49.3, 2.85 * speed - 9.65);
    return {speed, speed * speed, speed * speed * speed, select(speed > 3.6, D(0.0), 0.17 * speed),
            select(speed > 3.6, rough, 0.0 * speed)};
}

// From two speeds that have the mean, the variance and the skewness, and so give the exact means of squares
// and cubes.
template <class D>
std::array<D, windTermCount> windTerms(D mean, D variance, double skewness) {
    const double high = skewness / 2 + std::sqrt(1 + skewness * skewness / 4);
    const double shareOfHigh = 1 / (1 + high * high);
    const D deviation = sqrt(variance);
    std::array<D, windTermCount> terms = windTerms(mean + deviation * high);
    const std::array<D, windTermCount> low = windTerms(mean - deviation * (1 / high));
    for (size_t k = 0; k < terms.size(); ++k) terms[k] = low[k] + (terms[k] - low[k]) * shareOfHigh;
    return terms;
}

// In cm/h, in the order of transferVelocities.
template <class D>
std::array<D, transferVelocities.size()> transferVelocitiesAt(D t, const std::array<D, windTermCount>& wind) {
    const auto& [speed, square, cube, calm, rough] = wind;
    const D schmidt = schmidtNumber(t);
    const D at660 = sqrt(660 / schmidt);
    const D at600 = at660 * std::sqrt(600.0 / 660);
    const D smooth = any(calm > 0.0) ? calm * exp(log(at600) * (4.0 / 3)) : 0.0 * calm;
    return {0.251 * square * at660,
            0.31 * square * at660,
            0.39 * speed * speed * at660,
            0.266 * square * at600,
            (0.222 * square + 0.333 * speed) * at600,
            0.27 * square * at660,
            0.26 * speed * speed * sqrt(660 / schmidtNumber1992(t)),
            0.0283 * cube * at660,
            smooth + rough * at600};
}

// In mmol m⁻² d⁻¹, for each cm/h of transfer velocity and each µatm by which the sea exceeds the air.
template <class D>
D fluxPerUnit(D t, D s, D ice) {
    return 0.24 * solubilityPerLitre(t, s) * select(ice > 1.0, D(0.0), 1 - ice);
}

// In mol/kg, on the total scale but for ks and kf, which are on the free one.
template <class D>
struct Equilibria {
    D k1, k2, kb, ks, kf, kw;
    D borate, sulfate, fluoride;
    D totalPerFree;

    Equilibria(D t, D s, double borateAt35) {
        constexpr double ln10 = std::numbers::ln10;
        const D k = kelvin(t);
        const D lnK = log(k);
        const D perK = 1 / k;
        const D rootS = sqrt(s);
        const D ions = 19.924 * s / (1000 - 1.005 * s);
        const D rootI = sqrt(ions);
        const D water = 1 - 0.001005 * s;
        borate = s * (borateAt35 / 35);
        sulfate = s * (0.14 / 96.062 / 1.80655);
        fluoride = s * (0.000067 / 18.998 / 1.80655);
        // Lueker et al. 2000
        k1 = exp(-ln10 * (3633.86 * perK - 61.2172 + 9.6777 * lnK + s * (-0.011555 + 0.0001152 * s)));
        k2 = exp(-ln10 * (471.78 * perK + 25.929 - 3.16967 * lnK + s * (-0.01781 + 0.0001122 * s)));
        // Dickson 1990
        kb = exp((-8966.90 - 2890.53 * rootS + s * (-77.942 + 1.728 * rootS - 0.0996 * s)) * perK + 148.0248 +
                 137.1942 * rootS + 1.62142 * s - (24.4344 + 25.085 * rootS + 0.2474 * s) * lnK +
                 0.053105 * rootS * k);
        ks = water *
             exp(-4276.1 * perK + 141.328 - 23.093 * lnK + (-13856 * perK + 324.57 - 47.986 * lnK) * rootI +
                 ions * (35474 * perK - 771.54 + 114.723 * lnK + (1776 * ions - 2698 * rootI) * perK));
        // Dickson and Riley 1979
        kf = water * exp(1590.2 * perK - 12.641 + 1.525 * rootI);
        totalPerFree = 1 + sulfate / ks;
        // Millero 1995, which is on the seawater scale
        kw = exp(148.9802 - 13847.26 * perK - 23.6521 * lnK +
                 (-5.977 + 118.67 * perK + 1.0495 * lnK) * rootS - 0.01615 * s) *
             totalPerFree / (totalPerFree + fluoride / kf);
    }

    // At that concentration of hydrogen ions, and its derivative.
    std::array<D, 2> alkalinity(D h, D dic) const {
        const D perD = 1 / (h * h + k1 * h + k1 * k2);
        const D free = h / totalPerFree;
        const D perBorate = 1 / (kb + h);
        const D hydroxide = kw / h;
        return {dic * k1 * (h + 2 * k2) * perD + borate * kb * perBorate + hydroxide -
                    free * (1 + sulfate / (free + ks) + fluoride / (free + kf)),
                0 - dic * k1 * (h * h + 4 * k2 * h + k1 * k2) * perD * perD -
                    borate * kb * perBorate * perBorate - hydroxide / h - 1};
    }
};

template <class D>
struct Carbonate {
    D ph, fco2, pco2;
};

// Alkalinity and carbon are in µmol/kg. All is missing unless the pH lies between 2 and 12.
template <class D>
Carbonate<D> carbonateOf(D alkalinity, D dic, D t, D s, double borateAt35 = uppstromBorate) {
    const Equilibria<D> sea(t, s, borateAt35);
    const D wanted = alkalinity * 1e-6;
    const D carbon = dic * 1e-6;
    // Alkalinity falls strictly as h grows. Newton's steps are taken while they stay within the bracket.
    D low = 1e-12;
    D high = 1e-2;
    const auto isBracketed =
        sea.alkalinity(low, carbon)[0] > wanted && sea.alkalinity(high, carbon)[0] < wanted && carbon >= 0.0;
    D h = select(isBracketed, D(8e-9), D(NAN));
    for (int round = 0; round < 100; ++round) {
        const auto [value, slope] = sea.alkalinity(h, carbon);
        low = select(value > wanted, h, low);
        high = select(value < wanted, h, high);
        const D newton = h - (value - wanted) / slope;
        const D next = select(newton >= low && high >= newton, newton, sqrt(low * high) + 0.0 * h);
        const bool moves = any(abs(next - h) > 1e-11 * h);
        h = next;
        if (!moves) break;
    }
    const D fco2 = dic * h * h / ((h * h + sea.k1 * h + sea.k1 * sea.k2) * solubilityPerKg(t, s));
    return {log(h) * (-1 / std::numbers::ln10), fco2, fco2 / fugacityCoefficient(t, D(1.0))};
}

}  // namespace fluxscope::FLUXSCOPE_TARGET

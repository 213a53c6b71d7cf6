// A model of pCO2 in a river-fed sea, after the idea of MeSAA. It has no numbers of its own. docs/pco2.md
// gives it.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace fluxscope {

// Arrays of cells. Amounts are in µmol/kg.
struct EndMember {
    const float* salinity;
    const float* alkalinity;
    const float* dic;
};

struct MesaaCells {
    const float* temperature;
    const float* salinity;
    const float* chlorophyll;
    const float* riseMicroatm;  // of the ocean's pCO2 since the year of its end-member
    EndMember river;
    EndMember ocean;
    const float* deepFraction;  // null if no deep water is mixed in
    EndMember deep;
};

struct MesaaConstants {
    double referenceTemperature = 0;
    double biologyPerTenfold = 0;
    double leastChlorophyll = 1;

    double tenfolds(double chlorophyll) const {
        return chlorophyll < leastChlorophyll ? 0 : std::log10(chlorophyll / leastChlorophyll);
    }
};

// The first is the sum of the five that follow it. The flag adds 1 if the river's share had to be limited to
// 0..1, and 2 outside the fit of the carbonate constants.
enum MesaaTerm : size_t {
    MesaaPco2,
    MesaaBase,
    MesaaThermal,
    MesaaMixing,
    MesaaVertical,
    MesaaBiology,
    MesaaSalinity,
    MesaaFlag,
    MesaaTermCount
};

void mesaaAt(const MesaaCells& cells, const MesaaConstants& constants, float* const* terms, size_t count);

// Salinity from the absorption by CDOM.
struct SalinityLaw {
    bool isExponential = false;
    double atZero = 0;
    double slope = 0;

    double at(double absorption) const {
        return isExponential ? atZero * std::exp(-slope * absorption) : atZero - slope * absorption;
    }
};

}  // namespace fluxscope

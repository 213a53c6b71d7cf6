// Recognises carbon fluxes, and finds out what their units and sign leave open.
#pragma once

#include <vector>

#include "data/core/error.h"
#include "data/source/source.h"

namespace fluxscope {

// Whether the units, the standard name or, lacking both, the name suggest a CO2 flux through a surface.
// This only chooses defaults and when to ask: no number depends on it.
bool looksLikeCarbonFlux(const FieldInfo& field);

// Whether it is such a flux between the air and what lies under it, and not one of sinking matter, say.
bool crossesTheSurface(const FieldInfo& field);

// What must be supplied before the field can be summed as a carbon flux; empty if nothing.
std::vector<Question> openFluxQuestions(const FieldInfo& field);

inline constexpr double carbonGramsPerMole = 12.011;
inline constexpr double co2GramsPerMole = 44.009;

inline constexpr double gramsPerTeragram = 1e12;

// The name of the source's one carbon flux; empty if it has none or several.
std::string onlyCarbonFlux(const Source& source);

// Says what the uncertainty of a budget holds.
std::string uncertaintyNote(double kErrorPercent, bool hasPco2Error);

// Turns the values of a flux into grams of carbon per square metre, positive into the air.
class CarbonFluxScale {
public:
    // Throws, with the open questions, if the units or the sign are not known.
    explicit CarbonFluxScale(const FieldInfo& field);

    // What a value of 1 amounts to over the interval. A rate per month follows the calendar's months.
    double over(Interval interval) const;

    // What a value of 1 amounts to in a year.
    double perYear() const;

private:
    Calendar calendar_;
    bool perMonth_ = false;
    double grams_ = 0;  // in a month if perMonth_, else in a second
};

}  // namespace fluxscope

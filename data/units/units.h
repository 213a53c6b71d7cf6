// Units as people write them, read through UDUNITS. Left to itself, UDUNITS would take C for the coulomb,
// ms-1 for per millisecond, and the month and the year for tropical ones.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fluxscope {

// What a mass or an amount is said to be of.
enum class Substance { Unstated, Carbon, CarbonDioxide };

struct ParsedUnits {
    std::string product;  // for UDUNITS, with a year of 365.25 days and a twelfth of that as the month
    Substance substance = Substance::Unstated;
    int monthPower = 0;
    int yearPower = 0;
};

// Reads a product of powers, such as "gC/m2/month" or "1e-3 mol m^-2 s^-1". Nothing if it is not one.
std::optional<ParsedUnits> parseUnits(std::string_view text);

// What to multiply by; nothing if either is unknown, or they differ in kind or in their zero.
std::optional<double> conversionFactor(std::string_view from, std::string_view to);

}  // namespace fluxscope

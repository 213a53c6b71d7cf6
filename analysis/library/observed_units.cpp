#include "analysis/library/observed_units.h"

#include "data/core/text.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

std::optional<Conversion> toCelsius(const std::string& units) {
    if (isOneOf(join(split(lowerCase(units), " _."), ""),
                {"f", "°f", "degf", "degreef", "degreesf", "fahrenheit", "degreefahrenheit",
                 "degreesfahrenheit"}))
        return Conversion{1 / 1.8, -32 / 1.8};
    return conversionTo(quantities::temperature, units);
}

}  // namespace

std::optional<Conversion> conversionBetween(const std::string& from, const std::string& to) {
    if (from == to) return Conversion();
    if (const auto a = toCelsius(from), b = toCelsius(to); a && b)
        return Conversion{a->factor / b->factor, (a->offset - b->offset) / b->factor};
    const auto isSalinity = [](const std::string& units) {
        return units == "1e-3" ||
               (conversionTo(quantities::salinity, units) && !conversionFactor(units, "1")) || units == "1";
    };
    if (isSalinity(from) && isSalinity(to) && !from.empty()) return Conversion();
    const std::optional<double> factor = conversionFactor(from, to);
    return factor ? std::optional(Conversion{*factor}) : std::nullopt;
}

}  // namespace fluxscope

// Conversions between the units that observations come in.
#pragma once

#include "analysis/inputs/quantity.h"

namespace fluxscope {

// Also of temperatures, Fahrenheit among them, and of salinities. Nothing if they are not of one kind.
std::optional<Conversion> conversionBetween(const std::string& from, const std::string& to);

// Finds, in a lower-case name, that it is of a spread, such as TA_SD. A spread converts with no offset.
inline constexpr const char* spreadPattern =
    "_(sd|se|std|stdev|stddev|sigma|unc|uncertainty|error|randunc|jointunc)(_|$)";

}  // namespace fluxscope

// Conversions between the units that observations come in.
#pragma once

#include "analysis/inputs/quantity.h"

namespace fluxscope {

// Also of temperatures, Fahrenheit among them, and of salinities. Nothing if they are not of one kind.
std::optional<Conversion> conversionBetween(const std::string& from, const std::string& to);

}  // namespace fluxscope

// What differs between two sets of measurements.
#pragma once

#include "data/library/views.h"

namespace fluxscope {

// The condition that two measurements, a and b, are of the same thing.
std::string sameMeasurement();

// The query of the rows platform, variable, time, depth, change (added, removed or changed), before and
// after. Each side is for a FROM.
std::string differencesOf(const std::string& before, const std::string& after);

// The same for site data: platform, attribute, change and value.
std::string differencesOfSites(const std::string& before, const std::string& after);

}  // namespace fluxscope

// The regions of a mask: a map of whole numbers, on any grid.
#pragma once

#include "data/region/region.h"
#include "data/source/reference.h"

namespace fluxscope {

// The reference's name is a variable, a number or the meaning of one, or VARIABLE:NUMBER. Zero is no region,
// unless it has a meaning or is asked for.
std::vector<Region> maskRegions(const Reference& reference,
                                const std::map<std::string, std::string>& overrides);

}  // namespace fluxscope

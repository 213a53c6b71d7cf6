// Leaves out the values that other variables of a source mark as land or as bad.
#pragma once

#include <vector>

#include "data/source/joined.h"

namespace fluxscope {

// A variable's attribute `keep_where` replaces the usual masks: "none", or a test such as "quality_level>=4".
void applyMasks(std::vector<Joined>& variables);

}  // namespace fluxscope

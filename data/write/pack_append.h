// Checks that new steps fit a packed store, and joins their times to its own.
#pragma once

#include "data/write/cf_layout.h"

namespace fluxscope {

// Afterwards, times and the lengths of time dimensions are those of the store with the new steps, while the
// fields still hold only the new ones. Throws, naming the difference, unless the new steps follow the store's
// last, with the same grid, levels, units, sign and calendar.
void joinToStore(CfLayout& layout, const Dataset& store);

}  // namespace fluxscope

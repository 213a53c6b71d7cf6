// Conservative weights between grids of any kind, from the areas that their cells share on the sphere.
#pragma once

#include "data/align/weights.h"

namespace fluxscope {

// A weight is the share of a new cell that lies in an old one. With `keepsTotals`, it hands on that part of
// the old cell's own area instead, which a file may state.
Weigher overlapWeigher(const Grid& from, const Grid& to, bool keepsTotals);

}  // namespace fluxscope

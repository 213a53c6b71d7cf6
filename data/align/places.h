// Where the centres of one grid lie in another.
#pragma once

#include "data/field/field.h"

namespace fluxscope {

// For those rows and columns of `to`, row by row; NaN outside `from`. Through a map projection they are
// interpolated wherever that is good to a thousandth of a cell. No place depends on the box that it is asked
// for in.
std::vector<GridPoint> placesIn(const Grid& from, const Grid& to, IndexRange rows, IndexRange columns);

}  // namespace fluxscope

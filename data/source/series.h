// Joins the pieces of one variable, from one file or many, into a field in order of time.
#pragma once

#include <vector>

#include "data/cf/stored_field.h"

namespace fluxscope {

// Throws if the pieces do not belong together. `filesHaveTime` says that other variables of these files
// change in time: a piece without time is then a constant that each file repeats.
FieldPtr joinSeries(std::vector<StoredField> pieces, bool filesHaveTime);

}  // namespace fluxscope

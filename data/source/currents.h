// Recognises the currents of a source, and gives them to the east and the north in m/s.
#pragma once

#include <map>
#include <string>

#include "data/cf/coordinates.h"
#include "data/source/source.h"

namespace fluxscope {

// Adds current_east and current_north to the fields, or to the skipped variables if the source has currents
// that cannot be used. `signs` has an entry for each field's name.
void addCurrents(Source& source, const std::map<std::string, AxisSigns>& signs);

}  // namespace fluxscope

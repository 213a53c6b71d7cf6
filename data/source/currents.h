// Recognises the currents of a source, and gives them to the east and the north in m/s.
#pragma once

#include <vector>

#include "data/source/joined.h"
#include "data/source/source.h"

namespace fluxscope {

// Adds current_east and current_north, on their native levels, or lists them as skipped if the source has
// currents that cannot be used.
void addCurrents(std::vector<Joined>& variables, std::vector<SkippedVariable>& skipped);

// Of the first pair of currents that lie on different points.
FaceCurrents findFaceCurrents(const std::vector<Joined>& variables);

// Sets the source's `currents` from its finished fields.
void linkCurrents(Source& source, const FaceCurrents& faces);

}  // namespace fluxscope

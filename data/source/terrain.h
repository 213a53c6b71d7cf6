// Gives true depths to the variables whose levels follow the terrain.
#pragma once

#include <vector>

#include "data/source/joined.h"

namespace fluxscope {

// They all get the same fixed depths. The variables that only held levels are removed.
void applyTerrain(std::vector<Joined>& variables);

}  // namespace fluxscope

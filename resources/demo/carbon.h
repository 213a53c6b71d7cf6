// Made-up carbon for the demo, stirred by its currents.
#pragma once

#include <span>
#include <vector>

#include "resources/demo/circulation.h"

namespace fluxscope::demo {

struct Carbon {
    std::vector<Map> doc;  // mmol m-3, for each depth
    Map flux;              // mmol m-2 d-1, into the air
};

Carbon carbonOn(float day, std::span<const float> depthsM, const Circulation& circulation,
                const Map& reliefM);

}  // namespace fluxscope::demo

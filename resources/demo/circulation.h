// Made-up currents that resemble the East China Sea's: named jets that follow the seasons, and drifting
// eddies.
#pragma once

#include <vector>

#include "resources/demo/basin.h"

namespace fluxscope::demo {

// In m/s.
struct Velocity {
    Map east = Map(cellCount);
    Map north = Map(cellCount);
};

class Circulation {
public:
    explicit Circulation(const Map& reliefM);

    Velocity at(float day, float depthM) const;

    // About 1 in the middle of a clockwise eddy, and -1 in an anticlockwise one.
    Map eddyHeight(float day) const;

    // 1 on the Kuroshio's axis, falling off to each side.
    const Map& kuroshio() const { return jets_.front().core; }

private:
    struct Jet {
        Velocity flow;
        Map core;
        float meanSpeed;
        float summerSpeed;  // added in July, taken away in January
        float depthM;       // over which it falls off
    };
    struct Eddy {
        Point centre;
        float radius;
        float height;
        float phase;
    };

    std::vector<Jet> jets_;
    std::vector<Eddy> eddies_;
    Map offshore_;  // 0 at the coast, 1 in the open sea
};

}  // namespace fluxscope::demo

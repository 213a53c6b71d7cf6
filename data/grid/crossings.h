// Lines of one value through a lattice, by marching squares.
#pragma once

#include <span>
#include <vector>

namespace fluxscope {

// Where a line passes between two neighbouring nodes, by their numbers.
struct Crossing {
    int from;
    int to;
};

// The rows have nx values each. Squares with a missing corner have no lines. A closed line ends where it
// began.
std::vector<std::vector<Crossing>> crossingsOf(std::span<const float> values, int nx, float level);

}  // namespace fluxscope

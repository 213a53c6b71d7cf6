// The lines that a wave's front lies on at round times.
#pragma once

#include <span>

#include "data/grid/node_grid.h"

namespace fluxscope {

// A round time between lines, of which the map then has at most about 24.
double intervalFor(std::span<const float> seconds);

std::vector<Path> isochrones(const NodeGrid& nodes, std::span<const float> seconds, double intervalS);

}  // namespace fluxscope

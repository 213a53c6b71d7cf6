// Grids within grids, each three times as fine as the one around it, wherever the sea is too shallow for that
// one.
#pragma once

#include "analysis/tsunami/relief.h"

namespace fluxscope {

inline constexpr int refinement = 3;

Parameter levelsParameter();

struct NestRule {
    // From --period, and --per-wavelength and --levels if they are given.
    explicit NestRule(const Arguments& arguments);

    // The least depth in which a grid of that step has enough nodes to a wavelength.
    double shallowestM(LonLat step) const;

    // How many levels lie within the outermost grid.
    int levelsWithin(const NodeGrid& outer, const SeaFloor& floor) const;

    double periodS;
    double nodesPerWavelength;
    std::optional<double> levels;
};

// Boxes that together hold every cell of `outer` that has a coast, an island or too shallow a sea. Their rims
// lie on its nodes.
std::vector<NodeGrid> nestsWithin(const NodeGrid& outer, const SeaFloor& floor, const NestRule& rule);

// One such box, for the cells around a place; nothing if none of them needs one.
std::optional<NodeGrid> nestAround(LonLat place, const NodeGrid& outer, const SeaFloor& floor,
                                   const NestRule& rule);

}  // namespace fluxscope

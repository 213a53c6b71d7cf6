// The surface on which a lattice of values has one value.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace fluxscope {

struct Contour {
    std::vector<std::array<float, 3>> points;  // in the lattice's indices
    std::vector<int> corners;                  // of triangles
};

// The first index runs fastest. It ends where values are missing.
Contour contourOf(std::span<const float> values, std::array<int, 3> size, double value);

}  // namespace fluxscope

// Ways along the faces between the cells of a grid.
#pragma once

#include "data/field/sampler.h"

namespace fluxscope {

// Between cell (i, j) and the next along an axis. That may be one beyond the grid: i or j is then -1, or the
// last.
struct Face {
    int i = 0;
    int j = 0;
    int axis = 0;  // 0 for i, 1 for j
    int sign = 1;  // 1 if flow toward the next cell counts as positive
    double distanceM = 0;

    GridPoint middle() const { return {i + (axis == 0 ? 0.5 : 0), j + (axis == 1 ? 0.5 : 0)}; }
    std::array<GridPoint, 2> ends() const {
        return {GridPoint{i + 0.5, j + 0.5}, {i + (axis == 0 ? 0.5 : -0.5), j + (axis == 1 ? 0.5 : -0.5)}};
    }
    // Its width, turned toward the next cell: {east, north}.
    std::array<double, 2> normalM(const Grid& grid) const;
};

// The staircase nearest to a line, positive to its right. What lies outside the grid is left out.
std::vector<Face> facesAlong(const Grid& grid, const Path& line);

enum class Side : char { Outside, Inside, Neither };

// The faces between inside and outside, positive inward, as chains. Beyond the grid lies `beyond`.
std::vector<std::vector<Face>> facesAround(const Grid& grid, std::span<const Side> cells, Side beyond);

// A path for each run of faces that meet.
std::vector<Path> outlinesOf(const Grid& grid, std::span<const Face> faces);

}  // namespace fluxscope

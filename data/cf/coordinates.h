// Reads a grid's longitudes, latitudes, bounds and areas.
#pragma once

#include <string>
#include <vector>

#include "data/cf/cf_file.h"
#include "data/grid/make_grid.h"

namespace fluxscope {

// Whether a grid's x and y, along which its vectors are given, rise (1) or fall (-1) with i and j.
struct AxisSigns {
    int x = 1;
    int y = 1;
};

struct GridVariables {
    const Variable* lon = nullptr;
    const Variable* lat = nullptr;
    const Variable* area = nullptr;  // may be null
    auto operator<=>(const GridVariables&) const = default;
};

struct FileGrid {
    GridCoordinates coordinates;
    bool curvilinear = false;
    Dimension x;
    Dimension y;
    AxisSigns signs;
    std::vector<std::string> assumptions;
};

FileGrid readGrid(const CfFile& file, const GridVariables& from);

// NaN where missing or impossible.
std::vector<double> readDegrees(const CfFile& file, const Variable& coordinate);

// 'x' or 'y' if the dimension's own coordinate says so.
char projectionAxis(const CfFile& file, const Dimension& dimension);
int axisSign(const CfFile& file, const Dimension& dimension);

}  // namespace fluxscope

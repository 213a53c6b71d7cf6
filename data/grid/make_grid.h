// Builds a Grid from the coordinates that a file gives.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/grid/grid.h"

namespace fluxscope {

// In degrees. A rectilinear grid has nx longitudes and ny latitudes, with two bounds to each. A curvilinear
// one has a longitude and a latitude for every cell, with four bounds to each.
struct GridCoordinates {
    int nx = 0;
    int ny = 0;
    std::vector<double> lon;
    std::vector<double> lat;
    std::vector<double> lonBounds;  // may be empty
    std::vector<double> latBounds;
    std::vector<double> areasM2;  // the file's own, 0 where it has none; may be empty
    bool operator==(const GridCoordinates&) const = default;
};

// Values lie at the nodes, or one in each triangle.
struct MeshCoordinates {
    std::vector<double> lon;  // of the nodes
    std::vector<double> lat;
    std::vector<std::array<int, 3>> triangles;  // nodes counted from 0
    bool onTriangles = false;
    bool operator==(const MeshCoordinates&) const = default;
};

// Columns that repeat others across the seam are left out, so the grid may be narrower than the file.
struct PlacedGrid {
    std::shared_ptr<const Grid> grid;
    int firstColumn = 0;  // the file's column that is the grid's column 0
    std::vector<std::string> assumptions;
    std::shared_ptr<const std::vector<bool>> holes;  // the cells that have no place; null if none
};

// All throw if the coordinates do not make a grid.
PlacedGrid makeRectilinearGrid(const GridCoordinates& coordinates);
PlacedGrid makeCurvilinearGrid(const GridCoordinates& coordinates);  // NaN centres are holes
PlacedGrid makeTriangularGrid(MeshCoordinates mesh);

// The box from `west` eastwards, with its longitudes within -180..180.
inline GeoBox boxFrom(double west, double widthDegrees, double south, double north) {
    if (widthDegrees >= 360) return {-180, south, 180, north};
    return {wrapLongitude(west), south, -wrapLongitude(-west - widthDegrees), north};
}

}  // namespace fluxscope

// Makes each distinct grid of a source once, so that fields on it share one Grid.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "data/cf/coordinates.h"
#include "data/grid/projected_grid.h"

namespace fluxscope {

// A grid, and how a file holds it.
struct KnownGrid {
    PlacedGrid placed;
    Dimension x;
    std::optional<Dimension> y;  // none for a mesh
    AxisSigns signs;
    // If set, it must be called before the file's data are trusted; it throws if the file has another grid.
    std::function<void()> confirm;
};

// Each throws Unplaceable if what it is given makes no grid.
class GridShelf {
public:
    KnownGrid place(FileGrid grid);
    PlacedGrid place(const ProjectedAxes& axes);
    PlacedGrid place(const MeshCoordinates& mesh);

    // Two-dimensional coordinates are as large as a map of data. Where another file had ones of the same
    // names and shape, they are taken to be equal, and only compared when this file's data are first read.
    KnownGrid place(const std::shared_ptr<const CfFile>& file, const GridVariables& from);

    // What each rectilinear or curvilinear grid was made from.
    using Recipes = std::map<const Grid*, std::shared_ptr<const GridCoordinates>>;
    Recipes recipes() &&;

private:
    std::vector<std::pair<GridCoordinates, PlacedGrid>> grids_;
    std::vector<std::pair<MeshCoordinates, PlacedGrid>> meshes_;
    std::map<std::string, PlacedGrid> projected_;
    std::map<std::string, std::pair<size_t, KnownGrid>> byLayout_;  // with the digest of its coordinates
};

}  // namespace fluxscope

// Presents where a raster lies as CF would: coordinate variables, and a grid mapping if it is projected.
#pragma once

#include <array>
#include <optional>

#include "data/dataset/assembled_dataset.h"

class GDALDataset;
class OGRSpatialReference;

namespace fluxscope {

struct Georeference {
    Dimension y;
    Dimension x;
    std::string mapping;  // the name of the grid mapping variable, if there is one
    bool lonLat = false;

    // Adds y and x to the variable's dimensions, and names the mapping.
    void place(Variable& variable) const;
};

// GDAL's: the corner of column i and row j is at ([0] + i [1] + j [2], [3] + i [4] + j [5]).
using GeoTransform = std::array<double, 6>;

// `suffix` tells apart the names of a file's several grids. Without a transform there are no coordinates.
Georeference addGeoreference(AssembledDataset& dataset, size_t nx, size_t ny,
                             const std::optional<GeoTransform>& transform, const OGRSpatialReference* system,
                             const std::string& suffix = {});

Georeference addGeoreference(AssembledDataset& dataset, GDALDataset& raster, const std::string& suffix = {});

}  // namespace fluxscope
